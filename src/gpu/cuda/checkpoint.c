#include "gpu/cuda/checkpoint.h"

#include "gpu/cuda/contexts.h"
#include "gpu/state.h"

#include <pthread.h>
#include <string.h>

/* Left to the program, which may allocate while the copy exists. */
enum {
    SPARE_MEGABYTES = 1024
};

typedef CUptiResult checkpoint_function(struct checkpoint *checkpoint);

static checkpoint_function *save, *restore, *release;

static checkpoint_function *find(const char *name) {
    checkpoint_function *function;
    void *address = cupti_companion_function("libcheckpoint.so", name);
    memcpy(&function, &address, sizeof address);
    return function;
}

static void load(void) {
    save = find("cuptiCheckpointSave");
    restore = find("cuptiCheckpointRestore");
    release = find("cuptiCheckpointFree");
}

static bool call(checkpoint_function *function, struct checkpoint *checkpoint) {
    GPU_OWN_CALLS();
    WITH_CONTEXT(checkpoint->context);
    return function(checkpoint) == CUPTI_SUCCESS;
}

void checkpoint_load_library(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, load);
}

const char *checkpoint_save(struct checkpoint *checkpoint, CUcontext context) {
    checkpoint_load_library();
    if (!save || !restore || !release)
        return "CUPTI's libcheckpoint.so was not found; set CUDA_HOME to the CUDA Toolkit";
    *checkpoint =
        (struct checkpoint){sizeof *checkpoint, context, SPARE_MEGABYTES, SPARE_MEGABYTES};
    if (call(save, checkpoint))
        return NULL;
    *checkpoint = (struct checkpoint){0};
    return "the GPU's memory could not be saved";
}

bool checkpoint_restore(struct checkpoint *checkpoint) {
    return checkpoint->context && call(restore, checkpoint);
}

void checkpoint_free(struct checkpoint *checkpoint) {
    if (checkpoint->context)
        (void)call(release, checkpoint);
    *checkpoint = (struct checkpoint){0};
}
