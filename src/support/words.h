/* Names as people type them. Case is ASCII's, whatever the locale. */
#ifndef TMR_SUPPORT_WORDS_H
#define TMR_SUPPORT_WORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* A piece of a longer text. */
struct word {
    const char *text;
    size_t length;
};

#define WORD_SPACES " \t\r\n"
#define WORD_LIST_SEPARATORS ",;" WORD_SPACES

/* Takes the next word off a list, without the spaces around it. False at the end. */
bool word_next(const char **list, const char *separators, struct word *word);

struct word word_trimmed(const char *text);

/* Ignores case. */
bool word_is(struct word word, const char *name);

bool word_is_listed(const char *list, const char *name);

static inline bool text_begins(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* The best guess so far at what a word was meant to be. Start with only `typed` set. */
struct guess {
    struct word typed;
    const char *nearest;
    size_t edits;
};

void guess_consider(struct guess *guess, const char *name);

#endif
