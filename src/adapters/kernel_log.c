/* TMR_KERNEL_LOG: a line for each kernel and innermost region, in first-seen order, with the
 * largest dynamic shared memory. */
#include "adapters/logs.h"
#include "support/arena.h"
#include "support/index.h"
#include "support/locks.h"
#include "support/utf8.h"

#define SETTING "TMR_KERNEL_LOG"

struct line {
    const char *kernel, *region;
    uint32_t dynamic_shared_bytes;
    struct line *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena arena;
static struct index lines;
static struct line *first, **end = &first;
static bool out_of_memory;

static uint32_t hash_of(const void *item) {
    const struct line *line = item;
    return hash_pointer(line->kernel) ^ hash_text(line->region);
}

static bool same_line(const void *item, const void *wanted) {
    const struct line *line = item;
    const struct line *key = wanted;
    return line->kernel == key->kernel && strcmp(line->region, key->region) == 0;
}

static struct line *line_for(const struct line *key) {
    struct line *line = index_find(&lines, hash_of(key), same_line, key);
    if (line || !(line = ARENA_NEW(&arena, struct line)))
        return line;
    *line = *key;
    *end = line;
    end = &line->next;
    return index_add(&lines, line, hash_of) ? line : NULL;
}

static void on_completion(void *context, const tmr_completion *completion) {
    const tmr_kernel *kernel = completion->kernel;
    if (!kernel)
        return;
    const tmr_node *region = completion->captured_in ? completion->captured_in : completion->node;
    HOLD_MUTEX(&lock);
    struct line *line =
        line_for(&(struct line){.kernel = kernel->mangled_name, .region = tmr_node_label(region)});
    out_of_memory |= !line;
    if (line && kernel->dynamic_shared_bytes > line->dynamic_shared_bytes)
        line->dynamic_shared_bytes = kernel->dynamic_shared_bytes;
}

static void write_log(void *context) {
    struct buffer text = {.failed = out_of_memory};
    for (const struct line *line = first; line; line = line->next) {
        utf8_add_printable(&text, line->kernel);
        buffer_add(&text, "\t");
        utf8_add_printable(&text, line->region);
        buffer_format(&text, "\t%u\n", line->dynamic_shared_bytes);
    }
    log_write(SETTING, &text);
}

static void configure(void) {
    (void)tmr_subscribe(&(tmr_subscriber){.size = sizeof(tmr_subscriber),
                                          .on_completion = on_completion,
                                          .on_finish = write_log},
                        NULL);
}

const struct log kernel_log = {
    {SETTING, TMR_SETTING_PATH, "none", "a file for the kernels that ran, by region"}, configure};
