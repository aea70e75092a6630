#include "measure/thread.h"

#include "measure/deductions.h"
#include "support/clock.h"
#include "support/guard.h"

#include <linux/membarrier.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* How long finalization waits for other threads to leave their hooks. */
#define HOOK_PATIENCE (2 * SECOND)

enum {
    FINISHED_THREADS_KEPT = 256,
    LEAST_SCRATCH_BYTES = 48
};

const tmr_bundle NO_BUNDLE, BY_NAME;

static struct thread no_thread;
static struct frame no_frame = {&NO_BUNDLE, &NO_BUNDLE, &no_frame, .node = &no_thread.tree.root};
static struct thread no_thread = {.top = &no_frame, .tree.root.name = &NAME_MIRROR_BEGIN};

THREAD_LOCAL struct local local = {.thread = &no_thread};

static pthread_key_t exit_key;
static void (*close_stack_at_exit)(void); /* NULL if there is no key */

/* All under LOCK_THREADS. */
static _Atomic(struct thread *) first_thread, main_thread;
static struct thread *last_thread, *finished_threads;
static size_t finished_count;

/* ---- Frames ---- */

static struct frame *new_frame(struct tree *tree, struct frame *below, size_t capacity) {
    struct frame *frame = tree_allocate(tree, sizeof *frame + capacity, _Alignof(struct frame));
    if (frame)
        *frame = (struct frame){&NO_BUNDLE,          &NO_BUNDLE,
                                &no_frame,           below,
                                &tree->root,         .height = below ? below->height + 1 : 0,
                                .capacity = capacity};
    return frame;
}

struct frame *thread_next_frame(struct thread *thread, size_t scratch_bytes) {
    struct frame *top = thread_top(thread);
    if (top->above != &no_frame && top->above->capacity >= scratch_bytes)
        return top->above;
    size_t capacity = scratch_bytes > LEAST_SCRATCH_BYTES ? scratch_bytes : LEAST_SCRATCH_BYTES;
    struct frame *frame = new_frame(&thread->tree, top, capacity);
    if (frame)
        top->above = frame;
    return frame;
}

bool thread_is_stopping(void) {
    return local.thread->stopping || frame_node(thread_top(local.thread))->sequence % 2 == 1;
}

/* ---- Beginning and ending ---- */

static void mark_finished(struct thread *thread) {
    if (thread == load_relaxed(&main_thread))
        store_relaxed(&main_thread, NULL);
    thread->finished = true;
    thread->next_finished = finished_threads;
    finished_threads = thread;
    finished_count++;
}

static void on_thread_exit(void *state) {
    GUARD_THREAD();
    struct thread *thread = state;
    /* Let the other keys' destructors run first: they may stop regions, or start some. */
    thread->about_to_finish = !thread->about_to_finish;
    if (thread->about_to_finish && pthread_setspecific(exit_key, thread) == 0)
        return;
    close_stack_at_exit();
    struct thread_identity identity = {.id = gettid()};
    host_identify_thread(&identity);
    local = (struct local){.thread = &no_thread};
    HOLD(LOCK_THREADS);
    thread->identity = identity;
    mark_finished(thread);
}

void threads_init(void (*close_stack)(void)) {
    if (pthread_key_create(&exit_key, on_thread_exit) == 0)
        close_stack_at_exit = close_stack;
}

static struct thread *new_thread(void) {
    INVARIANT(lock_is_held(LOCK_THREADS));
    struct thread *thread = calloc(1, sizeof *thread);
    if (!thread)
        return NULL;
    tree_init(&thread->tree);
    store_relaxed(&thread->top, new_frame(&thread->tree, NULL, 0));
    if (!thread_top(thread)) {
        free(thread);
        return NULL;
    }
    store_release(last_thread ? &last_thread->next : &first_thread, thread);
    return last_thread = thread;
}

static struct thread *take_over_finished(void) {
    INVARIANT(lock_is_held(LOCK_THREADS));
    struct thread *thread = finished_threads;
    finished_threads = thread->next_finished;
    finished_count--;
    thread->finished = thread->about_to_finish = false;
    thread->earlier_threads = load_relaxed(&thread->abandoned) ? 0 : thread->earlier_threads + 1;
    return thread;
}

bool thread_is_attached(void) {
    return local.thread != &no_thread;
}

struct thread *thread_attach(void) {
    if (thread_is_attached())
        return local.thread;
    HOLD(LOCK_THREADS);
    process_handle(EVENT_THREAD_JOINED); /* it may have found tmr on a moment ago */
    if (process_has_been(PHASE_DORMANT))
        local.skips.count = 0; /* their stops may have gone unseen */
    bool reuse = finished_count > FINISHED_THREADS_KEPT;
    struct thread *thread = reuse ? take_over_finished() : new_thread();
    if (!thread)
        return NULL;
    thread->identity = (struct thread_identity){.id = gettid()};
    if (thread->identity.id == getpid())
        store_release(&main_thread, thread);
    if (close_stack_at_exit)
        (void)pthread_setspecific(exit_key, thread);
    return local.thread = thread;
}

/* ---- All threads ---- */

struct thread *threads_first(void) {
    return load_acquire(&first_thread);
}

struct thread *threads_main(void) {
    return load_acquire(&main_thread);
}

json_t *thread_describe(struct thread *thread) {
    struct thread_identity identity;
    size_t earlier_threads;
    {
        HOLD(LOCK_THREADS);
        if (!thread->finished)
            host_identify_thread(&thread->identity);
        identity = thread->identity;
        earlier_threads = thread->earlier_threads;
    }
    json_t *description = host_describe_thread(&identity);
    if (earlier_threads > 0)
        json_object_set_new(description, "earlier_threads",
                            json_integer((json_int_t)earlier_threads));
    return description;
}

void threads_doze_if_idle(void) {
    HOLD(LOCK_THREADS);
    bool idle = !thread_top(local.thread)->below && local.skips.count == 0;
    FOR_EACH_THREAD(thread) {
        idle &= thread->finished || thread == local.thread;
    }
    if (idle) {
        process_handle(EVENT_ALL_IDLE);
        local.last_lap = NULL;
    }
}

void threads_reset(void) {
    FOR_EACH_THREAD(thread) {
        thread->tree.epoch++;
    }
    process_advance_generation();
}

/* The hot path has no memory barrier, so the kernel runs one on every other thread. */
static void barrier_on_all_threads(void) {
    if (syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) != 0 ||
        syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) != 0)
        clock_sleep(MILLISECOND);
}

/* A frame is on the stack during its hooks, and its lap is running only between them. */
static bool is_in_hook(const struct thread *thread, uint64_t components) {
    const struct frame *top = load_acquire(&thread->top);
    const struct plan *plan = load_acquire(&top->plan);
    return frame_kind(top) == FRAME_LAP && plan && (plan->coverage.some & components) &&
           !frame_is_running(top);
}

void threads_wait_for_hooks(uint64_t components) {
    uint64_t deadline = 0;
    FOR_EACH_THREAD(thread) {
        if (!components || thread == local.thread)
            continue;
        if (!deadline) {
            barrier_on_all_threads();
            deadline = clock_now() + HOOK_PATIENCE;
        }
        while (is_in_hook(thread, components) && clock_now() < deadline)
            clock_sleep(10 * MICROSECOND);
    }
}

void threads_after_fork(void) {
    threads_reset();
    FOR_EACH_THREAD(thread) {
        if (thread == local.thread) {
            thread->identity.id = gettid();
            thread->earlier_threads = 0;
            store_relaxed(&main_thread, thread);
            continue;
        }
        for (struct frame *top; (top = thread_top(thread))->below;) {
            deductions_drop(top);
            top->skips_below.count = 0;
            store_relaxed(&thread->top, top->below);
        }
        thread->stopping = NULL;
        thread->ending = NULL;
        store_relaxed(&thread->abandoned, true);
        if (!thread->finished)
            mark_finished(thread);
    }
}
