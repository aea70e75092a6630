#include "components/cupti_pc_sampling/places.h"

#include "gpu/modules.h"
#include "support/index.h"

#include <stdlib.h>

enum {
    MOST_PLACES = 1 << 18,
    HOTTEST_INSTRUCTIONS = 5,
    MOST_SHOWN_INSTRUCTIONS = 20 /* as the hottest change from one snapshot to the next */
};

static struct arena arena;
static struct index functions_by_name, places_by_key;
static struct sampled_function *functions;

/* ---- Functions ---- */

static uint32_t hash_of_function(const void *function) {
    return hash_pointer(((const struct sampled_function *)function)->name);
}

static bool has_name(const void *function, const void *name) {
    return ((const struct sampled_function *)function)->name == name;
}

static void add_kernel(struct sampled_function *function, const struct kernel_name *kernel) {
    struct kernel_list **link = &function->kernels;
    while (*link && (*link)->kernel != kernel)
        link = &(*link)->next;
    if (!*link && (*link = ARENA_NEW(&arena, struct kernel_list)))
        (*link)->kernel = kernel;
}

static void add_marked_kernels(struct sampled_function *function, const struct image *image,
                               const bool *marks) {
    for (size_t i = 0; i < image->symbol_count; i++)
        if (image->symbols[i].kind == SYMBOL_KERNEL && (!marks || marks[i]))
            add_kernel(function, kernel_name_of(image->symbols[i].name));
}

/* One that no kernel is known to call is called through a pointer, which any of them may do. */
static void add_callers(struct sampled_function *function, const struct image *image) {
    bool *marks = image_mark_callers(image, (const char *[]){function->name->mangled, NULL});
    add_marked_kernels(function, image, marks);
    if (!function->kernels)
        add_marked_kernels(function, image, NULL);
    free(marks);
}

static struct sampled_function *function_of(const struct instruction_samples *samples) {
    const struct kernel_name *name = samples->function;
    struct sampled_function *function =
        index_find(&functions_by_name, hash_pointer(name), has_name, name);
    if (function || !(function = ARENA_NEW(&arena, struct sampled_function)))
        return function;
    *function = (struct sampled_function){functions, name, .is_kernel = samples->is_of_kernel,
                                          .places = &function->elsewhere};
    if (!index_add(&functions_by_name, function, hash_of_function))
        return NULL;
    if (function->is_kernel)
        add_kernel(function, name);
    return functions = function;
}

/* ---- Places ---- */

static uint32_t hash_of_place(const void *item) {
    const struct place *place = item;
    return hash_pointer(place->function) ^ (uint32_t)hash_mix(place->number);
}

static bool is_same_place(const void *item, const void *wanted) {
    const struct place *place = item;
    const struct place *key = wanted;
    return place->function == key->function && place->number == key->number &&
           (place->file && key->file ? strcmp(place->file, key->file) == 0
                                     : place->file == key->file);
}

/* Its last part, unless another file of the function has that too. */
static const char *name_to_show(const struct sampled_function *function, const char *file) {
    const char *shown = basename(file);
    for (const struct place *place = function->places; place; place = place->next) {
        if (place->file && strcmp(place->file, file) == 0)
            return place->shown_file;
        if (place->file && strcmp(place->shown_file, shown) == 0)
            shown = file;
    }
    return shown;
}

static struct place *add_place(const struct place *key) {
    struct place *place =
        places_by_key.count < MOST_PLACES ? ARENA_NEW(&arena, struct place) : NULL;
    if (!place)
        return NULL;
    *place = *key;
    if ((key->file && !(place->file = arena_copy_text(&arena, key->file))) ||
        !index_add(&places_by_key, place, hash_of_place))
        return NULL;
    place->is_shown = key->file != NULL;
    place->shown_file = key->file ? name_to_show(key->function, place->file) : NULL;
    place->next = key->function->places;
    return key->function->places = place;
}

/* NULL if it is to have none. */
static struct place *place_of(const struct instruction_samples *samples,
                              struct sampled_function *function) {
    const struct module *module = samples->module;
    const struct line_row *row = module ? module_line_at(module, samples->offset_in_image) : NULL;
    struct place key = {NULL, function, row ? row->file : NULL, row ? row->line : samples->offset};
    struct place *place = index_find(&places_by_key, hash_of_place(&key), is_same_place, &key);
    if (place)
        return place;
    if (!function->is_kernel && module) /* each module has its own callers */
        add_callers(function, &module->image);
    return add_place(&key);
}

bool places_add(const struct instruction_samples *samples) {
    struct sampled_function *function = function_of(samples);
    if (!function)
        return false;
    struct place *place = place_of(samples, function);
    if (!place)
        place = &function->elsewhere;
    for (const struct stall_count *each = samples->counts; each < samples->counts + samples->count;
         each++) {
        place->unrecorded[each->reason] += each->samples;
        place->total += each->samples;
        function->unrecorded += each->samples;
        function->total += each->samples;
    }
    return true;
}

struct sampled_function *places_functions(void) {
    return functions;
}

/* ---- Instructions that are shown ---- */

static bool is_instruction(const struct sampled_function *function, const struct place *place) {
    return !place->file && place != &function->elsewhere;
}

void places_show_hottest(struct sampled_function *function) {
    struct place *hottest[HOTTEST_INSTRUCTIONS] = {0};
    size_t shown = 0;
    for (struct place *place = function->places; place; place = place->next) {
        if (!is_instruction(function, place))
            continue;
        shown += place->is_shown;
        struct place *displaced = place;
        for (size_t i = 0; i < HOTTEST_INSTRUCTIONS && displaced; i++) {
            struct place *holder = hottest[i];
            if (!holder || displaced->total > holder->total) {
                hottest[i] = displaced;
                displaced = holder;
            }
        }
    }
    for (size_t i = 0; i < HOTTEST_INSTRUCTIONS && hottest[i] && shown < MOST_SHOWN_INSTRUCTIONS;
         i++) {
        shown += !hottest[i]->is_shown;
        hottest[i]->is_shown = true;
    }
}

void places_forget(void) {
    index_release(&functions_by_name);
    index_release(&places_by_key);
    arena_release(&arena);
    functions = NULL;
}
