#include "paths/call_tree.h"

#include "support/arena.h"
#include "support/buffer.h"
#include "support/index.h"
#include "support/locks.h"

/* What a node stands for. */
struct claim {
    tmr_node *node, *region;
    const struct claim *parent;      /* NULL just below the region */
    const struct named_frame *frame; /* the first that came to it */
    bool is_line;
    _Atomic uint32_t described_in; /* an epoch */
};

static struct arena arena;
static struct index claims;
static _Atomic uint32_t epoch = 1;

static uint32_t hash_of(const void *claim) {
    return hash_pointer(((const struct claim *)claim)->node);
}

static bool is_of_node(const void *claim, const void *node) {
    return ((const struct claim *)claim)->node == node;
}

static struct claim *claim_of(const tmr_node *node) {
    HOLD(LOCK_CALL_TREE);
    return index_find(&claims, hash_pointer(node), is_of_node, node);
}

/* Gives the claim that the node then has, which may be an earlier one. */
static struct claim *stake(tmr_node *parent, tmr_node *node, const struct named_frame *frame,
                           bool is_line) {
    struct claim *claim = index_find(&claims, hash_pointer(node), is_of_node, node);
    if (claim)
        return claim;
    const struct claim *above = claim_of(parent);
    HOLD(LOCK_CALL_TREE);
    claim = index_find(&claims, hash_pointer(node), is_of_node, node);
    if (claim || !(claim = ARENA_NEW(&arena, struct claim)))
        return claim;
    *claim = (struct claim){node, above ? above->region : parent, above, frame, is_line};
    return index_add(&claims, claim, hash_of) ? claim : NULL;
}

static void describe(struct claim *claim) {
    uint32_t now = epoch;
    if (claim->is_line || load_relaxed(&claim->described_in) == now)
        return;
    store_relaxed(&claim->described_in, now);
    const struct named_frame *frame = claim->frame;
    if (frame->function->file)
        tmr_node_annotate_text(claim->node, "file", frame->function->file);
    if (frame->function->line)
        tmr_node_annotate_number(claim->node, "line", frame->function->line);
    if (frame->library)
        tmr_node_annotate_text(claim->node, "library", frame->library);
    if (frame->is_inlined)
        tmr_node_annotate_number(claim->node, "inlined", 1);
}

/* ---- One step down ---- */

struct descent {
    tmr_node *node;
    tmr_node *overflow; /* once it has had to stop */
};

static struct claim *claim_child(struct descent *descent, const struct named_frame *frame,
                                 bool is_line, const char *label) {
    tmr_node *child = descent->overflow
                          ? NULL
                          : tmr_node_child(descent->node, is_line ? "line" : "function", label);
    if (child && strcmp(tmr_node_label(child), label) != 0)
        descent->overflow = child;
    return child && !descent->overflow ? stake(descent->node, child, frame, is_line) : NULL;
}

static void go_to_line(struct descent *descent, const struct named_frame *frame) {
    const struct claim *claim =
        frame && frame->line ? claim_child(descent, frame, true, frame->line) : NULL;
    if (claim)
        descent->node = claim->node;
}

static bool is_namesake(const struct function *function, const struct function *other) {
    return function->file && other->file &&
           (function->line != other->line ||
            strcmp(basename(function->file), basename(other->file)) != 0);
}

static void go_to_function(struct descent *descent, const struct named_frame *frame) {
    const struct function *function = frame->function;
    struct claim *claim = claim_child(descent, frame, false, function->name);
    if (claim && claim->frame->function != function &&
        is_namesake(function, claim->frame->function)) {
        struct buffer label = {0};
        buffer_format(&label, "%s [%s:%u]", function->name, basename(function->file),
                      function->line);
        claim = claim_child(descent, frame, false, buffer_text(&label));
        buffer_release(&label);
    }
    if (claim) {
        describe(claim);
        descent->node = claim->node;
    }
}

/* ---- Whole paths ---- */

tmr_node *call_tree_place(tmr_node *parent, const struct outline *outline, enum path_end end) {
    struct descent descent = {parent};
    const struct named_frame *caller = outline->opener;
    for (size_t i = 0; i < outline->count; caller = outline->frames[i++]) {
        if (caller && !caller->library && outline->frames[i]->library) /* out of Python */
            go_to_line(&descent, caller);
        go_to_function(&descent, outline->frames[i]);
    }
    if (end == ENDS_IN_LINE)
        go_to_line(&descent, caller);
    return end == ENDS_IN_SAMPLE && descent.overflow ? descent.overflow : descent.node;
}

static bool leads_to(const struct claim *claim, const struct claim *end) {
    while (end && end != claim)
        end = end->parent;
    return end != NULL;
}

static void repeat(struct descent *descent, const struct claim *claim, const struct claim *start) {
    if (!claim || leads_to(claim, start))
        return;
    repeat(descent, claim->parent, start);
    if (claim->is_line)
        go_to_line(descent, claim->frame);
    else
        go_to_function(descent, claim->frame);
}

tmr_node *call_tree_repeat(tmr_node *parent, const tmr_node *original) {
    struct descent descent = {parent};
    repeat(&descent, claim_of(original), claim_of(parent));
    return descent.node;
}

tmr_node *call_tree_region_of(tmr_node *node) {
    const struct claim *claim = load_relaxed(&claims.table) ? claim_of(node) : NULL;
    return claim ? claim->region : node;
}

void call_tree_forget(void) {
    epoch++;
}

HOT uint32_t call_tree_epoch(void) {
    return load_relaxed(&epoch);
}
