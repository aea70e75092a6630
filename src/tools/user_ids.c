#include "tools/user_ids.h"

#include "core/diagnostics.h"
#include "support/guard.h"

#include <pthread.h>
#include <stdlib.h>
#include <tmr/tool.h>

struct stack {
    size_t depth, capacity;
    uint64_t ids[];
};

static pthread_key_t key;
static _Atomic bool has_key;

static void make_key(void) {
    store_release(&has_key, pthread_key_create(&key, free) == 0);
}

static struct stack *own_stack(void) {
    return load_acquire(&has_key) ? pthread_getspecific(key) : NULL;
}

static struct stack *grown(struct stack *stack) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    GUARD_THREAD();
    (void)pthread_once(&once, make_key);
    size_t depth = stack ? stack->depth : 0;
    size_t capacity = 2 * depth + 8;
    struct stack *larger =
        has_key ? realloc(stack, sizeof *stack + capacity * sizeof(uint64_t)) : NULL;
    if (!larger)
        return NULL;
    larger->depth = depth;
    larger->capacity = capacity;
    if (pthread_setspecific(key, larger) == 0)
        return larger;
    free(larger); /* only a thread's first value can be refused */
    return NULL;
}

tmr_status tmr_user_id_push(uint64_t id) {
    struct stack *stack = own_stack();
    if ((!stack || stack->depth == stack->capacity) && !(stack = grown(stack)))
        return report_no_memory();
    stack->ids[stack->depth++] = id;
    return TMR_OK;
}

const uint64_t *user_id_top(void) {
    const struct stack *stack = own_stack();
    return stack && stack->depth > 0 ? &stack->ids[stack->depth - 1] : NULL;
}

tmr_status tmr_user_id_pop(uint64_t *id) {
    struct stack *stack = own_stack();
    if (!stack || stack->depth == 0) {
        warn("user_id_mismatch", "tmr_user_id_pop() was called with no id pushed");
        return TMR_MISMATCH;
    }
    stack->depth--;
    if (id)
        *id = stack->ids[stack->depth];
    return TMR_OK;
}
