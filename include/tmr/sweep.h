/* Launch sweeps: find the grid and block size with which a kernel runs fastest.
 *
 * The rules of <tmr/tmr.h> hold here too. Unless TMR_SWEEP is on, a call is one plain launch.
 */
#ifndef TMR_SWEEP_H
#define TMR_SWEEP_H

#include <tmr/tmr.h>

#ifdef TMR_DISABLE
#pragma GCC system_header
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Launches the kernel on the sweep's stream. Gives 0, or the CUDA error that kept it from starting:
 * with <<<>>>, return cudaGetLastError(). */
typedef int tmr_launcher(void *context, uint32_t blocks, uint32_t threads);

typedef struct tmr_feature {
    const char *name;
    double value;
} tmr_feature;

/* Zero means the default. Only the first four members and a way to launch are needed. */
typedef struct tmr_sweep {
    size_t size; /* sizeof(tmr_sweep) */
    const char *label;
    uint32_t blocks, threads; /* to use when there is no search, or no winner */

    /* A launcher, or a CUfunction and its arguments as cuLaunchKernel takes them. If a launcher
     * starts several kernels, the limits and the log's features are those of the first, unless
     * `function` names another. */
    tmr_launcher *launch;
    void *context; /* passed to the three functions */
    void *function;
    void **arguments;
    uint32_t shared_bytes; /* dynamic */
    void *stream;

    /* The numbers to try. A list ends with 0, and one of a single number fixes that dimension. With
     * no list, the powers of two up to the limits are tried. */
    const uint32_t *block_counts, *thread_counts;

    /* The number of items to work on. Each size gets a search of its own. Unless there is a list of
     * block counts, each number of threads is tried with just enough blocks to give every item a
     * thread. If `blocks` is 0, the default is worked out in the same way. */
    uint64_t problem_size;
    int grid_stride; /* the kernel takes any number of blocks, so try fewer too */

    double seconds;   /* after which no further configuration is tried: 5 by default */
    uint32_t repeats; /* timed launches of each: 5 by default */

    /* Puts back all that a launch changes. Without it, the context's memory is saved and restored,
     * so no other thread may use the GPU meanwhile. */
    void (*reset)(void *context);

    /* Called when a configuration's first launch has ended: 0 rejects it. */
    int (*check)(void *context);

    const tmr_feature *features; /* for the log; ends with a NULL name */
} tmr_sweep;

typedef struct tmr_launch_shape {
    uint32_t blocks, threads;
} tmr_launch_shape;

/* Has the effect of exactly one launch, which it does not wait for: with the fastest shape for this
 * label, problem size and device, which the first such call searches for. `used` receives that
 * shape, and may be NULL.
 *
 * TMR_LAUNCH_FAILED if that launch failed, or if a trial faulted and so ended the CUDA context. A
 * search that cannot be made costs a warning, and the defaults are used. */
#ifndef TMR_DISABLE
TMR_API tmr_status tmr_sweep_launch(const tmr_sweep *sweep, tmr_launch_shape *used);
#else
/* Weak, so that only a program that passes a CUfunction needs to link the driver. */
extern int tmr_driver_launch_(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                              unsigned, void *, void **, void **) __asm__("cuLaunchKernel")
    __attribute__((weak));

static inline tmr_status tmr_sweep_launch(const tmr_sweep *sweep, tmr_launch_shape *used) {
    if (!sweep || !sweep->size || !sweep->label || !sweep->threads ||
        !(sweep->blocks || sweep->problem_size) ||
        !(sweep->launch || (sweep->function && tmr_driver_launch_)))
        return TMR_INVALID;
    tmr_launch_shape shape = {sweep->blocks, sweep->threads};
    if (!shape.blocks)
        shape.blocks = (uint32_t)((sweep->problem_size + shape.threads - 1) / shape.threads);
    if (used)
        *used = shape;
    int error = sweep->launch ? sweep->launch(sweep->context, shape.blocks, shape.threads)
                              : tmr_driver_launch_(sweep->function, shape.blocks, 1, 1,
                                                   shape.threads, 1, 1, sweep->shared_bytes,
                                                   sweep->stream, sweep->arguments, NULL);
    return error ? TMR_LAUNCH_FAILED : TMR_OK;
}
#endif

#ifdef __cplusplus
}
#endif
#endif
