/* Finds the one name among a generic kernel's or function's template arguments that best says what
 * it does. */
#ifndef TMR_FORMATS_TELLING_NAME_H
#define TMR_FORMATS_TELLING_NAME_H

#include "support/words.h"

enum telling {
    TELLS_NOTHING,      /* a number, a built-in type, or one of the standard library's */
    TELLS_LIBRARY_TYPE, /* from the function's own namespace */
    TELLS_USER_TYPE,
    TELLS_WORK /* a functor, or the function around a lambda */
};

struct telling_name {
    struct word name; /* without its namespaces */
    enum telling telling;
};

static inline bool is_in_identifier(char c) {
    return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
           (unsigned char)c >= 0x80;
}

/* For a demangled name that has lost its parameters, but not its namespaces. */
struct telling_name telling_name_find(const char *signature);

#endif
