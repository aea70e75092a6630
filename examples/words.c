/* Counts the words in some pages of text, and is slow on purpose: see docs/walkthrough.md. */
#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <tmr/tmr.h>

enum {
    PAGES = 400,
    PAGE_SIZE = 16000
};

static void make_page(char *text, uint32_t seed) {
    TMR_SCOPE("make_page");
    static const char letters[] = "Etaoin Shrdlu";
    for (size_t i = 0; i < PAGE_SIZE; i++) {
        seed = seed * 1664525 + 1013904223;
        text[i] = letters[(seed >> 16) % (sizeof letters - 1)];
    }
    text[PAGE_SIZE] = '\0';
}

static void lower_case(char *text) {
    for (size_t i = 0; i < strlen(text); i++)
        text[i] = (char)tolower((unsigned char)text[i]);
}

static long count_words(const char *text) {
    TMR_SCOPE("count_words");
    long words = 0;
    for (size_t i = 0; text[i]; i++)
        if (text[i] != ' ' && (i == 0 || text[i - 1] == ' '))
            words++;
    return words;
}

int main(void) {
    TMR_SCOPE("main");
    static char text[PAGE_SIZE + 1];
    long words = 0;
    for (uint32_t page = 0; page < PAGES; page++) {
        make_page(text, page);
        lower_case(text);
        words += count_words(text);
    }
    printf("%ld words\n", words);
}
