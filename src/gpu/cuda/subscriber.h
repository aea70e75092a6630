/* CUPTI allows one subscriber in a process. This is it, and the listeners hear through it. */
#ifndef TMR_GPU_CUDA_SUBSCRIBER_H
#define TMR_GPU_CUDA_SUBSCRIBER_H

#include <pthread.h>
#include <stdbool.h>

/* As in struct gpu_backend. The first also loads the libraries. */
const char *subscriber_attach(void);
bool subscriber_survives_fork(void);
void subscriber_warn_if_never_started(void);

/* Has the listeners' `before_driver_ends` run before the exit handlers that exist now. CUDA and
 * Perfworks add theirs as their parts are first used. */
void subscriber_precede_exit_handlers(void);
#define PRECEDE_EXIT_HANDLERS_ONCE()                                                               \
    do {                                                                                           \
        static pthread_once_t once = PTHREAD_ONCE_INIT;                                            \
        (void)pthread_once(&once, subscriber_precede_exit_handlers);                               \
    } while (0)

#endif
