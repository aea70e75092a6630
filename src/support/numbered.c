#include "support/numbered.h"

#include <string.h>

/* From `start` up to `end`. Where there is none, both are the label's end. */
struct number {
    const char *start, *end;
};

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (unsigned char)c >= 0x80;
}

static bool is_in_word(char c) {
    return is_digit(c) || is_letter(c);
}

static const char *past(const char *text, bool (*belongs)(char)) {
    while (belongs(*text))
        text++;
    return text;
}

/* Of the number that a word begins with: hexadecimal, or with a fraction and an exponent. */
static const char *end_of_number(const char *word) {
    if (word[0] == '0' && (word[1] == 'x' || word[1] == 'X') && is_in_word(word[2]))
        return word + 2 + strspn(word + 2, "0123456789abcdefABCDEF");
    const char *end = past(word, is_digit);
    if (*end == '.' && is_digit(end[1]))
        end = past(end + 1, is_digit);
    if ((*end == 'e' || *end == 'E') && (end[1] == '-' || end[1] == '+') && is_digit(end[2]))
        end = past(end + 2, is_digit);
    return end;
}

static bool has_minus(const char *label, const char *word) {
    return word > label && word[-1] == '-' && (word - 1 == label || strchr(" =([", word[-2]));
}

/* Whether the word is a file's extension, and a line's number follows. */
static bool precedes_line(const char *label, const char *word, const char *end) {
    return word > label && word[-1] == '.' && *end == ':' && is_digit(end[1]);
}

static struct number next_number(const char *label, const char *at, enum number_rule rule) {
    while (*at) {
        const char *word = at;
        if (!is_in_word(*at++))
            continue;
        if (is_digit(*word)) {
            at = end_of_number(word);
            if (!is_in_word(*at))
                return (struct number){word - has_minus(label, word), at};
            at = past(at, is_in_word);
            continue;
        }
        const char *suffix = past(word, is_letter);
        at = past(suffix, is_in_word);
        if (precedes_line(label, word, at))
            at = past(at + 1, is_in_word);
        else if (rule == NUMBERS_AS_SUFFIX && suffix < at && past(suffix, is_digit) == at)
            return (struct number){suffix, at};
    }
    return (struct number){at, at};
}

bool label_has_number(const char *label, enum number_rule rule) {
    return *next_number(label, label, rule).start != '\0';
}

void label_to_pattern(char *pattern, const char *label, enum number_rule rule) {
    for (const char *at = label; *at;) {
        struct number number = next_number(label, at, rule);
        pattern = mempcpy(pattern, at, (size_t)(number.start - at));
        if (*number.start)
            *pattern++ = NUMBER_MARK;
        at = number.end;
    }
    *pattern = '\0';
}
