#include "symbols/symbol_table.h"

#include "support/sorted.h"

#include <stdlib.h>
#include <string.h>

struct function_symbol {
    uint64_t address;
    uint32_t size, name;
};

static int by_address(const void *left, const void *right) {
    const struct function_symbol *first = left;
    const struct function_symbol *second = right;
    if (first->address != second->address)
        return first->address > second->address ? 1 : -1;
    return (first->name > second->name) - (first->name < second->name);
}

static bool is_function(const Elf64_Sym *symbol) {
    return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF &&
           symbol->st_size > 0 && symbol->st_size <= UINT32_MAX;
}

bool symbol_table_read(struct symbol_table *table, const struct elf_file *file,
                       const char *section) {
    const Elf64_Shdr *header = elf_file_section(file, section);
    struct bytes entries = elf_file_content(file, header);
    size_t count = entries.size / sizeof(Elf64_Sym);
    *table = (struct symbol_table){0};
    if (count == 0 || !(table->symbols = calloc(count, sizeof *table->symbols)))
        return false;
    table->names = elf_file_texts(file, header->sh_link);
    for (size_t i = 0; i < count; i++) {
        Elf64_Sym symbol;
        memcpy(&symbol, entries.start + i * sizeof symbol, sizeof symbol);
        if (is_function(&symbol) && symbol.st_name < table->names.size)
            table->symbols[table->count++] =
                (struct function_symbol){symbol.st_value, (uint32_t)symbol.st_size, symbol.st_name};
    }
    qsort(table->symbols, table->count, sizeof *table->symbols, by_address);
    if (table->count == 0) {
        free(table->symbols);
        table->symbols = NULL;
    }
    return table->count > 0;
}

/* Of a function's several names, programs call `malloc` and not `__libc_malloc`. */
static bool is_plainer(const char *name, const char *other) {
    size_t underscores = strspn(name, "_");
    size_t others = strspn(other, "_");
    return underscores != others ? underscores < others : strlen(name) < strlen(other);
}

const char *symbol_table_find(const struct symbol_table *table, uint64_t address) {
    size_t end = sorted_count_up_to(table->symbols, table->count, sizeof *table->symbols, address);
    const char *best = NULL;
    for (size_t i = end; i > 0 && table->symbols[i - 1].address == table->symbols[end - 1].address;
         i--) {
        const struct function_symbol *symbol = &table->symbols[i - 1];
        const char *name = table->names.start + symbol->name;
        if (address - symbol->address < symbol->size && (!best || is_plainer(name, best)))
            best = name;
    }
    return best;
}
