#include "symbols/native_source.h"

#include "support/index.h"
#include "support/private_table.h"
#include "symbols/debug_info.h"
#include "symbols/symbol_table.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* One for each file, however often it is loaded. */
struct code_file {
    const struct loaded_file *first_loaded;
    struct elf_file elf, companion;
    struct symbol_table symbols;
    struct debug_info *debug_info;
};

static struct index files;
static _Atomic(const char *) why_no_lines;

static bool open_as_loaded(struct code_file *file, const char *path) {
    struct bytes *content = &file->elf.content;
    if (path && elf_file_open(&file->elf, path) &&
        (content->size < FINGERPRINT_BYTES ||
         hash_bytes(content->start, FINGERPRINT_BYTES) != file->first_loaded->fingerprint))
        elf_file_close(&file->elf);
    return file->elf.path != NULL;
}

/* For a relative path after a chdir(), and for a program that was started through the loader. */
static bool open_as_mapped(struct code_file *file) {
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return false;
    char line[PATH_MAX + 128];
    bool found = false;
    while (!found && fgets(line, sizeof line, maps))
        found = strtoull(line, NULL, 16) == file->first_loaded->range.from;
    (void)fclose(maps);
    if (!found)
        return false;
    line[strcspn(line, "\n")] = '\0';
    return open_as_loaded(file, strchr(line, '/'));
}

static bool has_debug_info(const struct elf_file *elf) {
    return elf_file_section(elf, ".debug_info") || elf_file_section(elf, ".zdebug_info");
}

static void read_file(void *given) {
    struct code_file *file = given;
    const char *path = file->first_loaded->path;
    if (!open_as_loaded(file, *path ? path : "/proc/thread-self/exe") && !open_as_mapped(file))
        return;
    bool is_split =
        !has_debug_info(&file->elf) && elf_file_open_companion(&file->elf, &file->companion);
    const struct elf_file *detailed = is_split ? &file->companion : &file->elf;
    if (!symbol_table_read(&file->symbols, detailed, ".symtab"))
        (void)symbol_table_read(&file->symbols, &file->elf, ".dynsym");
    if (has_debug_info(detailed)) {
        file->debug_info = debug_info_open(detailed->path);
        why_no_lines = debug_info_why_not();
    }
}

static uint32_t hash_of(const void *file) {
    return ((const struct code_file *)file)->first_loaded->fingerprint;
}

static bool is_file_of(const void *file, const void *wanted) {
    const struct loaded_file *known = ((const struct code_file *)file)->first_loaded;
    const struct loaded_file *loaded = wanted;
    return known->fingerprint == loaded->fingerprint && strcmp(known->path, loaded->path) == 0;
}

static struct code_file *file_of(const struct loaded_file *loaded) {
    struct code_file *file = index_find(&files, loaded->fingerprint, is_file_of, loaded);
    if (file || !(file = calloc(1, sizeof *file)))
        return file;
    file->first_loaded = loaded;
    if (!index_add(&files, file, hash_of)) {
        free(file);
        return NULL;
    }
    private_table_call(read_file, file);
    return file;
}

void native_source_find(const struct loaded_file *loaded, uintptr_t offset, struct source *source) {
    const struct code_file *file = file_of(loaded);
    const char *program = file && file->elf.path ? file->elf.path : program_invocation_short_name;
    *source = (struct source){basename(*loaded->path ? loaded->path : program)};
    if (file && elf_file_is_intact(&file->elf) && elf_file_is_intact(&file->companion)) {
        if (file->debug_info)
            debug_info_describe(file->debug_info, offset, source);
        const char *symbol = symbol_table_find(&file->symbols, offset);
        if (symbol) /* which is mangled even for a static function, and names OpenMP's */
            source->functions[0].symbol = symbol;
    }
    source->count += source->count == 0;
}

const char *native_source_why_no_lines(void) {
    return why_no_lines;
}
