#include "support/words.h"
#include "support/sizes.h"

#include <string.h>

enum {
    LONGEST_GUESS = 96
};

static struct word trim(struct word word) {
    while (word.length > 0 && strchr(WORD_SPACES, word.text[0]))
        word = (struct word){word.text + 1, word.length - 1};
    while (word.length > 0 && strchr(WORD_SPACES, word.text[word.length - 1]))
        word.length--;
    return word;
}

struct word word_trimmed(const char *text) {
    return trim((struct word){text, strlen(text)});
}

bool word_next(const char **list, const char *separators, struct word *word) {
    while (*(*list += strspn(*list, separators))) {
        size_t length = strcspn(*list, separators);
        *word = trim((struct word){*list, length});
        *list += length;
        if (word->length > 0)
            return true;
    }
    return false;
}

static int lower(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool word_is(struct word word, const char *name) {
    for (size_t i = 0; i < word.length; i++)
        if (word.text[i] != name[i] && lower(word.text[i]) != lower(name[i]))
            return false;
    return name[word.length] == '\0';
}

bool word_is_listed(const char *list, const char *name) {
    for (struct word word; word_next(&list, WORD_LIST_SEPARATORS, &word);)
        if (word_is(word, name))
            return true;
    return false;
}

/* Levenshtein's distance, one row at a time. */
static size_t count_edits(struct word typed, const char *name) {
    size_t length = smaller(typed.length, LONGEST_GUESS);
    size_t row[LONGEST_GUESS + 1];
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *name; name++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t replaced = diagonal + (lower(typed.text[i - 1]) != lower(*name));
            diagonal = row[i];
            row[i] = smaller(replaced, smaller(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

void guess_consider(struct guess *guess, const char *name) {
    size_t edits = count_edits(guess->typed, name);
    if (!guess->nearest || edits < guess->edits) {
        guess->nearest = name;
        guess->edits = edits;
    }
}
