#include "symbols/debug_info.h"

#include "private/libraries.h"
#include "support/compiler.h"
#include "support/sorted.h"
#include "support/words.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// clang-format off
#define LIBDW_FUNCTIONS(F) \
    F(attr_integrate) F(begin) F(child) F(decl_file) F(decl_line) F(filesrc) F(formstring) \
    F(formudata) F(get_units) F(getalt) F(getsrc_die) F(getsrcfiles) F(haspc) \
    F(lineno) F(linesrc) F(ranges) F(siblingof) F(tag)
// clang-format on

#define LIBDW_POINTER(name) __typeof__(dwarf_##name) *name; // NOLINT(bugprone-macro-parentheses)
#define LIBDW_ROW(name) {"dwarf_" #name, &dw.name},

enum {
    DEEPEST_SCOPE = 64
};

static struct { LIBDW_FUNCTIONS(LIBDW_POINTER) } dw;

static bool is_loaded;

void debug_info_init(void) {
    const struct private_function functions[] = {LIBDW_FUNCTIONS(LIBDW_ROW){NULL}};
    is_loaded = private_library_bind(TMR_LIBDW_FILE, functions);
}

const char *debug_info_why_not(void) {
    return is_loaded ? NULL : "cannot load " TMR_LIBDW_FILE "; install elfutils' libdw";
}

/* ---- Entries by address. libdw's own search needs a section that clang does not write. ---- */

struct extents {
    struct extent {
        uint64_t from, to;
        Dwarf_Die entry;
        struct extents *functions; /* of a unit, from the first time that it is asked */
    } * items;
    size_t count, capacity;
};

static void add_extents(struct extents *extents, Dwarf_Die *entry) {
    Dwarf_Addr base = 0;
    Dwarf_Addr from = 0;
    Dwarf_Addr to = 0;
    for (ptrdiff_t at = 0; (at = dw.ranges(entry, at, &base, &from, &to)) > 0;) {
        if (extents->count == extents->capacity) {
            size_t capacity = 2 * extents->capacity + 16;
            struct extent *items = reallocarray(extents->items, capacity, sizeof *items);
            if (!items)
                return;
            *extents = (struct extents){items, extents->count, capacity};
        }
        if (from > 1 && from < to) /* what the linker has dropped is at 0 or 1 */
            extents->items[extents->count++] = (struct extent){from, to, *entry};
    }
}

static int by_address(const void *left, const void *right) {
    uint64_t first = ((const struct extent *)left)->from;
    uint64_t second = ((const struct extent *)right)->from;
    return (first > second) - (first < second);
}

static void sort_extents(struct extents *extents) {
    if (extents->items)
        qsort(extents->items, extents->count, sizeof *extents->items, by_address);
}

static struct extent *find_extent(const struct extents *extents, uint64_t address) {
    size_t end =
        sorted_count_up_to(extents->items, extents->count, sizeof *extents->items, address);
    return end > 0 && address < extents->items[end - 1].to ? &extents->items[end - 1] : NULL;
}

/* Functions hide in namespaces, modules, classes and each other. */
static void add_functions(struct extents *functions, Dwarf_Die *scope, unsigned depth) {
    Dwarf_Die entry;
    if (depth == DEEPEST_SCOPE || dw.child(scope, &entry) != 0)
        return;
    do {
        int tag = dw.tag(&entry);
        if (tag == DW_TAG_subprogram)
            add_extents(functions, &entry);
        if (tag != DW_TAG_inlined_subroutine)
            add_functions(functions, &entry, depth + 1);
    } while (dw.siblingof(&entry, &entry) == 0);
}

static struct extent *find_function_in(struct extent *unit, uint64_t address) {
    if (!unit->functions && (unit->functions = calloc(1, sizeof *unit->functions))) {
        add_functions(unit->functions, &unit->entry, 0);
        sort_extents(unit->functions);
    }
    return unit->functions ? find_extent(unit->functions, address) : NULL;
}

/* ---- Files ---- */

struct debug_info {
    Dwarf *dwarf;
    struct extents units;
};

struct debug_info *debug_info_open(const char *path) {
    int descriptor = is_loaded ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return NULL;
    private_libraries_ready_thread();
    Dwarf *dwarf = dw.begin(descriptor, DWARF_C_READ);
    if (dwarf)
        (void)dw.getalt(dwarf); /* the file that dwz shares, which it would otherwise open later */
    (void)close(descriptor);    /* libdw has mapped it */
    struct debug_info *info = dwarf ? calloc(1, sizeof *info) : NULL;
    if (!info)
        return NULL;
    info->dwarf = dwarf;
    Dwarf_Die entry;
    for (Dwarf_CU *unit = NULL; dw.get_units(dwarf, unit, &unit, NULL, NULL, &entry, NULL) == 0;)
        add_extents(&info->units, &entry);
    sort_extents(&info->units);
    return info;
}

/* ---- Instructions ---- */

static const char *text_of(Dwarf_Die *entry, unsigned name) {
    Dwarf_Attribute attribute;
    return dw.formstring(dw.attr_integrate(entry, name, &attribute));
}

/* -1 if it has none. */
static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    return dw.formudata(dw.attr_integrate(entry, name, &attribute), &number) == 0 ? number
                                                                                  : (Dwarf_Word)-1;
}

static struct source_line line_of_instruction(Dwarf_Die *unit, uint64_t address) {
    Dwarf_Line *row = dw.getsrc_die(unit, address);
    int line = 0;
    if (!row || dw.lineno(row, &line) != 0)
        return (struct source_line){0};
    return (struct source_line){dw.linesrc(row, NULL, NULL), (unsigned)line};
}

static struct source_line line_of_call(Dwarf_Die *unit, Dwarf_Die *inlined) {
    Dwarf_Files *files = NULL;
    if (dw.getsrcfiles(unit, &files, NULL) != 0)
        return (struct source_line){0};
    return (struct source_line){dw.filesrc(files, number_of(inlined, DW_AT_call_file), NULL, NULL),
                                (unsigned)number_of(inlined, DW_AT_call_line)};
}

static bool is_same_line(struct source_line line, struct source_line other) {
    return line.line == other.line && line.file && other.file && strcmp(line.file, other.file) == 0;
}

/* A compiler may split a C function, and inline one part into the other under an alias. In C++ the
 * same line may well be another instance of a template. */
static void add_function(struct source *source, Dwarf_Die *entry) {
    const char *symbol = text_of(entry, DW_AT_linkage_name);
    int line = 0;
    (void)dw.decl_line(entry, &line);
    struct source_function function = {symbol ? symbol : text_of(entry, DW_AT_name),
                                       {dw.decl_file(entry), (unsigned)line}};
    const struct source_function *outer =
        source->count ? &source->functions[source->count - 1] : NULL;
    if (!outer || !is_same_line(outer->definition, function.definition) ||
        (symbol && text_begins(symbol, "_Z")))
        source->functions[source->count++] = function;
}

/* Moves to the block or the inlined call within it that has the address. */
static bool go_inside(Dwarf_Die *scope, uint64_t address) {
    bool found = dw.child(scope, scope) == 0;
    while (found && dw.haspc(scope, address) <= 0)
        found = dw.siblingof(scope, scope) == 0;
    return found;
}

void debug_info_describe(struct debug_info *info, uint64_t address, struct source *source) {
    private_libraries_ready_thread();
    struct extent *unit = find_extent(&info->units, address);
    const struct extent *function = unit ? find_function_in(unit, address) : NULL;
    if (!function)
        return;
    source->folder = text_of(&unit->entry, DW_AT_comp_dir);
    Dwarf_Die scope = function->entry;
    add_function(source, &scope);
    while (go_inside(&scope, address)) {
        if (dw.tag(&scope) != DW_TAG_inlined_subroutine)
            continue;
        source->functions[source->count - 1].position = line_of_call(&unit->entry, &scope);
        if (source->count == COUNT_OF(source->functions))
            return;
        add_function(source, &scope);
    }
    source->functions[source->count - 1].position = line_of_instruction(&unit->entry, address);
}
