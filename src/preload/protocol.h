/* How `tmr run`, its preloaded library and libtmr meet.
 *
 * A process may hold several copies of libtmr, since a program can link it statically. Each has an
 * ELF note that points at its hooks, and the first in load order gets the run, so that there is one
 * tree. That copy may be of an older release, so what is here is only ever added to.
 */
#ifndef TMR_PRELOAD_PROTOCOL_H
#define TMR_PRELOAD_PROTOCOL_H

#include <signal.h>
#include <stdbool.h>

/* Holds the pid of the process that the command became, and a colon. */
#define RUN_VARIABLE "_TMR_RUN"

/* Holds what ticket_make() gave. */
#define TICKET_VARIABLE "_TMR_TICKET"

static inline int run_watches_signal(int number) {
    return number == SIGTERM || number == SIGINT || number == SIGHUP || number == SIGXCPU;
}

typedef int sigaction_function(int number, const struct sigaction *action, struct sigaction *old);

struct nvtx_extension;

struct run_hooks {
    void (*begin)(sigaction_function *real_sigaction);
    int (*attach_nvtx)(const void *(*get_table)(unsigned id));
    void (*cuda_starts)(void);
    sigaction_function *sigaction;
    void (*before_quick_exit)(void);
};

/* A second word in the note points at these. Release 0.1.0 has none, and any further hooks need a
 * word of their own too. */
struct more_hooks {
    void (*after_redirecting)(int descriptor);
    void (*before_fclose_of_stderr)(void);
    int (*before_closing)(unsigned first, unsigned last); /* gives one to leave open, or -1 */
    int (*attach_nvtx_extension)(struct nvtx_extension *extension);
};

#define SAMPLING_SIGNAL SIGURG

/* The third word points at these. The first is safe in a signal's handler. */
struct sampling_hooks {
    bool (*is_sampling)(void);
    void (*thread_begins)(void);
    bool (*pause)(void); /* true if it must be resumed */
    void (*resume)(void);
};

#endif
