/* Keeps tmr's work invisible to the program's thread on which it runs. Each guard lasts to the end
 * of its block. */
#ifndef TMR_SUPPORT_GUARD_H
#define TMR_SUPPORT_GUARD_H

#include <fenv.h>
#include <locale.h>
#include <signal.h>

/* Restores errno, and holds off cancellation, which could leave one of our locks taken. */
#define GUARD_THREAD()                                                                             \
    struct thread_guard thread_guard __attribute__((cleanup(thread_guard_end), unused)) =          \
        thread_guard_begin()

/* The same for input and output. Also: the C locale, no floating-point traps or flags, and no
 * signal from a closed pipe or a file size limit. */
#define GUARD_IO()                                                                                 \
    struct io_guard io_guard __attribute__((cleanup(io_guard_end), unused)) = io_guard_begin()

struct thread_guard {
    int error_number, cancel_state;
};

struct io_guard {
    struct thread_guard thread;
    locale_t own_locale, host_locale;
    fenv_t floating_point;
    sigset_t mask, pending;
};

struct thread_guard thread_guard_begin(void);
void thread_guard_end(const struct thread_guard *guard);
struct io_guard io_guard_begin(void);
void io_guard_end(const struct io_guard *guard);

#endif
