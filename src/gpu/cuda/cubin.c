#include "gpu/cuda/cubin.h"

#include "support/compiler.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

struct cubin {
    const char *bytes;
    size_t size;
    Elf64_Ehdr header;
};

/* What lies outside the image reads as zeros. */
static void read_at(const struct cubin *cubin, size_t offset, void *to, size_t size) {
    memset(to, 0, size);
    if (offset <= cubin->size && size <= cubin->size - offset)
        memcpy(to, cubin->bytes + offset, size);
}

static bool cubin_open(struct cubin *cubin, const void *image, size_t size) {
    *cubin = (struct cubin){image, image ? size : 0};
    read_at(cubin, 0, &cubin->header, sizeof cubin->header);
    return memcmp(cubin->header.e_ident, ELFMAG, SELFMAG) == 0;
}

static Elf64_Shdr section_at(const struct cubin *cubin, size_t index) {
    Elf64_Shdr section;
    size_t offset = cubin->header.e_shoff + index * sizeof section;
    read_at(cubin, index < cubin->header.e_shnum ? offset : SIZE_MAX, &section, sizeof section);
    return section;
}

/* From a section of strings. Empty if it does not end inside the image. */
static const char *name_at(const struct cubin *cubin, size_t table, size_t name) {
    size_t offset = section_at(cubin, table).sh_offset + name;
    bool ends = offset < cubin->size && memchr(cubin->bytes + offset, '\0', cubin->size - offset);
    return ends ? cubin->bytes + offset : "";
}

static bool name_begins(const struct cubin *cubin, size_t table, size_t name, const char *prefix) {
    return strncmp(name_at(cubin, table, name), prefix, strlen(prefix)) == 0;
}

/* ---- Variables ---- */

/* The compiler puts the math library's tables and string constants beside the variables. */
static bool is_variable(const struct cubin *cubin, size_t names, const Elf64_Sym *symbol) {
    static const char *const constants[] = {"__cudart_", "$str", "__unnamed"};
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        if (name_begins(cubin, names, symbol->st_name, constants[i]))
            return false;
    return symbol->st_size > 0 &&
           name_begins(cubin, cubin->header.e_shstrndx, section_at(cubin, symbol->st_shndx).sh_name,
                       ".nv.global");
}

bool cubin_has_variables(const void *image, size_t size) {
    struct cubin cubin;
    if (!cubin_open(&cubin, image, size))
        return true;
    for (size_t i = 0; i < cubin.header.e_shnum; i++) {
        Elf64_Shdr table = section_at(&cubin, i);
        Elf64_Sym symbol;
        for (size_t at = 0; table.sh_type == SHT_SYMTAB && at < table.sh_size && at < size;
             at += sizeof symbol) {
            read_at(&cubin, table.sh_offset + at, &symbol, sizeof symbol);
            if (is_variable(&cubin, table.sh_link, &symbol))
                return true;
        }
    }
    return false;
}

/* ---- Functions that launch work ---- */

/* The section .nv.callgraph lists which function calls which, as places in the symbol table. Parts
 * on other matters follow, each after a pair whose callee is one less than the last. */
struct call {
    uint32_t caller, callee;
};

#define CALL_GRAPH_SECTION (SHT_LOPROC + 1)
#define END_OF_CALLS (UINT32_MAX - 1)

static const char *symbol_name(const struct cubin *cubin, const Elf64_Shdr *symbols, size_t index) {
    Elf64_Sym symbol;
    read_at(cubin, symbols->sh_offset + index * sizeof symbol, &symbol, sizeof symbol);
    return name_at(cubin, symbols->sh_link, symbol.st_name);
}

static bool is_launch_function(const char *name) {
    static const char *const prefixes[] = {"cudaGraphLaunch", "cudaLaunchDevice",
                                           "__cudaCDP2LaunchDevice", "__cuda_syscall_cnpv2Launch"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

static void visit_launchers(const struct cubin *cubin, const Elf64_Shdr *calls,
                            void (*visit)(const char *symbol)) {
    Elf64_Shdr symbols = section_at(cubin, calls->sh_link);
    size_t count = symbols.sh_size <= cubin->size ? symbols.sh_size / sizeof(Elf64_Sym) : 0;
    bool *launches = calloc(count + 1, sizeof *launches);
    for (bool found_more = launches != NULL; found_more;) {
        struct call call = {0};
        found_more = false;
        for (size_t at = 0; at < calls->sh_size && at < cubin->size && call.callee != END_OF_CALLS;
             at += sizeof call) {
            read_at(cubin, calls->sh_offset + at, &call, sizeof call);
            if (call.caller >= count || call.callee >= count || launches[call.caller] ||
                !(launches[call.callee] ||
                  is_launch_function(symbol_name(cubin, &symbols, call.callee))))
                continue;
            found_more = launches[call.caller] = true;
            visit(symbol_name(cubin, &symbols, call.caller));
        }
    }
    free(launches);
}

void cubin_visit_launchers(const void *image, size_t size, void (*visit)(const char *symbol)) {
    struct cubin cubin;
    if (!cubin_open(&cubin, image, size))
        return;
    for (size_t i = 0; i < cubin.header.e_shnum; i++) {
        Elf64_Shdr section = section_at(&cubin, i);
        if (section.sh_type == CALL_GRAPH_SECTION)
            visit_launchers(&cubin, &section, visit);
    }
}

/* A cubin has a section .text.NAME for each. */
void cubin_list_kernels(const tmr_module *module, struct buffer *names) {
    static const char prefix[] = "\0.text.";
    const char *image = module->image;
    const char *end = image + module->image_size;
    while ((image = memmem(image, (size_t)(end - image), prefix, sizeof prefix - 1))) {
        image += sizeof prefix - 1;
        buffer_add_bytes(names, image, strnlen(image, (size_t)(end - image)));
        buffer_add_bytes(names, "", 1);
    }
}
