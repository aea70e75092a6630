/* Things that programs do, and that get in the way of samples. The argument names one. */
#include "work.h"

#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

APART void light(void) {
    burn(5);
}

APART void heavy(void) {
    burn(15);
}

APART void *task(void *unused) {
    light();
    heavy();
    return unused;
}

static bool thread_for_each_task(void) {
    for (int i = 0; i < 150; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, task, NULL) != 0 || pthread_join(thread, NULL) != 0)
            return false;
    }
    return true;
}

static bool blocked_signals(void) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    const struct timespec moment = {0, 1000};
    for (int i = 0; i < 150; i++) {
        (void)sigprocmask(SIG_BLOCK, &all, &before);
        heavy();
        if (sigtimedwait(&all, NULL, &moment) >= 0 || ppoll(NULL, 0, &moment, &before) != 0)
            return false;
        (void)sigprocmask(SIG_SETMASK, &before, NULL);
        light();
    }
    return true;
}

static void run_tasks(void) {
    for (int i = 0; i < 20; i++)
        task(NULL);
}

static bool default_actions(void) {
    for (int number = 1; number < SIGRTMIN; number++)
        (void)signal(number, SIG_DFL);
    run_tasks();
    return true;
}

/* The kernel refuses this to a process with several threads, and it needs no privilege. */
static bool namespaces(void) {
    bool is_alone = unshare(CLONE_THREAD) == 0;
    run_tasks();
    return is_alone;
}

static bool relative_library(void) {
    void *address = dlsym(dlopen("./libapple.so", RTLD_NOW), "enter");
    void (*enter)(double milliseconds);
    memcpy(&enter, &address, sizeof address);
    if (!enter || chdir("/") != 0)
        return false;
    enter(300);
    return true;
}

int main(int count, char **arguments) {
    static const struct {
        const char *name;
        bool (*run)(void);
    } manners[] = {{"thread_for_each_task", thread_for_each_task},
                   {"blocked_signals", blocked_signals},
                   {"default_actions", default_actions},
                   {"namespaces", namespaces},
                   {"relative_library", relative_library}};
    for (size_t i = 0; count == 2 && i < sizeof manners / sizeof *manners; i++)
        if (strcmp(arguments[1], manners[i].name) == 0)
            return !manners[i].run();
    return 2;
}
