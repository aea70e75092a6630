#include "sweep/solitude.h"

#include "support/clock.h"
#include "support/locks.h"

#include <signal.h>
#include <stdlib.h>
#include <tmr/component.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static _Atomic bool is_searching;

static struct user {
    struct user *next;
    const void *context;
    pid_t thread;
} * users;
static bool has_unknown_users;
static const char all_contexts;

static void drop_ended_threads(void) {
    for (struct user **link = &users, *user; (user = *link);) {
        if (tgkill(getpid(), user->thread, 0) == 0) {
            link = &user->next;
        } else {
            *link = user->next;
            free(user);
        }
    }
}

static void add_user(const void *context) {
    pid_t thread = gettid();
    for (const struct user *user = users; user; user = user->next)
        if (user->context == context && user->thread == thread)
            return;
    drop_ended_threads();
    struct user *user = malloc(sizeof *user);
    has_unknown_users |= !user;
    if (user) {
        *user = (struct user){users, context, thread};
        users = user;
    }
}

void solitude_note_call(const void *context) {
    static THREAD_LOCAL const void *last_context;
    bool must_wait = is_searching;
    if (context && context == last_context && !must_wait)
        return;
    uint64_t began = clock_now();
    HOLD_LONG(&lock);
    tmr_node *region = must_wait && !is_searching ? tmr_locate_work(NULL, NULL) : NULL;
    if (region)
        tmr_tool_time_add(region, clock_now() - began);
    if (context)
        add_user(last_context = context);
}

void solitude_note_capture(void) {
    solitude_note_call(&all_contexts);
}

void solitude_begin(void) {
    (void)long_lock_take(&lock);
    is_searching = true;
}

void solitude_end(void) {
    is_searching = false;
    long_lock_release(&(pthread_mutex_t *){&lock});
}

bool solitude_is_shared(const void *context) {
    drop_ended_threads();
    const struct user *user = users;
    while (user && (user->thread == gettid() ||
                    (user->context != context && user->context != &all_contexts)))
        user = user->next;
    return user || has_unknown_users;
}
