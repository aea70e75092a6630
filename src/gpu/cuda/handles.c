#include "gpu/cuda/handles.h"

#include "gpu/state.h"

#include <string.h>

CUfunction handle_function(void *handle) {
    int registers = 0;
    CUfunction function = handle;
    bool is_known = handle && cuda.has_launches &&
                    (cuda.cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function) ==
                         CUDA_SUCCESS ||
                     cuda.cuKernelGetFunction(&function, handle) == CUDA_SUCCESS);
    return is_known ? function : NULL;
}

CUmodule handle_module(void *handle) {
    CUfunction function = handle_function(handle);
    CUmodule module = NULL;
    return function && cuda.cuFuncGetModule(&module, function) == CUDA_SUCCESS ? module : NULL;
}

bool handle_module_id(void *handle, uint32_t *id) {
    CUmodule module = gpu_is_usable() ? handle_module(handle) : NULL;
    if (module)
        memcpy(id, (const uint32_t *)(void *)module + 1, sizeof *id);
    return module != NULL;
}
