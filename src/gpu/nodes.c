#include "gpu/nodes.h"

#include "gpu/paths.h"
#include "support/arena.h"
#include "support/index.h"
#include "support/locks.h"

#include <stdio.h>

enum {
    MOST_KNOWN_SHAPES = 1 << 14
};

/* All that decides a node. Records come by the million, so each is worked out once. */
struct node_key {
    tmr_node *region, *captured_in;
    const char *name; /* the record's, whose address tells it from others */
};

struct known_node {
    struct node_key key;
    tmr_node *node;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena arena;
static struct index known_nodes;
static THREAD_LOCAL bool record_is_expected;

/* Shapes that are in a node's attributes already. Adding one again is slow, but does no harm. */
struct known_shape {
    const tmr_node *node;
    const char *name; /* an overflow node takes kernels of many */
    struct gpu_shape shape;
};

static struct arena shapes_arena;
static struct index known_shapes;

/* ---- Graphs ---- */

/* Repeats, below the launching region, those regions of the capture that are not around it anyway.
 */
static tmr_node *below_capture(tmr_node *region, const tmr_node *captured_in) {
    if (!captured_in || path_is_around(captured_in, region))
        return region;
    tmr_node *parent = below_capture(region, tmr_node_parent(captured_in));
    return parent ? tmr_node_child(parent, "graph", tmr_node_label(captured_in)) : NULL;
}

/* ---- Attributes ---- */

static void add_numbers(tmr_node *node, const char *attribute, const uint32_t *numbers,
                        size_t count) {
    char text[48];
    int length = 0;
    for (size_t i = 0; i < count; i++)
        length +=
            snprintf(text + length, sizeof text - (size_t)length, "%s%u", i ? "x" : "", numbers[i]);
    tmr_node_annotate_text(node, attribute, text);
}

static void describe(tmr_node *node, const struct gpu_record *record) {
    const struct gpu_shape *shape = &record->shape;
    if (record->kernel) {
        tmr_node_annotate_text(node, "mangled_name", record->kernel->mangled);
        add_numbers(node, "grid", shape->grid, 3);
        add_numbers(node, "block", shape->block, 3);
        tmr_node_annotate_number(node, "registers", shape->registers);
        tmr_node_annotate_number(node, "static_shared", shape->static_shared);
        tmr_node_annotate_number(node, "dynamic_shared_max", shape->dynamic_shared);
    } else if (record->kind == CALL_COPY) {
        tmr_node_annotate_text(node, "direction", record->name + strlen(COPY_PREFIX));
    }
    if (shape->host_memory != NO_HOST_MEMORY)
        tmr_node_annotate_text(node, "host_memory",
                               shape->host_memory == PAGEABLE_MEMORY ? "pageable" : "pinned");
    add_numbers(node, "device", &shape->device, 1);
    add_numbers(node, "streams", &shape->stream, 1);
}

static void warn_of_hidden_work(tmr_node *node) {
    tmr_node_warn(node, "partial", "gpu_work_from_gpu",
                  "%.80s can launch kernels or graphs itself, which CUPTI does not trace; its "
                  "regions lack that work, and are flagged partial",
                  tmr_node_label(node));
}

/* ---- Nodes that are known ---- */

static uint32_t hash_of(const void *item) {
    const struct node_key *key = item;
    return hash_pointer(key->region) ^ 3 * hash_pointer(key->captured_in) ^
           5 * hash_pointer(key->name);
}

static bool has_key(const void *known, const void *key) {
    return memcmp(known, key, sizeof(struct node_key)) == 0;
}

static tmr_node *recall(const struct node_key *key) {
    HOLD_MUTEX(&lock);
    const struct known_node *known = index_find(&known_nodes, hash_of(key), has_key, key);
    return known ? known->node : NULL;
}

static void remember(const struct known_node *known) {
    HOLD_MUTEX(&lock);
    struct known_node *copy = ARENA_NEW(&arena, struct known_node);
    if (copy) {
        *copy = *known;
        (void)index_add(&known_nodes, copy, hash_of);
    }
}

static tmr_node *make_node(tmr_node *region, const struct gpu_record *record) {
    static const char *const kinds[] = {
        [CALL_KERNEL] = "kernel", [CALL_COPY] = "memcpy", [CALL_FILL] = "memset"};
    tmr_node *parent = below_capture(region, record->captured_in);
    return parent ? tmr_node_child(parent, kinds[record->kind], record->name) : NULL;
}

/* ---- Shapes that are known. One kernel often takes turns between several grids. ---- */

static uint32_t hash_of_shape(const void *shape) {
    return hash_bytes(shape, sizeof(struct known_shape));
}

static bool is_same_shape(const void *known, const void *shape) {
    return memcmp(known, shape, sizeof(struct known_shape)) == 0;
}

static void forget_shapes(void) {
    index_release(&known_shapes);
    arena_release(&shapes_arena);
}

/* False if it was known. */
static bool remember_shape(const struct known_shape *shape) {
    HOLD_MUTEX(&lock);
    if (index_find(&known_shapes, hash_of_shape(shape), is_same_shape, shape))
        return false;
    if (known_shapes.count == MOST_KNOWN_SHAPES)
        forget_shapes();
    struct known_shape *copy = ARENA_NEW(&shapes_arena, struct known_shape);
    if (copy) {
        *copy = *shape;
        (void)index_add(&known_shapes, copy, hash_of_shape);
    }
    return true;
}

/* ---- Laps ---- */

tmr_node *gpu_node_count_record(tmr_node *region, const struct gpu_record *record) {
    struct node_key key = {region, record->captured_in, record->name};
    tmr_node *node = recall(&key);
    if (!node && (node = make_node(region, record)))
        remember(&(struct known_node){key, node});
    if (!node) {
        tmr_node_flag(region, "partial");
        return NULL;
    }
    if (remember_shape(&(struct known_shape){node, record->name, record->shape})) {
        describe(node, record);
        if (record->kernel && record->kernel->launches_work)
            warn_of_hidden_work(node);
    }
    tmr_node_add_laps(node, 1);
    return node;
}

tmr_node *gpu_node_of_kernel(tmr_node *region, const tmr_kernel *kernel) {
    return region ? tmr_node_child(region, "kernel", kernel->name) : NULL;
}

void gpu_nodes_expect_record(bool is_expected) {
    record_is_expected = is_expected;
}

void gpu_node_count_call(tmr_node *node) {
    if (!record_is_expected)
        tmr_node_add_laps(node, 1);
}

void gpu_nodes_forget(void) {
    HOLD_MUTEX(&lock);
    index_release(&known_nodes);
    arena_release(&arena);
    forget_shapes();
}
