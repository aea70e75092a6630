#include "gpu/cuda/cubin.h"

#include "gpu/cuda/cubin_elf.h"
#include "private/libraries.h"
#include "support/locks.h"
#include "support/words.h"

#define LIBELF_ROW(name) {#name, &libelf.name},

enum {
    KERNEL_MARK = 0x10 /* in a symbol's st_other */
};

struct libelf libelf;
static bool is_loaded;

static void load(void) {
    const struct private_function functions[] = {LIBELF_FUNCTIONS(LIBELF_ROW){NULL}};
    is_loaded = private_library_bind(TMR_LIBELF_FILE, functions) &&
                libelf.elf_version(EV_CURRENT) != EV_NONE;
}

const char *cubin_load_reader(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, load);
    return is_loaded ? NULL : "cannot load " TMR_LIBELF_FILE "; install elfutils' libelf";
}

/* ---- Sections ---- */

Elf *cubin_open(const void *bytes, size_t size) {
    private_libraries_ready_thread();
    return is_loaded && bytes ? libelf.elf_memory((char *)bytes, size) : NULL;
}

static const char *name_of(Elf *cubin, const Elf64_Shdr *header) {
    size_t names = 0;
    const char *name = header && libelf.elf_getshdrstrndx(cubin, &names) == 0
                           ? libelf.elf_strptr(cubin, names, header->sh_name)
                           : NULL;
    return name ? name : "";
}

struct section cubin_section(Elf *cubin, const char *name, size_t item_size) {
    for (Elf_Scn *each = NULL; (each = libelf.elf_nextscn(cubin, each));) {
        const Elf64_Shdr *header = libelf.elf64_getshdr(each);
        const Elf_Data *data =
            strcmp(name_of(cubin, header), name) == 0 ? libelf.elf_getdata(each, NULL) : NULL;
        if (data && data->d_buf)
            return (struct section){header, data->d_buf, data->d_size / item_size};
    }
    return (struct section){0};
}

static const Elf64_Shdr *home_of(Elf *cubin, const Elf64_Sym *symbol) {
    return symbol->st_shndx == SHN_UNDEF
               ? NULL
               : libelf.elf64_getshdr(libelf.elf_getscn(cubin, symbol->st_shndx));
}

uint64_t cubin_offset_of(Elf *cubin, const Elf64_Sym *symbol) {
    const Elf64_Shdr *home = home_of(cubin, symbol);
    return home ? home->sh_offset + symbol->st_value : 0;
}

/* ---- Symbols ---- */

/* The compiler puts the math library's tables and string constants beside the variables. */
static bool is_variable(Elf *cubin, const Elf64_Sym *symbol, const char *name) {
    return symbol->st_size > 0 &&
           text_begins(name_of(cubin, home_of(cubin, symbol)), ".nv.global") &&
           !text_begins(name, "__cudart_") && !text_begins(name, "$str") &&
           !text_begins(name, "__unnamed");
}

static struct image_symbol describe(Elf *cubin, const Elf64_Sym *symbol, const char *name) {
    if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC)
        return (struct image_symbol){
            name, symbol->st_other & KERNEL_MARK ? SYMBOL_KERNEL : SYMBOL_FUNCTION,
            cubin_offset_of(cubin, symbol)};
    return is_variable(cubin, symbol, name) ? (struct image_symbol){name, SYMBOL_VARIABLE}
                                            : (struct image_symbol){"", SYMBOL_OTHER};
}

static bool read_symbols(Elf *cubin, struct image *image) {
    struct section table = cubin_section(cubin, ".symtab", sizeof(Elf64_Sym));
    const Elf64_Sym *symbols = table.items;
    if (!symbols ||
        !(image->symbols = ARENA_ARRAY(&image->arena, struct image_symbol, table.count)))
        return false;
    for (size_t i = 0; i < table.count; i++) {
        const char *name = libelf.elf_strptr(cubin, table.header->sh_link, symbols[i].st_name);
        struct image_symbol *symbol = &image->symbols[i];
        *symbol = describe(cubin, &symbols[i], name ? name : "");
        if (*symbol->name && !(symbol->name = arena_copy_text(&image->arena, symbol->name)))
            return false;
    }
    image->symbol_count = table.count;
    return true;
}

/* ---- Calls ---- */

/* The section has four lists of pairs, each of which begins with a mark in place of a callee. These
 * two hold calls. */
#define DIRECT_CALLS UINT32_MAX
#define CALLS_THROUGH_POINTERS (UINT32_MAX - 3)

static bool read_calls(Elf *cubin, struct image *image) {
    struct section graph = cubin_section(cubin, ".nv.callgraph", sizeof(struct image_call));
    if (!(image->calls = ARENA_ARRAY(&image->arena, struct image_call, graph.count)))
        return false;
    bool lists_calls = false;
    for (size_t i = 0; i < graph.count; i++) {
        struct image_call call;
        memcpy(&call, (const char *)graph.items + i * sizeof call, sizeof call);
        if (call.callee >= CALLS_THROUGH_POINTERS)
            lists_calls = call.callee == DIRECT_CALLS || call.callee == CALLS_THROUGH_POINTERS;
        else if (lists_calls && call.caller < image->symbol_count &&
                 call.callee < image->symbol_count)
            image->calls[image->call_count++] = call;
    }
    return true;
}

bool cubin_read(const tmr_module *module, struct image *image) {
    HOLD(LOCK_IMAGES);
    *image = (struct image){0};
    Elf *cubin = cubin_open(module->image, module->image_size);
    if (!cubin)
        return false;
    bool is_whole = read_symbols(cubin, image) && read_calls(cubin, image);
    image->has_lines = cubin_section(cubin, ".debug_line", 1).count > 0;
    (void)libelf.elf_end(cubin);
    if (!is_whole)
        *image = (struct image){image->arena};
    return is_whole;
}
