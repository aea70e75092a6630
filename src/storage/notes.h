/* Notes are a node's flags and attributes, with the one rule for combining them. */
#ifndef TMR_STORAGE_NOTES_H
#define TMR_STORAGE_NOTES_H

#include "support/arena.h"

#include <stdbool.h>

/* The flags that the core sets. */
#define FLAG_OPEN "open"
#define FLAG_UNCLOSED "unclosed"
#define FLAG_PARTIAL "partial"
#define FLAG_BEFORE_RESET "before_reset"

enum note_type {
    NOTE_FLAG,
    NOTE_NUMBER,
    NOTE_TEXT
};

struct note {
    struct note *next;
    enum note_type type;
    const char *name, *text;
    double number;
};

/* Copies the note into the list, or combines it with the one of its name: the larger number, or
 * the texts that differ. False if memory runs out. */
bool notes_add(struct note **list, const struct note *note, struct arena *arena);
bool notes_add_all(struct note **list, const struct note *more, struct arena *arena);
bool notes_add_flag(struct note **list, const char *flag, struct arena *arena);

const struct note *notes_find(const struct note *list, enum note_type type, const char *name);

#endif
