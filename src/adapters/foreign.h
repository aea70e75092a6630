/* Entry points that other projects look up in this library, under names that they chose. */
#ifndef TMR_ADAPTERS_FOREIGN_H
#define TMR_ADAPTERS_FOREIGN_H

/* Declares one and begins its definition. It is weak, so that a program that has its own can still
 * link the static library. tests/exports.sh looks for this word. */
#define FOREIGN_ENTRY(...)                                                                         \
    __attribute__((visibility("default"), weak)) __VA_ARGS__;                                      \
    __VA_ARGS__

#endif
