/* tmr's ELF notes, by which one part of a process finds another that exports no symbol, such as a
 * static copy of libtmr. A note has a type and some words. Each word is the distance from itself
 * to a function or a variable.
 *
 * The other part may be of another release, so a note only ever gains words, and a word keeps its
 * meaning.
 *
 * patchelf, which auditwheel and Nix use, moves notes and leaves the rest, so that the distances
 * become wrong. A further note, the anchor, lets the reader find out by how much. Release 0.1.0 has
 * none. */
#ifndef TMR_SUPPORT_NOTES_H
#define TMR_SUPPORT_NOTES_H

#include "support/compiler.h"

#include <stddef.h>
#include <stdint.h>

#define NOTE_NAME "tmr"

/* The types. */
#define NOTE_OF_RUN_HOOKS 1 /* see preload/protocol.h */
#define NOTE_OF_CLAIMS 2    /* see core/copies.c */
#define NOTE_OF_ANCHOR 3    /* its words lead to the file's ELF header, and to NOTE_MARK */

#define NOTE_MARK "tmr's anchor"

/* At file scope. `words` is one NOTE_WORD() after another, of symbols that are marked as used. */
// clang-format off
#define DEFINE_NOTE(type, words)                                             \
    __asm__(".pushsection .rodata\n"                                         \
            "3: .asciz \"" NOTE_MARK "\"\n"                                  \
            ".popsection\n"                                                  \
            ".hidden __ehdr_start\n"                                         \
            ".pushsection .note.tmr, \"a\", %note\n"                         \
            NOTE_DATA(type, words)                                           \
            NOTE_DATA(NOTE_OF_ANCHOR, NOTE_WORD(__ehdr_start) NOTE_WORD(3b)) \
            ".popsection")
#define NOTE_DATA(type, words)               \
    ".balign 4\n"                            \
    ".long 4, 2f - 1f, " EXPANDED(type) "\n" \
    ".asciz \"" NOTE_NAME "\"\n"             \
    "1:\n" words "2:\n"
// clang-format on
#define NOTE_WORD(symbol) ".long " #symbol " - .\n"

struct elf_note {
    const int32_t *words; /* NULL if there is no such note */
    size_t count;
    ptrdiff_t correction; /* to add to each distance, if the note was moved */
};

/* The first of its type in load order. Takes the dynamic loader's lock. */
struct elf_note note_find(unsigned type);

/* Where a word leads. NULL if there is no note, or it has no such word. */
const void *note_target(struct elf_note note, size_t word);

#endif
