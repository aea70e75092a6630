#include "components/cupti_pc_sampling/shares.h"

#include "support/arena.h"
#include "support/index.h"

#include <math.h>

/* An amount that two things have together. */
struct pair {
    const void *first;
    void *second;
    double amount;
    struct pair *next;
};

static struct arena arena;
static struct index runs;       /* a kernel, one of its nodes, and their nanoseconds */
static struct index first_runs; /* a kernel alone, at the head of the list of its runs */
static struct index payments;   /* a function, a run, and the samples that the run has had of it */

static uint32_t hash_of(const void *item) {
    const struct pair *pair = item;
    return hash_pointer(pair->first) ^ 3 * hash_pointer(pair->second);
}

static bool is_same_pair(const void *item, const void *wanted) {
    const struct pair *pair = item;
    const struct pair *key = wanted;
    return pair->first == key->first && pair->second == key->second;
}

/* NULL if memory runs out. */
static struct pair *pair_in(struct index *index, const void *first, void *second) {
    struct pair key = {first, second};
    struct pair *pair = index_find(index, hash_of(&key), is_same_pair, &key);
    if (pair || !(pair = ARENA_NEW(&arena, struct pair)))
        return pair;
    *pair = key;
    return index_add(index, pair, hash_of) ? pair : NULL;
}

bool shares_add_time(const struct kernel_name *kernel, tmr_node *node, uint64_t nanoseconds) {
    struct pair *head = pair_in(&first_runs, kernel, NULL);
    struct pair *run = head ? pair_in(&runs, kernel, node) : NULL;
    if (!run)
        return false;
    if (run->amount == 0) {
        run->next = head->next;
        head->next = run;
    }
    run->amount += fmax(1, (double)nanoseconds);
    return true;
}

/* ---- Dividing ---- */

static struct pair *first_run_of(const struct kernel_name *kernel) {
    const struct pair *head = pair_in(&first_runs, kernel, NULL);
    return head ? head->next : NULL;
}

#define FOR_EACH_RUN(run, function)                                                                \
    for (const struct kernel_list *each = (function)->kernels; each; each = each->next)            \
        for (struct pair *run = first_run_of(each->kernel); run; (run) = (run)->next)

/* How far the run is behind its share of all the function's samples. */
static double owed_to(struct pair *run, const struct sampled_function *function, double all_time) {
    const struct pair *paid = pair_in(&payments, function, run);
    return paid ? fmax(0, (double)function->total * run->amount / all_time - paid->amount) : 0;
}

bool shares_divide(struct sampled_function *function, share_taker *take) {
    size_t run_count = 0;
    double all_time = 0;
    double all_owed = 0;
    FOR_EACH_RUN(run, function) {
        run_count++;
        all_time += run->amount;
    }
    FOR_EACH_RUN(run, function) {
        all_owed += owed_to(run, function, all_time);
    }
    if (!(all_owed > 0))
        return false;
    FOR_EACH_RUN(run, function) {
        double share = owed_to(run, function, all_time) / all_owed;
        if (share > 0)
            pair_in(&payments, function, run)->amount += share * (double)function->unrecorded;
        if (run->second)
            take(function, run->second, share, run_count > 1);
    }
    return true;
}

void shares_visit_nodes(void (*visit)(tmr_node *kernel)) {
    size_t cursor = 0;
    for (const struct pair *run; (run = index_next(&runs, &cursor));)
        if (run->second)
            visit(run->second);
}

void shares_forget(void) {
    index_release(&runs);
    index_release(&first_runs);
    index_release(&payments);
    arena_release(&arena);
}
