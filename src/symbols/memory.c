#include "symbols/memory.h"

#include <errno.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* The kernel reads a signal mask before it sees that the request makes no sense. */
static bool is_readable(uintptr_t address) {
    return syscall(SYS_rt_sigprocmask, -1, address, NULL, sizeof(uint64_t)) < 0 && errno == EINVAL;
}

__attribute__((no_sanitize("address", "thread"))) static bool
probe_and_copy(struct memory_reader *reader, uintptr_t from, unsigned char *to, size_t size) {
    for (uintptr_t at = from - from % MEMORY_WINDOW; at < from + size; at += MEMORY_WINDOW) {
        if (at == 0 || (at != reader->probed_window && !is_readable(at)))
            return false;
        reader->probed_window = at;
    }
    const volatile unsigned char *bytes = memory_at(from);
    for (size_t i = 0; i < size; i++)
        to[i] = bytes[i];
    return true;
}

bool memory_copy_untrusted(struct memory_reader *reader, uintptr_t from, void *to, size_t size) {
    if (from + size < from)
        return false;
    if (reader->is_pinned)
        return probe_and_copy(reader, from, to, size);
    if (!reader->reading_thread) /* the process's id fails once its main thread has ended */
        reader->reading_thread = gettid();
    struct iovec source = {memory_at(from), size};
    struct iovec target = {to, size};
    long copied = syscall(SYS_process_vm_readv, reader->reading_thread, &target, 1, &source, 1, 0);
    if (copied < 0 && errno != EFAULT) /* an emulator or a sandbox that lacks the call */
        return probe_and_copy(reader, from, to, size);
    return copied == (long)size;
}

bool memory_read_untrusted(struct memory_reader *reader, uintptr_t from, void *to, size_t size) {
    size_t offset = from % MEMORY_WINDOW;
    uintptr_t window_from = from - offset;
    if (reader->is_pinned || window_from == 0 || offset + size > MEMORY_WINDOW)
        return memory_copy_untrusted(reader, from, to, size);
    if (window_from != reader->window_from) {
        reader->window_from = 0;
        if (!memory_copy_untrusted(reader, window_from, reader->window, MEMORY_WINDOW))
            return false;
        reader->window_from = window_from;
    }
    memcpy(to, reader->window + offset, size);
    return true;
}
