/* Demangles what libstdc++ refuses for its length.
 *
 * binutils' libbfd has the same demangler, and lets a caller lift that limit. It comes with the
 * compiler, and is used if it is there. */
#ifndef TMR_SYMBOLS_LONG_SYMBOLS_H
#define TMR_SYMBOLS_LONG_SYMBOLS_H

enum {
    LONGEST_SHORT_SYMBOL = 1024
};

/* As their namesakes in demangle.h. */
void long_symbols_init(void);
char *long_symbol_demangle(const char *symbol);

#endif
