#include "formats/report/selection.h"

#include "profile/stalls.h"
#include "profile/view.h"
#include "storage/name.h"
#include "support/words.h"

#include <math.h>
#include <stdlib.h>

/* Sizes end at 1. */
#define PRIORITY_OF_FINDING 2.0
#define PRIORITY_OF_KERNEL 4.0

/* Below this a node gets no row, unless there would be very few. */
#define LEAST_SIZE 0.002
#define SIZE_OF_SWEEP 0.1

enum {
    FEW_ROWS = 12,
    FASTEST_TRIALS = 5,
    LARGEST_KERNELS = 3
};

/* ---- Sizes ---- */

enum measure {
    GPU_TIME,
    GPU_SAMPLES,
    GPU_IDLE,
    GPU_WAIT,
    SAMPLED_TIME,
    BLOCKED_TIME,
    OTHER_METRIC,
    MEASURES
};

struct scales {
    const char *metrics[MEASURES];
    double totals[MEASURES];
    double work, laps;
};

/* Each kind of time is held against its own total, or a long start would hide the GPU's work. */
static struct scales find_scales(const struct entries *entries) {
    const tmr_profile_node *root = entries->first->node;
    struct scales scales = {{"gpu_time", GPU_SAMPLES_METRIC, "gpu_idle", "gpu_wait", "sampled_time",
                             "blocked_time", ""},
                            .work = entries->first->work};
    double *totals = scales.totals;
    for (enum measure each = GPU_TIME; each < OTHER_METRIC; each++)
        totals[each] = total_of(root, scales.metrics[each]);
    totals[GPU_IDLE] += totals[GPU_TIME];
    totals[GPU_WAIT] = fmax(totals[GPU_WAIT], totals[GPU_IDLE]);
    totals[BLOCKED_TIME] = totals[SAMPLED_TIME] = fmax(totals[SAMPLED_TIME], scales.work);
    if (totals[GPU_TIME] > 0) /* the waits that matter then have idle time too */
        totals[BLOCKED_TIME] *= 10;
    for (const struct entry *entry = entries->first + 1; entry < entries->end; entry++) {
        scales.laps += (double)entry->node->laps;
        const struct value *value = entry->node->values;
        if (scales.work + totals[GPU_TIME] <= 0 && !*scales.metrics[OTHER_METRIC] &&
            value_has(value, TMR_STAT_SUM))
            totals[OTHER_METRIC] =
                total_of(root, scales.metrics[OTHER_METRIC] = value->metric->name);
    }
    return scales;
}

static double share_of(const struct scales *scales, const tmr_profile_node *node,
                       enum measure measure) {
    double total = scales->totals[measure];
    return total > 0 ? fmin(1, node_sum(node, scales->metrics[measure]) / total) : 0;
}

/* How it spends its CPU time is rarely the reader's to change: an import, or the code of CUDA, MPI
 * or PyTorch's engine. */
static bool is_opaque(const tmr_profile_node *node) {
    return node_is_cuda_call(node) || text_begins(node->label, "MPI_") ||
           text_begins(node->label, "PMPI_") || strcmp(node->label, "_engine_run_backward") == 0 ||
           node_is_import(node);
}

static double weight_of(const tmr_profile_node *node, enum measure measure) {
    if (measure != SAMPLED_TIME && measure != BLOCKED_TIME && measure != GPU_IDLE)
        return 1;
    for (; node->parent->parent; node = node->parent) {
        if (node_is_cuda_call(node->parent)) /* its insides have no names that say anything */
            return 0;
        if (is_opaque(node->parent))
            return 0.05;
        /* Python's further threads mostly wait for work. */
        if (measure == BLOCKED_TIME && strcmp(node->label, "Thread._bootstrap") == 0)
            return 0.01;
    }
    return 1;
}

static double size_by(const struct scales *scales, const tmr_profile_node *node,
                      enum measure measure) {
    double share = share_of(scales, node, measure);
    return share > LEAST_SIZE / 100 ? share * weight_of(node, measure) : 0;
}

/* The own size is what the node has beyond its largest child. */
static void set_sizes(const struct scales *scales, struct entry *entry) {
    const tmr_profile_node *node = entry->node;
    const struct value *wall = value_named(node, "wall_clock");
    if (scales->work > 0 && wall) {
        entry->size = fmin(1, fmax(entry->work, value_at(wall, TMR_STAT_SUM)) / scales->work);
        entry->own_size = value_at(wall, TMR_STAT_SELF) / scales->work;
    }
    for (enum measure each = GPU_TIME; each < MEASURES; each++) {
        double size = size_by(scales, node, each);
        double of_child = 0;
        for (const tmr_profile_node *child = size > 0 ? node->first_child : NULL; child;
             child = child->next_sibling)
            of_child = fmax(of_child, share_of(scales, child, each));
        entry->size = fmax(entry->size, size);
        if (size > 0 && !is_opaque(node))
            entry->own_size =
                fmax(entry->own_size, size * (1 - of_child / share_of(scales, node, each)));
    }
    entry->size = fmax(entry->size, 1e-9 * (1 + (double)node->laps / (1 + scales->laps)));
}

/* A sweep is there because it was asked for, and its fastest trials are what it has to say. */
static void resize_sweep(struct entry *sweep, const struct entry *all_end) {
    struct entry *end = sweep + 1;
    for (; end < all_end && end->parent >= sweep; end++)
        end->size = 0;
    sweep->size = fmax(sweep->size, SIZE_OF_SWEEP);
    for (size_t place = 1; place <= FASTEST_TRIALS; place++) {
        struct entry *fastest = NULL;
        for (struct entry *trial = sweep + 1; trial < end; trial++)
            if (trial->parent == sweep && trial->size == 0 &&
                (!fastest || node_weight(trial->node) > node_weight(fastest->node)))
                fastest = trial;
        if (fastest)
            fastest->size = SIZE_OF_SWEEP / (double)place;
    }
}

/* ---- What must be seen ---- */

struct kernel {
    struct entry *largest; /* of its nodes */
    double of_largest, time;
};

static uint32_t hash_of_kernel(const void *kernel) {
    return hash_text(((const struct kernel *)kernel)->largest->node->label);
}

static bool has_name(const void *kernel, const void *name) {
    return strcmp(((const struct kernel *)kernel)->largest->node->label, name) == 0;
}

static bool count_kernel(struct index *kernels, struct arena *arena, struct entry *entry) {
    const char *name = entry->node->label;
    double time = node_sum(entry->node, "gpu_time");
    struct kernel *kernel = index_find(kernels, hash_text(name), has_name, name);
    if (!kernel && (kernel = ARENA_NEW(arena, struct kernel))) {
        kernel->largest = entry;
        if (!index_add(kernels, kernel, hash_of_kernel))
            return false;
    }
    if (kernel && time > kernel->of_largest)
        *kernel = (struct kernel){entry, time, kernel->time};
    if (kernel)
        kernel->time += time;
    return kernel != NULL;
}

/* A kernel may be launched in many places, and be small in each. */
static bool favour_largest_kernels(struct entries *entries) {
    struct index kernels = {NULL};
    struct arena arena = {0};
    bool counted = true;
    for (struct entry *entry = entries->first; counted && entry < entries->end; entry++)
        if (!entry->is_hidden && node_is_kind(entry->node, "kernel"))
            counted = count_kernel(&kernels, &arena, entry);
    for (size_t i = 0; i < LARGEST_KERNELS; i++) {
        struct kernel *largest = &(struct kernel){0};
        size_t cursor = 0;
        for (struct kernel *kernel; (kernel = index_next(&kernels, &cursor));)
            largest = kernel->time > largest->time ? kernel : largest;
        if (largest->largest)
            largest->largest->priority += PRIORITY_OF_KERNEL;
        largest->time = 0;
    }
    index_release(&kernels);
    arena_release(&arena);
    return counted;
}

static void favour_findings(struct entry *entry, const struct findings *findings) {
    for (size_t i = 0; i < findings->count; i++)
        if (findings->list[i].place == entry->node)
            entry->own_size = entry->priority = PRIORITY_OF_FINDING + entry->size;
}

bool selection_weigh(struct entries *entries, const struct findings *findings, bool is_ranked) {
    struct scales scales = find_scales(entries);
    for (struct entry *entry = entries->end - 1; entry->parent; entry--) {
        set_sizes(&scales, entry);
        if (node_is_kind(entry->node, "sweep"))
            resize_sweep(entry, entries->end);
    }
    for (struct entry *entry = entries->first + 1; entry < entries->end; entry++) {
        double place = (double)(entry - entries->first);
        entry->priority = is_ranked ? 1 / place : entry->size * (1 - 1e-9 * place); /* no ties */
        favour_findings(entry, findings);
    }
    bool weighed = favour_largest_kernels(entries);
    for (struct entry *entry = entries->end - 1; entry->parent; entry--)
        if (!entry->is_hidden)
            entry->parent->priority = fmax(entry->parent->priority, entry->priority);
    return weighed;
}

/* ---- Keeping ---- */

struct cutoff {
    double priority;
    bool links_any_region; /* and not just one that has a single child */
};

/* Work on the GPU has a row to itself, since its name needs the room. */
static bool can_be_link(const struct entry *entry, const struct entry *kept_child,
                        struct cutoff cutoff) {
    const tmr_profile_node *node = entry->node;
    if (entry->kept_children != 1 || !entry->parent || !entry->parent->parent ||
        entry->own_size >= fmin(cutoff.priority, PRIORITY_OF_FINDING))
        return false;
    if (node_is_of_call_path(node))
        return node_is_of_call_path(kept_child->node);
    return node_is_kind(node, KIND_REGION) && node_is_kind(kept_child->node, KIND_REGION) &&
           (cutoff.links_any_region ||
            (entry->children == 1 && node->laps == kept_child->node->laps));
}

/* Gives the number of rows. */
static size_t keep(struct entries *entries, struct cutoff cutoff) {
    entries->first->is_kept = true;
    entries->first->kept_children = entries->first->left_out = 0;
    for (struct entry *entry = entries->first + 1; entry < entries->end; entry++) {
        entry->is_kept = !entry->is_hidden && entry->priority >= cutoff.priority;
        entry->is_link = false;
        entry->kept_children = entry->left_out = 0;
        entry->parent->kept_children += entry->is_kept;
    }
    for (struct entry *entry = entries->first + 1; entry < entries->end; entry++)
        if (entry->is_kept && cutoff.priority > 0)
            entry->parent->is_link = can_be_link(entry->parent, entry, cutoff);
    for (struct entry *entry = entries->first + 1; entry < entries->end; entry++) {
        entry->row_above = entry->parent->is_link ? entry->parent->row_above : entry->parent;
        entry->row_above->left_out +=
            !entry->is_kept && !entry->is_hidden && entry->parent->is_kept;
    }
    size_t rows = 0;
    for (const struct entry *entry = entries->first; entry < entries->end; entry++)
        if (entry->is_kept && !entry->is_link)
            rows += (size_t)(entry->parent != NULL) + selection_has_others(entry);
    return rows;
}

void selection_keep_all(struct entries *entries) {
    (void)keep(entries, (struct cutoff){0});
}

/* The lowest from `lowest` on that gives no more rows, by bisection. */
static struct cutoff find_cutoff(struct entries *entries, struct cutoff lowest, size_t most_rows) {
    if (keep(entries, lowest) <= most_rows)
        return lowest;
    struct cutoff fits = {2 * (PRIORITY_OF_KERNEL + PRIORITY_OF_FINDING), lowest.links_any_region};
    while (fits.priority > lowest.priority * (1 + 1e-10)) {
        struct cutoff middle = {sqrt(fits.priority * lowest.priority), lowest.links_any_region};
        *(keep(entries, middle) <= most_rows ? &fits : &lowest) = middle;
    }
    return fits;
}

size_t selection_keep_largest(struct entries *entries, size_t most_rows) {
    struct cutoff cutoff = find_cutoff(entries, (struct cutoff){LEAST_SIZE}, most_rows);
    if (cutoff.priority > 0.1)
        cutoff = find_cutoff(entries, (struct cutoff){LEAST_SIZE, true}, most_rows);
    size_t few = most_rows < FEW_ROWS ? most_rows : FEW_ROWS;
    if (keep(entries, cutoff) < few)
        cutoff = find_cutoff(entries, (struct cutoff){1e-10, cutoff.links_any_region}, few);
    return keep(entries, cutoff);
}
