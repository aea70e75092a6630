#include "symbols/names.h"

#include "support/arena.h"
#include "support/guard.h"
#include "support/index.h"
#include "support/locks.h"
#include "symbols/debug_info.h"
#include "symbols/demangle.h"
#include "symbols/native_source.h"
#include "symbols/python_lines.h"
#include "symbols/spelling.h"

/* Added to under LOCK_FUNCTIONS. */
static struct arena arena;
static struct index texts, functions, sites;

void names_init(void) {
    loaded_files_init();
    demangle_init();
    debug_info_init();
}

/* ---- One copy of each ---- */

static uint32_t hash_of_text(const void *text) {
    return hash_text(text);
}

static bool is_text(const void *text, const void *wanted) {
    return strcmp(text, wanted) == 0;
}

/* NULL for an empty one. Releases the buffer. */
static const char *keep_text(struct buffer *buffer) {
    HOLD(LOCK_FUNCTIONS);
    const char *given = buffer_text(buffer);
    char *text = index_find(&texts, hash_text(given), is_text, given);
    if (!text && *given && (text = arena_copy_text(&arena, given)) &&
        !index_add(&texts, text, hash_of_text))
        text = NULL;
    buffer_release(buffer);
    return text;
}

static uint32_t hash_of_function(const void *item) {
    const struct function *function = item;
    return hash_pointer(function->name) ^ (hash_pointer(function->file) + function->line);
}

static bool is_function(const void *item, const void *wanted) {
    const struct function *known = item;
    const struct function *function = wanted;
    return known->name == function->name && known->file == function->file &&
           known->line == function->line;
}

static const struct function *keep_function(struct function given) {
    HOLD(LOCK_FUNCTIONS);
    struct function *function =
        index_find(&functions, hash_of_function(&given), is_function, &given);
    if (function || !given.name || !(function = ARENA_NEW(&arena, struct function)))
        return function;
    *function = given;
    return index_add(&functions, function, hash_of_function) ? function : NULL;
}

static uint32_t hash_of_site(const void *item) {
    const struct call_site *site = item;
    return (uint32_t)hash_mix(hash_mix((uintptr_t)site->code) ^ site->offset);
}

static bool is_site(const void *item, const void *wanted) {
    const struct call_site *known = item;
    const struct call_site *site = wanted;
    return known->code == site->code && known->offset == site->offset;
}

static const struct site_name *keep_site(struct call_site site, const struct named_frame *frames,
                                         size_t count) {
    HOLD(LOCK_FUNCTIONS);
    size_t bytes = count * sizeof *frames;
    struct site_name *name =
        arena_allocate(&arena, sizeof *name + bytes, _Alignof(struct site_name));
    if (!name)
        return NULL;
    *name = (struct site_name){site, count};
    memcpy(name->frames, frames, bytes);
    for (size_t i = 0; i < count; i++)
        if (!frames[i].function)
            return NULL;
    return index_add(&sites, name, hash_of_site) ? name : NULL;
}

PRINTF_LIKE(1, 2) static const char *keep_formatted(const char *format, ...) {
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    return keep_text(&text);
}

static const char *keep_line(const char *file, unsigned line) {
    return file && line ? keep_formatted("%s:%u", basename(file), line) : NULL;
}

/* ---- Native code ---- */

static const char *keep_path(const char *folder, const char *file) {
    if (!file)
        return NULL;
    return folder && *file != '/' ? keep_formatted("%s/%s", folder, file)
                                  : keep_formatted("%s", file);
}

static const struct function *keep_native(const struct source_function *found,
                                          const struct source *source) {
    if (!found->symbol || !*found->symbol)
        return keep_function((struct function){keep_formatted("(%s)", source->library)});
    struct buffer name = {0};
    spell_symbol(&name, found->symbol);
    return keep_function((struct function){keep_text(&name),
                                           keep_path(source->folder, found->definition.file),
                                           found->definition.line});
}

static const struct site_name *name_native(struct call_site site) {
    HOLD(LOCK_CODE_FILES);
    struct source source = {"generated code", .count = 1};
    if (site.code)
        native_source_find(code_as_file(site.code), site.offset, &source);
    const char *library = keep_formatted("%s", source.library);
    struct named_frame frames[COUNT_OF(source.functions)];
    for (size_t i = 0; i < source.count; i++) {
        const struct source_function *found = &source.functions[i];
        frames[i] = (struct named_frame){keep_native(found, &source),
                                         keep_line(found->position.file, found->position.line),
                                         library ? library : "", i > 0};
    }
    return keep_site(site, frames, source.count);
}

/* ---- Python ---- */

/* A package is known by its folder. */
static const char *module_file(const char *path) {
    const char *file = basename(path);
    if (strcmp(file, "__init__.py") != 0 || file == path)
        return file;
    const char *slash = memrchr(path, '/', (size_t)(file - 1 - path));
    return slash ? slash + 1 : path;
}

static const struct site_name *name_python(struct call_site site) {
    const struct python_code *code = code_as_python(site.code);
    struct buffer text = {0};
    spell_python_text(&text, code->file);
    const char *file = keep_text(&text);
    spell_python_text(&text, code->name);
    if (text.length == 0)
        buffer_add(&text, "(unnamed)");
    if (file && *buffer_text(&text) == '<') /* "<module>" and the like say nothing by themselves */
        buffer_format(&text, " %s", module_file(file));
    struct named_frame frame = {
        keep_function((struct function){keep_text(&text), file, code->first_line}),
        keep_line(file, python_line_at(code, site.offset))};
    return keep_site(site, &frame, 1);
}

const struct site_name *name_site(struct call_site site) {
    const struct site_name *name = index_find(&sites, hash_of_site(&site), is_site, &site);
    if (name)
        return name;
    GUARD_THREAD();
    return code_as_python(site.code) ? name_python(site) : name_native(site);
}
