/* A file's functions by address. libdw's own lookup goes through all symbols each time, which takes
 * tens of milliseconds in PyTorch's libraries. */
#ifndef TMR_SYMBOLS_SYMBOL_TABLE_H
#define TMR_SYMBOLS_SYMBOL_TABLE_H

#include "symbols/elf_file.h"

/* All zeros is an empty table. */
struct symbol_table {
    struct function_symbol *symbols;
    size_t count;
    struct bytes names;
};

/* From the section ".symtab" or ".dynsym". False if the file has no functions there. */
bool symbol_table_read(struct symbol_table *table, const struct elf_file *file,
                       const char *section);

/* NULL if no symbol covers the address: the nearest one is a wrong answer in stripped code. */
const char *symbol_table_find(const struct symbol_table *table, uint64_t address);

#endif
