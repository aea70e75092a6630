#include "formats/excerpts.h"

#include "formats/label.h"
#include "formats/telling_name.h"

enum {
    LONGEST_LEAD = 10, /* bytes of a word before the place */
    LONGEST_WORD = 16,
    AROUND_WORD = 2,
    NARROWEST_SIGNATURE = 22
};

struct excerpt {
    const char *start, *end;
};

static const char *start_of_character(const char *at) {
    while (((unsigned char)*at & 0xc0) == 0x80)
        at--;
    return at;
}

/* Also within snake_case and CamelCase. */
static bool begins_word(const char *at) {
    return !is_in_identifier(at[-1]) || at[-1] == '_' ||
           (*at >= 'A' && *at <= 'Z' && at[-1] >= 'a');
}

/* From the start of the word to past the place. */
static struct excerpt lead_to(const char *whole, size_t offset) {
    const char *place = start_of_character(whole + offset);
    struct excerpt excerpt = {place, place};
    while (excerpt.start > whole && place - excerpt.start < LONGEST_LEAD &&
           !begins_word(excerpt.start))
        excerpt.start = start_of_character(excerpt.start - 1);
    if (*place)
        (void)width_advance(&excerpt.end);
    return excerpt;
}

/* ---- In place ---- */

struct excerpts {
    struct excerpt each[MOST_PLACES + 1]; /* in order, from the label's start; none overlap */
    size_t count;
    size_t width; /* without the ellipses */
};

static size_t width_with_ellipses(const struct excerpts *all) {
    size_t gaps = *all->each[all->count - 1].end != '\0';
    for (size_t i = 1; i < all->count; i++)
        gaps += all->each[i - 1].end < all->each[i].start;
    return all->width + gaps * ELLIPSIS_WIDTH;
}

/* By one character: to the right, or to the left if it has reached the label's end. */
static bool grow(struct excerpts *all, size_t i, size_t width) {
    struct excerpt *excerpt = &all->each[i];
    struct excerpt before = *excerpt;
    size_t more = 0;
    if (*excerpt->end && (i + 1 == all->count || excerpt->end < excerpt[1].start)) {
        more = width_advance(&excerpt->end);
    } else if (!*excerpt->end && i > 0 && excerpt[-1].end < excerpt->start) {
        const char *previous = excerpt->start = start_of_character(excerpt->start - 1);
        more = width_advance(&previous);
    } else {
        return false;
    }
    bool fits = width_with_ellipses(all) + more <= width;
    *excerpt = fits ? *excerpt : before;
    all->width += fits ? more : 0;
    return fits;
}

void excerpts_add_in_place(struct buffer *text, const char *whole, const struct places *places,
                           size_t width) {
    struct excerpts all = {{{whole, whole}}, 1};
    for (size_t i = 0; i < places->count; i++) {
        struct excerpt next = lead_to(whole, places->offsets[i]);
        const char *shown = all.each[all.count - 1].end;
        if (next.end < shown)
            continue;
        next.start = next.start > shown + ELLIPSIS_WIDTH ? next.start : shown;
        all.each[all.count++] = next;
        while (next.start < next.end)
            all.width += width_advance(&next.start);
    }
    if (label_width(whole) <= width || width_with_ellipses(&all) > width)
        return;
    for (bool has_grown = true; has_grown;) {
        has_grown = grow(&all, 0, width); /* the start says what it is, and grows twice as fast */
        for (size_t i = 0; i < all.count; i++)
            has_grown |= grow(&all, i, width);
    }
    for (const struct excerpt *each = all.each; each < all.each + all.count; each++) {
        buffer_add_bytes(text, each->start, (size_t)(each->end - each->start));
        bool is_last = each + 1 == all.each + all.count;
        if (is_last ? *each->end != '\0' : each->end < each[1].start)
            buffer_add(text, ELLIPSIS);
    }
}

/* ---- After a signature ---- */

static const char *past_identifier(const char *at) {
    while (is_in_identifier(*at))
        at++;
    return at;
}

/* A type says more than its namespace, so that is shown only at the second attempt. */
static struct excerpt word_at(const char *whole, size_t offset, bool skips_namespaces,
                              size_t longest) {
    struct excerpt word = lead_to(whole, offset);
    const char *last = past_identifier(word.start);
    while (skips_namespaces && text_begins(last, "::") && is_in_identifier(last[2]))
        last = past_identifier(word.start = word.end = last + 2);
    if (skips_namespaces && last > word.start && last < word.end)
        word.end = last; /* the others' word is longer */
    else if (last < word.end)
        last = past_identifier(word.end);
    while (word.end < last && (size_t)(word.end - word.start) < longest)
        (void)width_advance(&word.end);
    word.start -= word.start > whole && word.start[-1] == '#';
    return word;
}

void excerpts_add_after_signature(struct buffer *text, const char *whole,
                                  const struct places *places, size_t width) {
    if (width <= NARROWEST_SIGNATURE)
        return;
    size_t share = (width - NARROWEST_SIGNATURE - 1) / places->count;
    size_t longest = share > AROUND_WORD ? share - AROUND_WORD : 0;
    struct buffer words = {0};
    for (size_t i = 0; i < places->count; i++) {
        const size_t *offset = &places->offsets[i];
        if (i + 1 < places->count && offset[1] == *offset)
            continue;
        struct excerpt word = word_at(whole, *offset, i == 0 || offset[-1] != *offset,
                                      longest < LONGEST_WORD ? longest : LONGEST_WORD);
        buffer_add(&words, words.length > 0 ? ", " : " [");
        buffer_add_bytes(&words, word.start, (size_t)(word.end - word.start));
    }
    buffer_add(&words, "]");
    size_t taken = label_width(buffer_text(&words));
    if (taken + NARROWEST_SIGNATURE <= width) {
        label_add(text, whole, true, width - taken);
        buffer_add(text, buffer_text(&words));
    }
    text->failed |= words.failed;
    buffer_release(&words);
}
