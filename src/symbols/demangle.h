#ifndef TMR_SYMBOLS_DEMANGLE_H
#define TMR_SYMBOLS_DEMANGLE_H

/* Takes the dynamic loader's lock now, so that demangle() need not. */
void demangle_init(void);

/* The same for all but very long symbols, which few programs have. */
void demangle_init_usual(void);

/* A C++ symbol as its source spells it, to free. NULL if it is not mangled or cannot be read. */
char *demangle(const char *symbol);

#endif
