/* A copy of all of a context's memory: device, managed and pinned.
 *
 * Restoring after any of that memory has been freed destroys the context. */
#ifndef TMR_GPU_CUDA_CHECKPOINT_H
#define TMR_GPU_CUDA_CHECKPOINT_H

#include "gpu/cuda/library.h"

/* CUpti_Checkpoint, whose header is for C++ only. */
struct checkpoint {
    size_t size;
    CUcontext context;
    size_t spare_device_megabytes, spare_host_megabytes;
    uint8_t allow_overwrite, optimizations;
    void *private_data;
};

/* Saving does this too. */
void checkpoint_load_library(void);

/* Gives NULL, or why not. */
const char *checkpoint_save(struct checkpoint *checkpoint, CUcontext context);

bool checkpoint_restore(struct checkpoint *checkpoint);

/* Does nothing if there is no copy. */
void checkpoint_free(struct checkpoint *checkpoint);

#endif
