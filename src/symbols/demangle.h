#ifndef TMR_SYMBOLS_DEMANGLE_H
#define TMR_SYMBOLS_DEMANGLE_H

/* A C++ symbol as its source spells it, to free. NULL if it is not mangled or cannot be read. */
char *demangle(const char *symbol);

#endif
