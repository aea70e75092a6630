/* tmr's ELF notes, by which one part of a process finds another that exports no symbol, such as a
 * static copy of libtmr. A note has a type and some words. Each word is the distance from itself
 * to a function or a variable.
 *
 * The other part may be of another release, so a note only ever gains words, and a word keeps its
 * meaning. */
#ifndef TMR_SUPPORT_NOTES_H
#define TMR_SUPPORT_NOTES_H

#include "support/compiler.h"

#include <stddef.h>

#define NOTE_NAME "tmr"

/* The types. */
#define NOTE_OF_RUN_HOOKS 1 /* see preload/protocol.h */
#define NOTE_OF_CLAIMS 2    /* see core/copies.c */

/* At file scope. `words` is one NOTE_WORD() after another, of symbols that are marked as used. */
// clang-format off
#define DEFINE_NOTE(type, words)                      \
    __asm__(".pushsection .note.tmr, \"a\", %note\n"  \
            ".balign 4\n"                             \
            ".long 4, 2f - 1f, " EXPANDED(type) "\n"  \
            ".asciz \"" NOTE_NAME "\"\n"              \
            "1:\n" words "2:\n"                       \
            ".popsection")
// clang-format on
#define NOTE_WORD(symbol) ".long " #symbol " - .\n"

struct note;

/* The first of its type in load order, or NULL. Takes the dynamic loader's lock. */
const struct note *note_find(unsigned type);

/* Where a word leads. NULL if there is no note, or it has no such word. */
const void *note_target(const struct note *note, size_t word);

#endif
