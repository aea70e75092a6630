/* The functions that the program calls in place of the C library's. The library's calls to itself
 * do not come here, so each way to do a thing needs a stand-in of its own. */
#include "preload/preload.h"
#include "preload/real.h"
#include "support/close_range.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* ---- The C library's own ---- */

typedef sighandler_t signal_function(int number, sighandler_t handler);
typedef int close_function(int descriptor);
typedef void closefrom_function(int first);
typedef int two_number_function(int, int);
typedef int three_number_function(int, int, int);
typedef int fclose_function(FILE *stream);

// clang-format off
REAL(sigaction_function, sigaction)
REAL(signal_function, signal)
REAL(signal_function, sysv_signal)
REAL(signal_function, sigset)
REAL(two_number_function, siginterrupt)
REAL(two_number_function, dup2)
REAL(three_number_function, dup3)
REAL(fclose_function, fclose)
REAL(close_function, close)
REAL(closefrom_function, closefrom)
// clang-format on

static void before_quick_exit(void) {
    if (hooks)
        hooks->before_quick_exit();
}

sigaction_function *stand_ins_prepare(void) {
    (void)real_signal();
    (void)real_sysv_signal();
    (void)real_sigset();
    (void)real_siginterrupt();
    (void)real_dup2();
    (void)real_dup3();
    (void)real_close();
    (void)real_closefrom();
    (void)dlerror(); /* an older C library lacks the last */
    (void)at_quick_exit(before_quick_exit);
    return real_sigaction();
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

/* ---- Installing a handler ---- */

/* glibc's headers no longer declare these. */
EXPORTED sigaction_function __sigaction;
EXPORTED signal_function bsd_signal;

static _Atomic bool interrupts_calls[NSIG]; /* as siginterrupt() has it */

static int change_action(int number, const struct sigaction *action, struct sigaction *old) {
    return (hooks ? hooks->sigaction : real_sigaction())(number, action, old);
}

EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    return change_action(number, action, old);
}

int __sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    return change_action(number, action, old);
}

static bool is_ours_to_set(int number, sighandler_t handler) {
    return run_watches_signal(number) && handler != SIG_ERR;
}

static sighandler_t set_handler(int number, sighandler_t handler, int flags) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    struct sigaction old;
    sigemptyset(&action.sa_mask);
    return change_action(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

sighandler_t bsd_signal(int number, sighandler_t handler) {
    return is_ours_to_set(number, handler)
               ? set_handler(number, handler, interrupts_calls[number] ? 0 : SA_RESTART)
               : real_signal()(number, handler);
}

EXPORTED sighandler_t signal(int number, sighandler_t handler) {
    return bsd_signal(number, handler);
}

EXPORTED sighandler_t ssignal(int number, sighandler_t handler) {
    return bsd_signal(number, handler);
}

EXPORTED sighandler_t sysv_signal(int number, sighandler_t handler) {
    return is_ours_to_set(number, handler)
               ? set_handler(number, handler, (int)(SA_RESETHAND | SA_NODEFER))
               : real_sysv_signal()(number, handler);
}

/* What signal() is in strict ISO C. */
EXPORTED sighandler_t __sysv_signal(int number, sighandler_t handler) {
    return sysv_signal(number, handler);
}

EXPORTED sighandler_t sigset(int number, sighandler_t handler) {
    if (!is_ours_to_set(number, handler))
        return real_sigset()(number, handler);
    struct sigaction old;
    if (change_action(number, NULL, &old) != 0 ||
        (handler != SIG_HOLD && set_handler(number, handler, 0) == SIG_ERR))
        return SIG_ERR;
    sigset_t only;
    sigset_t blocked;
    sigemptyset(&only);
    sigaddset(&only, number);
    (void)pthread_sigmask(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, &only, &blocked);
    return sigismember(&blocked, number) ? SIG_HOLD : old.sa_handler;
}

EXPORTED int siginterrupt(int number, int interrupts) {
    if (!run_watches_signal(number))
        return real_siginterrupt()(number, interrupts);
    struct sigaction action;
    if (change_action(number, NULL, &action) != 0)
        return -1;
    interrupts_calls[number] = interrupts != 0;
    action.sa_flags = interrupts ? action.sa_flags & ~SA_RESTART : action.sa_flags | SA_RESTART;
    return change_action(number, &action, NULL);
}

/* ---- Redirecting and closing a stream ---- */

static int redirected(int descriptor) {
    int error_number = errno;
    if (more_hooks)
        more_hooks->after_redirecting(descriptor);
    errno = error_number;
    return descriptor;
}

EXPORTED int dup2(int from, int to) {
    return redirected(real_dup2()(from, to));
}

EXPORTED int dup3(int from, int to, int flags) {
    return redirected(real_dup3()(from, to, flags));
}

EXPORTED int fclose(FILE *stream) {
    if (stream == stderr && more_hooks)
        more_hooks->before_fclose_of_stderr();
    return real_fclose()(stream);
}

/* ---- Closing descriptors: csh, for one, closes them all when it starts ---- */

// NOLINTBEGIN(readability-redundant-declaration): glibc has them since 2.34
EXPORTED int close_range(unsigned first, unsigned last, int flags);
EXPORTED void closefrom(int first);
// NOLINTEND(readability-redundant-declaration)

/* Gives a descriptor in the range that tmr needs left open, or -1. */
static int before_closing(unsigned first, unsigned last) {
    int error_number = errno;
    int spared = more_hooks ? more_hooks->before_closing(first, last) : -1;
    errno = error_number;
    return spared;
}

/* The program gets the answer that it would without tmr, where that number is not open. */
EXPORTED int close(int descriptor) {
    if (before_closing((unsigned)descriptor, (unsigned)descriptor) < 0)
        return real_close()(descriptor);
    errno = EBADF;
    return -1;
}

int close_range(unsigned first, unsigned last, int flags) {
    int found = before_closing(first, last);
    unsigned spared = (unsigned)found;
    if (found < 0)
        return kernel_close_range(first, last, (unsigned)flags);
    if (spared > first && kernel_close_range(first, spared - 1, (unsigned)flags) != 0)
        return -1;
    return spared < last ? kernel_close_range(spared + 1, last, (unsigned)flags) : 0;
}

void closefrom(int first) {
    int spared = before_closing((unsigned)first, ~0U);
    for (; spared >= 0 && first <= spared; first++)
        (void)close(first);
    if (real_closefrom())
        real_closefrom()(first);
    else
        (void)kernel_close_range((unsigned)first, ~0U, 0);
}

/* ---- Ending without exit() ---- */

EXPORTED void _exit(int status) {
    before_quick_exit();
    for (;;)
        (void)syscall(SYS_exit_group, status);
}

EXPORTED void _Exit(int status) {
    _exit(status);
}

static int silence_streams(void) {
    int null = open("/dev/null", O_RDWR);
    if (null < 0)
        return -1;
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        (void)dup2(null, stream);
    return null > STDERR_FILENO ? close(null) : 0;
}

/* Written out, because the C library's ends the parent with an _exit() that does not come here. */
EXPORTED int daemon(int keeps_folder, int keeps_streams) {
    pid_t child = fork();
    if (child > 0)
        _exit(0);
    if (child < 0 || setsid() < 0)
        return -1;
    if (!keeps_folder)
        (void)!chdir("/");
    return keeps_streams ? 0 : silence_streams();
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
