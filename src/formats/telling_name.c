#include "formats/telling_name.h"

enum {
    DEEPEST = 32 /* brackets */
};

#define PLAIN_WORDS                                                                                \
    "void bool char short int long float double signed unsigned const volatile true false "        \
    "operator lambda auto unnamed type decltype"

/* Their types are what every kernel is made for, such as c10::BFloat16. */
#define PLAIN_NAMESPACES "std c10 at thrust"

/* What is known between one pair of brackets. */
struct level {
    struct word outermost,
        last; /* of the latest qualified name: "at" and "add" in at::native::add */
};

struct search {
    struct level levels[DEEPEST];
    size_t depth, parentheses;
    struct telling_name best;
    size_t best_depth;
};

static bool is_among(struct word word, const char *list) {
    for (struct word each; word_next(&list, " ", &each);)
        if (each.length == word.length && memcmp(each.text, word.text, word.length) == 0)
            return true;
    return false;
}

static bool holds(struct word word, const char *part) {
    return memmem(word.text, word.length, part, strlen(part)) != NULL;
}

static bool ends_with(struct word word, const char *end) {
    return word.length > strlen(end) && text_begins(word.text + word.length - strlen(end), end);
}

static bool names_a_functor(struct word word) {
    return holds(word, "Functor") || holds(word, "functor") || ends_with(word, "Op") ||
           ends_with(word, "_op") || ends_with(word, "Epilogue");
}

/* Work is wrapped in other work, so there the innermost name wins. Otherwise the first does. */
static void offer(struct search *search, struct word name, enum telling telling) {
    bool is_better = telling > search->best.telling ||
                     (telling == TELLS_WORK && search->depth > search->best_depth);
    if (is_better && name.length > 0 && search->depth > 0 && search->parentheses == 0) {
        search->best = (struct telling_name){name, telling};
        search->best_depth = search->depth;
    }
}

static enum telling telling_of_type(const struct search *search, const struct level *level) {
    struct word own = search->levels[0].outermost;
    if (names_a_functor(level->last))
        return TELLS_WORK;
    if (is_among(level->outermost, PLAIN_NAMESPACES) || text_begins(level->last.text, "__"))
        return TELLS_NOTHING;
    bool is_of_library = own.length == level->outermost.length &&
                         !memcmp(own.text, level->outermost.text, own.length);
    return is_of_library ? TELLS_LIBRARY_TYPE : TELLS_USER_TYPE;
}

static void take_word(struct search *search, struct word word, char before) {
    struct level *level = &search->levels[search->depth];
    if (search->parentheses > 0 || (*word.text >= '0' && *word.text <= '9'))
        return;
    if (before == '{' && text_begins(word.text, "lambda"))
        offer(search, level->last, TELLS_WORK);
    if (is_among(word, PLAIN_WORDS))
        return;
    level->last = word;
    if (before != ':' || !level->outermost.text)
        level->outermost = word;
    if (search->depth == 0 || text_begins(word.text + word.length, "::"))
        return;
    bool is_address = level->outermost.text[-1] == '&';
    offer(search, word, is_address ? TELLS_WORK : telling_of_type(search, level));
}

struct telling_name telling_name_find(const char *signature) {
    struct search search = {.levels = {{{"", 0}}}};
    for (const char *at = signature; *at && search.depth + 1 < DEEPEST;) {
        const char *start = at;
        while (is_in_identifier(*at))
            at++;
        if (at > start) {
            take_word(&search, (struct word){start, (size_t)(at - start)},
                      (char)(start > signature ? start[-1] : ' '));
            continue;
        }
        if (*at == '<')
            search.levels[++search.depth] = (struct level){.last = {NULL}};
        search.depth -= *at == '>' && search.depth > 0;
        search.parentheses += *at == '(';
        search.parentheses -= *at == ')' && search.parentheses > 0;
        at++;
    }
    return search.best;
}
