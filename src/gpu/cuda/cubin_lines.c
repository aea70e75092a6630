/* CUPTI has a look-up for lines too. But it knows a cubin by some thirty of its bytes, and so gives
 * one cubin the lines of another of the same size. */
#include "gpu/cuda/cubin.h"
#include "gpu/cuda/cubin_elf.h"
#include "private/libraries.h"
#include "support/index.h"
#include "support/locks.h"

#include <elfutils/libdw.h>
#include <stdlib.h>

// clang-format off
#define LIBDW_FUNCTIONS(F) \
    F(begin_elf) F(end) F(lineaddr) F(linecontext) F(lineendsequence) F(lineno) F(linesrc) \
    F(next_lines) F(onesrcline)
// clang-format on

#define LIBDW_POINTER(name) __typeof__(dwarf_##name) *name; // NOLINT(bugprone-macro-parentheses)
#define LIBDW_ROW(name) {"dwarf_" #name, &dw.name},

enum {
    DEEPEST_INLINING = 64
};

static struct { LIBDW_FUNCTIONS(LIBDW_POINTER) } dw;
static bool is_loaded;

static void load(void) {
    const struct private_function functions[] = {LIBDW_FUNCTIONS(LIBDW_ROW){NULL}};
    is_loaded = !cubin_load_reader() && private_library_bind(TMR_LIBDW_FILE, functions);
}

const char *cubin_load_line_reader(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, load);
    return is_loaded ? NULL : "cannot load " TMR_LIBDW_FILE "; install elfutils 0.186 or later";
}

/* ---- Addresses ---- */

/* Each function's rows begin at an address that the driver is to fill in. Here that becomes the
 * function's offset in the image. */
static void relocate(Elf *cubin, const char *relocations, size_t item_size) {
    struct section list = cubin_section(cubin, relocations, item_size);
    struct section symbols = cubin_section(cubin, ".symtab", sizeof(Elf64_Sym));
    struct section lines = cubin_section(cubin, ".debug_line", 1);
    for (size_t i = 0; i < list.count; i++) {
        Elf64_Rela entry = {0};
        uint64_t address = 0;
        memcpy(&entry, (const char *)list.items + i * item_size, item_size);
        size_t number = ELF64_R_SYM(entry.r_info);
        if (number >= symbols.count || lines.count < sizeof address ||
            entry.r_offset > lines.count - sizeof address)
            continue;
        const Elf64_Sym *symbol = (const Elf64_Sym *)symbols.items + number;
        if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC)
            continue;
        char *place = (char *)lines.items + entry.r_offset;
        memcpy(&address, place, sizeof address);
        address += cubin_offset_of(cubin, symbol) + (uint64_t)entry.r_addend;
        memcpy(place, &address, sizeof address);
    }
}

/* ---- Rows ---- */

static bool is_of_toolkit(const char *file) {
    static const char *const parts[] = {"-linux/include/", "/cuda/include/", "/usr/include/",
                                        "/site-packages/nvidia/"};
    for (size_t i = 0; file && i < COUNT_OF(parts); i++)
        if (strstr(file, parts[i]))
            return true;
    return false;
}

struct reading {
    struct line_table *table;
    size_t capacity;
    struct index files;

    Dwarf_Lines *lines;    /* of the unit in hand */
    size_t sequence_start; /* the first row of the function in hand */
};

/* The row of the call that was inlined, or NULL. NVIDIA counts it from the function's first row,
 * but libdw from the unit's. */
static Dwarf_Line *caller_of(const struct reading *reading, Dwarf_Line *line) {
    const char *miscounted = (const char *)dw.linecontext(reading->lines, line);
    if (!miscounted)
        return NULL;
    const char *first = (const char *)dw.onesrcline(reading->lines, 0);
    ptrdiff_t row_bytes = (const char *)dw.onesrcline(reading->lines, 1) - first;
    return dw.onesrcline(reading->lines,
                         reading->sequence_start + (size_t)((miscounted - first) / row_bytes));
}

/* Code that was inlined from the toolkit's headers, such as atomicAdd(), counts for its caller. */
static Dwarf_Line *line_in_program(const struct reading *reading, Dwarf_Line *line) {
    Dwarf_Line *caller = line;
    for (int depth = 0; caller && depth < DEEPEST_INLINING; depth++) {
        if (!is_of_toolkit(dw.linesrc(caller, NULL, NULL)))
            return caller;
        caller = caller_of(reading, caller);
    }
    return line;
}

static uint32_t hash_of(const void *file) {
    return hash_text(file);
}

static bool is_same_file(const void *file, const void *other) {
    return strcmp(file, other) == 0;
}

static const char *keep_file(struct reading *reading, const char *file) {
    char *kept = file ? index_find(&reading->files, hash_text(file), is_same_file, file) : NULL;
    if (file && !kept && (kept = arena_copy_text(&reading->table->arena, file)))
        (void)index_add(&reading->files, kept, hash_of);
    return kept;
}

static struct line_row read_row(struct reading *reading, size_t place) {
    Dwarf_Line *line = dw.onesrcline(reading->lines, place);
    Dwarf_Addr address = 0;
    bool ends_code = false;
    int number = 0;
    (void)dw.lineaddr(line, &address);
    (void)dw.lineendsequence(line, &ends_code);
    if (ends_code)
        reading->sequence_start = place + 1;
    line = line_in_program(reading, line);
    if (ends_code || dw.lineno(line, &number) != 0 || number <= 0)
        return (struct line_row){address};
    return (struct line_row){address, keep_file(reading, dw.linesrc(line, NULL, NULL)),
                             (uint32_t)number};
}

/* Of several rows for one address, the last is the innermost. */
static void add_unit(struct reading *reading, Dwarf_Lines *lines, size_t count) {
    struct line_table *table = reading->table;
    reading->lines = lines;
    reading->sequence_start = 0;
    for (size_t i = 0; i < count && table->count < reading->capacity; i++) {
        struct line_row row = read_row(reading, i);
        table->count -= i > 0 && table->rows[table->count - 1].offset == row.offset;
        table->rows[table->count++] = row;
    }
}

/* Where one function's code ends, the next one's may begin. */
static int by_offset(const void *left, const void *right) {
    const struct line_row *a = left;
    const struct line_row *b = right;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return (a->file != NULL) - (b->file != NULL);
}

static void read_units(Dwarf *dwarf, struct line_table *table) {
    struct reading reading = {table};
    Dwarf_Lines *lines = NULL;
    size_t count = 0;
    Dwarf_CU *unit = NULL;
    for (Dwarf_Off at = 0; dw.next_lines(dwarf, at, &at, &unit, NULL, NULL, &lines, &count) == 0;)
        reading.capacity += count;
    if (!(table->rows = ARENA_ARRAY(&table->arena, struct line_row, reading.capacity)))
        return;
    unit = NULL;
    for (Dwarf_Off at = 0; dw.next_lines(dwarf, at, &at, &unit, NULL, NULL, &lines, &count) == 0;)
        add_unit(&reading, lines, count);
    qsort(table->rows, table->count, sizeof *table->rows, by_offset);
    index_release(&reading.files);
}

void cubin_read_lines(void *bytes, size_t size, struct line_table *table) {
    HOLD(LOCK_IMAGES);
    Elf *cubin = is_loaded ? cubin_open(bytes, size) : NULL;
    if (!cubin)
        return;
    relocate(cubin, ".rel.debug_line", sizeof(Elf64_Rel));
    relocate(cubin, ".rela.debug_line", sizeof(Elf64_Rela));
    Dwarf *dwarf = dw.begin_elf(cubin, DWARF_C_READ, NULL);
    if (dwarf)
        read_units(dwarf, table);
    (void)dw.end(dwarf);
    (void)libelf.elf_end(cubin);
}
