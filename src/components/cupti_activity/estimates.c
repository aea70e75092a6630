#include "components/cupti_activity/estimates.h"

#include "gpu/nodes.h"
#include "support/arena.h"
#include "support/index.h"
#include "support/locks.h"

#include <math.h>

/* Estimates of idle time that must shrink below this to fit the run are in doubt. */
#define LEAST_SOUND_FACTOR 0.8

struct site_key {
    tmr_node *region;
    const char *name; /* the kernel's or the call's, whose address tells it from others */
    uint64_t size_class;
};

struct site {
    struct site_key key;
    _Atomic uint64_t untimed, usual_time;
    _Atomic bool is_adopted, expects_record;
    struct account *kernel;  /* a kernel's node is known even if it is never timed */
    uint64_t timed, sampled; /* the second are those of the first that were timed by chance */
    struct site *next;
};

/* What one site has brought one node. */
struct account {
    struct account_key {
        struct site *site;
        tmr_node *node;
    } key;
    struct books {
        uint64_t timed_laps, added_laps;
        struct entry {
            double sum;
            uint64_t count;
            double added_sum; /* to the node, so far */
            uint64_t added_count;
        } entries[GPU_IDLE + 1];
    } books;
    struct account *next;
};

static struct site unscaled, pauses;
struct site *const SITE_UNSCALED = &unscaled;
struct site *const SITE_OF_PAUSES = &pauses;

/* Sites are found and counted without it. Nothing is freed, since launches point to their sites. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena arena;
static struct index sites, accounts;
static struct site *all_sites;
static struct account *all_accounts;

/* ---- Finding ---- */

static uint32_t hash_of_account(const void *item) {
    const struct account_key *key = item;
    return hash_pointer(key->site) ^ 3 * hash_pointer(key->node);
}

static bool is_account(const void *item, const void *key) {
    return memcmp(item, key, sizeof(struct account_key)) == 0;
}

/* Needs the lock. NULL if memory runs out. */
static struct account *account_of(struct site *site, tmr_node *node) {
    struct account_key key = {site, node};
    struct account *account = index_find(&accounts, hash_of_account(&key), is_account, &key);
    if (account || !(account = ARENA_NEW(&arena, struct account)))
        return account;
    *account = (struct account){key, .next = all_accounts};
    return index_add(&accounts, account, hash_of_account) ? all_accounts = account : NULL;
}

static uint32_t hash_of_site(const void *item) {
    const struct site_key *key = item;
    return hash_pointer(key->region) ^ 3 * hash_pointer(key->name) ^ (uint32_t)key->size_class;
}

static bool is_site(const void *item, const void *key) {
    return memcmp(item, key, sizeof(struct site_key)) == 0;
}

static struct site *add_site(const struct site_key *key, const tmr_kernel *kernel) {
    tmr_node *node = kernel ? gpu_node_of_kernel(key->region, kernel) : NULL;
    HOLD_MUTEX(&lock);
    struct site *site = index_find(&sites, hash_of_site(key), is_site, key);
    if (site || !(site = ARENA_NEW(&arena, struct site)))
        return site;
    site->key = *key;
    site->kernel = node ? account_of(site, node) : NULL;
    site->next = all_sites;
    return index_add(&sites, site, hash_of_site) ? all_sites = site : NULL;
}

struct site *estimates_find_site(const tmr_gpu_call *call, tmr_node *region) {
    if (call->kind == TMR_GPU_GRAPH)
        return &unscaled;
    const tmr_kernel *kernel = call->kernel;
    uint64_t bytes = call->bytes ? *call->bytes : 0;
    struct site_key key = {region, kernel ? kernel->name : call->function,
                           bytes ? 64 - (uint64_t)__builtin_clzll(bytes) : 0};
    struct site *site = index_find(&sites, hash_of_site(&key), is_site, &key);
    return site ? site : add_site(&key, kernel);
}

/* ---- Counting ---- */

void estimates_count_untimed(struct site *site, bool is_adopted) {
    atomic_fetch_add_explicit(&site->untimed, 1, memory_order_relaxed);
    if (is_adopted)
        store_relaxed(&site->is_adopted, true);
}

/* A copy may rightly have no record. */
void estimates_expect_record(struct site *site) {
    if (site->kernel)
        store_relaxed(&site->expects_record, true);
}

bool estimates_await_first_time(const struct site *site) {
    return load_relaxed(&site->expects_record) && !estimates_usual_time(site);
}

void estimates_count_timed(struct site *site, bool is_sampled) {
    HOLD_MUTEX(&lock);
    site->timed++;
    site->sampled += is_sampled;
}

static struct account *account_of_work(struct site *site, tmr_node *node) {
    return site->kernel ? site->kernel : account_of(site, node);
}

void estimates_count_record(struct site *site, tmr_node *node) {
    HOLD_MUTEX(&lock);
    struct account *account = account_of_work(site, node);
    if (account)
        account->books.timed_laps++;
}

void estimates_add(struct site *site, tmr_node *node, enum work_metric metric, double amount) {
    HOLD_MUTEX(&lock);
    struct account *account =
        metric == GPU_IDLE ? account_of(site, node) : account_of_work(site, node);
    if (!account)
        return;
    struct entry *entry = &account->books.entries[metric];
    entry->sum += amount;
    entry->count++;
    if (metric == GPU_TIME && site != &unscaled)
        store_relaxed(&site->usual_time, (uint64_t)(entry->sum / (double)entry->count));
}

uint64_t estimates_usual_time(const struct site *site) {
    return load_relaxed(&site->usual_time);
}

/* ---- Estimating, with the lock held ---- */

static double untimed_for_each(const struct site *site, uint64_t launches) {
    return launches > 0 ? (double)site->untimed / (double)launches : 0;
}

static void add_laps(struct account *account) {
    struct books *books = &account->books;
    const struct site *site = account->key.site;
    uint64_t laps =
        account == site->kernel
            ? site->untimed
            : (uint64_t)llround((double)books->timed_laps * untimed_for_each(site, site->timed));
    if (laps <= books->added_laps)
        return;
    if (account->key.node)
        tmr_node_add_laps(account->key.node, laps - books->added_laps);
    if (account->key.node && site->is_adopted)
        tmr_node_flag(account->key.node, "adopted");
    books->added_laps = laps;
}

/* For the untimed launches. */
static double estimate(const struct account *account, enum work_metric metric) {
    const struct entry *entry = &account->books.entries[metric];
    const struct site *site = account->key.site;
    if (metric == GPU_IDLE)
        return entry->sum * (site == &pauses ? 1 : untimed_for_each(site, site->sampled));
    return entry->count > 0 ? entry->sum / (double)entry->count * (double)account->books.added_laps
                            : 0;
}

/* Estimates may claim more time than has passed: by chance, or because timing slows the launches in
 * a window. Gives the factor that shrinks a metric's estimates to what is left of the limit, and
 * adds the metric's time to `*taken`. */
static double fit(enum work_metric metric, double limit, double *taken) {
    double estimated = 0;
    for (const struct account *account = all_accounts; account; account = account->next) {
        *taken += account->key.site == &pauses ? 0 : account->books.entries[metric].sum;
        estimated += estimate(account, metric);
    }
    double factor = estimated > 0 ? fmin(1, fmax(limit - *taken, 0) / estimated) : 1;
    *taken += factor * estimated;
    return factor;
}

/* Sums above a node are estimates too. */
static void flag_path(tmr_node *node) {
    for (; node; node = tmr_node_parent(node))
        tmr_node_flag(node, "estimated");
}

/* An estimate changes as the run goes on, so the difference from the last one is recorded. */
static void record_account(struct account *account, const double *factors) {
    bool has_changed = account->books.added_laps > 0;
    for (enum work_metric metric = 0; metric <= GPU_IDLE; metric++) {
        struct entry *entry = &account->books.entries[metric];
        double sum = round(factors[metric] * estimate(account, metric));
        uint64_t count =
            metric == GPU_IDLE ? sum > 0 || entry->added_count > 0 : account->books.added_laps;
        if (entry->count == 0 || (sum == entry->added_sum && count == entry->added_count))
            continue;
        tmr_node_record_total(account->key.node, work_metrics[metric], sum - entry->added_sum,
                              count - entry->added_count);
        entry->added_sum = sum;
        entry->added_count = count;
        has_changed = true;
    }
    if (has_changed)
        flag_path(account->key.node);
}

/* A mark of missing time cannot be taken back, so it waits until no window can come any more. */
static void mark_never_timed(const struct site *site, bool is_end) {
    tmr_node *node = site->kernel ? site->kernel->key.node : site->key.region;
    flag_path(node);
    if (!is_end)
        return;
    tmr_node_flag(node, "untimed");
    tmr_node_record_gap(node, work_metrics[GPU_TIME]);
    tmr_node_record_gap(node, work_metrics[GPU_BUSY]);
    if (!site->kernel)
        tmr_node_record_gap(node, work_metrics[GPU_BYTES]);
}

uint64_t estimates_record(struct device_time limits, bool is_end) {
    HOLD_MUTEX(&lock);
    for (struct account *account = all_accounts; account; account = account->next)
        add_laps(account);
    double taken = 0;
    double factors[] = {[GPU_TIME] = 1, [GPU_BYTES] = 1, [GPU_BUSY] = 1, [GPU_IDLE] = 1};
    factors[GPU_BUSY] = fit(GPU_BUSY, limits.until_now, &taken);
    factors[GPU_IDLE] = fit(GPU_IDLE, limits.until_last_work, &taken);
    bool is_unsound = is_end && factors[GPU_IDLE] < LEAST_SOUND_FACTOR;
    for (struct account *account = all_accounts; account; account = account->next) {
        if (account->key.node)
            record_account(account, factors);
        if (account->key.node && is_unsound && estimate(account, GPU_IDLE) > 0)
            tmr_node_flag(account->key.node, IDLE_IN_DOUBT);
    }

    uint64_t untimed = 0;
    for (const struct site *site = all_sites; site; site = site->next) {
        uint64_t launches = site->key.region ? site->untimed : 0;
        if (launches > 0 && site->timed == 0)
            mark_never_timed(site, is_end);
        untimed += launches;
    }
    return untimed;
}

void estimates_reset(void) {
    HOLD_MUTEX(&lock);
    for (struct account *account = all_accounts; account; account = account->next)
        account->books = (struct books){0};
    for (struct site *site = all_sites; site; site = site->next) {
        site->untimed = site->timed = site->sampled = 0;
        site->is_adopted = site->expects_record = false;
    }
}
