/* CUDA contexts, and the list of those that have been given work. */
#ifndef TMR_GPU_CUDA_CONTEXTS_H
#define TMR_GPU_CUDA_CONTEXTS_H

#include "gpu/cuda/library.h"

/* Each gives NULL if there is none. */
CUcontext context_current(void);
CUcontext context_retain_primary(int device);

/* Needs CUPTI. False if it does not know. */
bool context_device(CUcontext context, uint32_t *device);

/* True if it is new. */
bool contexts_add(CUcontext context);
void contexts_remove(CUcontext context);

/* Quick, but 0 for a context that has not been added. */
unsigned contexts_device_of(CUcontext context);

/* From a cursor that starts at 0; NULL at the end. */
CUcontext contexts_next(size_t *cursor);

/* Makes a context current to the end of the block: snapshots and exit come on threads that have
 * none. */
#define WITH_CONTEXT(context)                                                                      \
    bool context_pushed __attribute__((cleanup(context_pop), unused)) =                            \
        cuda.cuCtxPushCurrent(context) == CUDA_SUCCESS
void context_pop(const bool *pushed);

/* To the end of the block, asking about events breaks no capture of this or another thread's. */
#define RELAX_CAPTURE_MODE()                                                                       \
    CUstreamCaptureMode capture_mode __attribute__((cleanup(capture_mode_exchange))) =             \
        CU_STREAM_CAPTURE_MODE_RELAXED;                                                            \
    capture_mode_exchange(&capture_mode)
void capture_mode_exchange(CUstreamCaptureMode *mode);

/* These wait for a context's work, however long that takes. It is no wait of the program's. */
CUresult context_drain_current(void);
void context_drain(CUcontext context);

/* These wait for the work queued so far, but give up on a kernel that never ends: false then. */
bool context_wait(CUcontext context);
bool contexts_wait(void);

#endif
