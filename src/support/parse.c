#include "support/parse.h"

#include "support/clock.h"
#include "support/compiler.h"

#include <string.h>

struct suffix {
    const char *name;
    uint64_t factor;
};

bool parse_switch(struct word word, bool *on, const char **nearest) {
    static const char *const spellings[] = {"off", "on", "false", "true", "no",       "yes",
                                            "0",   "1",  "n",     "y",    "disabled", "enabled"};
    struct guess guess = {.typed = word};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (word_is(word, spellings[i])) {
            *on = i % 2 == 1;
            return true;
        }
        guess_consider(&guess, spellings[i]);
    }
    *nearest = guess.nearest;
    return false;
}

static bool take(struct word *word, const char *any_of) {
    if (word->length == 0 || !strchr(any_of, word->text[0]))
        return false;
    *word = (struct word){word->text + 1, word->length - 1};
    return true;
}

/* Appends digits to *number and says how many; 0 if there are none or too many. */
static size_t take_digits(struct word *word, uint64_t *number) {
    size_t digits = 0;
    for (; take(word, "0123456789"); digits++)
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, (unsigned)(word->text[-1] - '0'), number))
            return 0;
    return digits;
}

/* A decimal number and one of the suffixes, which must come to a whole number. */
static bool parse_scaled(struct word word, const struct suffix *suffixes, size_t count,
                         uint64_t *result) {
    uint64_t number = 0;
    size_t digits = take_digits(&word, &number);
    while (digits > 0 && take(&word, ",_"))
        if (take_digits(&word, &number) != 3)
            return false;
    size_t decimals = take(&word, ".") ? take_digits(&word, &number) : 0;
    while (take(&word, WORD_SPACES))
        ;
    size_t i = 0;
    while (i < count && !word_is(word, suffixes[i].name))
        i++;
    if (digits + decimals == 0 || i == count ||
        __builtin_mul_overflow(number, suffixes[i].factor, &number))
        return false;
    for (; decimals > 0; decimals--, number /= 10)
        if (number % 10 != 0)
            return false;
    *result = number;
    return true;
}

bool parse_count(struct word word, uint64_t *count) {
    static const struct suffix suffixes[] = {{"", 1},         {"k", 1000},      {"m", 1000000},
                                             {"e3", 1000},    {"e4", 10000},    {"e5", 100000},
                                             {"e6", 1000000}, {"e7", 10000000}, {"e8", 100000000}};
    return parse_scaled(word, suffixes, COUNT_OF(suffixes), count);
}

bool parse_share(struct word word, uint64_t *share) {
    static const struct suffix suffixes[] = {{"", WHOLE_SHARE}, {"%", WHOLE_SHARE / 100}};
    return !memchr(word.text, ',', word.length) &&
           parse_scaled(word, suffixes, COUNT_OF(suffixes), share) && *share <= WHOLE_SHARE;
}

bool parse_duration(struct word word, uint64_t *nanoseconds) {
    static const struct suffix suffixes[] = {{"us", MICROSECOND},  {"µs", MICROSECOND},
                                             {"ms", MILLISECOND},  {"", SECOND},
                                             {"s", SECOND},        {"sec", SECOND},
                                             {"seconds", SECOND},  {"m", 60 * SECOND},
                                             {"min", 60 * SECOND}, {"minutes", 60 * SECOND},
                                             {"h", 3600 * SECOND}, {"hours", 3600 * SECOND}};
    bool on = true;
    const char *unused;
    if (word_is(word, "none") || (parse_switch(word, &on, &unused) && !on)) {
        *nanoseconds = 0;
        return true;
    }
    /* In "1,500s" the comma may be a decimal one. */
    return !memchr(word.text, ',', word.length) &&
           parse_scaled(word, suffixes, COUNT_OF(suffixes), nanoseconds);
}
