#include "components/cpu_sampling/threads.h"

#include <sys/mman.h>

static _Atomic(struct sampled_thread *) table[MOST_SAMPLED_THREADS];

struct sampled_thread *sampled_thread_at(int number) {
    return number >= 0 && number < MOST_SAMPLED_THREADS ? load_acquire(&table[number]) : NULL;
}

/* Mapped, so that a thread that gives no samples costs a few pages. */
struct sampled_thread *sampled_thread_find_vacant(void) {
    int number = 0;
    struct sampled_thread *thread;
    while ((thread = sampled_thread_at(number)) && thread->id != 0)
        number++;
    if (thread || number == MOST_SAMPLED_THREADS)
        return thread;
    thread = mmap(NULL, sizeof *thread, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (thread == MAP_FAILED)
        return NULL;
    thread->number = number;
    store_release(&table[number], thread);
    return thread;
}

void sampled_threads_after_fork(void) {
    struct sampled_thread *thread;
    for (int number = 0; (thread = sampled_thread_at(number)); number++) {
        thread->id = 0;
        thread->is_taken = false;
        thread->read = thread->written = 0;
    }
}

/* ---- The queue, which is a ring ---- */

static size_t size_of(const struct sample *sample) {
    return offsetof(struct sample, path) + call_path_size(&sample->path);
}

static size_t part_before_end(uint64_t at, size_t size) {
    size_t room = QUEUE_BYTES - at % QUEUE_BYTES;
    return size < room ? size : room;
}

bool sampled_thread_send(struct sampled_thread *thread) {
    uint64_t at = load_relaxed(&thread->written);
    size_t size = size_of(&thread->sample);
    if (at + size - load_acquire(&thread->read) > QUEUE_BYTES)
        return false;
    size_t part = part_before_end(at, size);
    memcpy(thread->queue + at % QUEUE_BYTES, &thread->sample, part);
    memcpy(thread->queue, (const char *)&thread->sample + part, size - part);
    store_release(&thread->written, at + size);
    return true;
}

static void copy_out(const struct sampled_thread *thread, uint64_t at, void *to, size_t size) {
    size_t part = part_before_end(at, size);
    memcpy(to, thread->queue + at % QUEUE_BYTES, part);
    memcpy((char *)to + part, thread->queue, size - part);
}

bool sampled_thread_receive(struct sampled_thread *thread, struct sample *sample) {
    uint64_t at = load_relaxed(&thread->read);
    if (at == load_acquire(&thread->written))
        return false;
    copy_out(thread, at, sample, offsetof(struct sample, path.sites));
    copy_out(thread, at, sample, size_of(sample));
    store_release(&thread->read, at + size_of(sample));
    return true;
}
