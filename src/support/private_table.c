#include "support/private_table.h"

#include "support/close_range.h"
#include "support/compiler.h"
#include "support/guard.h"
#include "support/helper_thread.h"
#include "support/stall.h"

/* ThreadSanitizer knows files by their numbers, and would report races between the two tables. */
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): its name
extern void __tsan_init(void) __attribute__((weak));

struct call {
    void (*function)(void *);
    void *argument;
};

static THREAD_LOCAL bool is_wanted;

void private_table_want(bool wanted) {
    is_wanted = wanted && !__tsan_init;
}

/* The table starts empty: a copy of the program's would hold its pipes open. */
void private_table_enter(void) {
    if (!__tsan_init)
        (void)kernel_close_range(0, ~0U, CLOSE_RANGE_UNSHARE);
}

static void *call_with_empty_table(void *given) {
    const struct call *call = given;
    stall_watch_this_thread();
    private_table_enter();
    GUARD_IO();
    call->function(call->argument);
    helper_note_end();
    return NULL;
}

void private_table_call(void (*function)(void *), void *argument) {
    struct call call = {function, argument};
    pthread_t thread;
    if (!is_wanted || helper_thread_start_with(&thread, call_with_empty_table, &call) != 0) {
        function(argument);
        return;
    }
    (void)pthread_join(thread, NULL);
    stall_watch_this_thread();
}
