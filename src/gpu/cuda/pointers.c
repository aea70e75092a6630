#include "gpu/cuda/pointers.h"

#include "gpu/state.h"

struct pointer_facts pointer_facts_of(CUdeviceptr address) {
    CUpointer_attribute questions[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                       CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    unsigned type = 0; /* stays so for memory that the driver has never heard of */
    int device = 0;
    void *answers[] = {&type, &device};
    if (!gpu_is_usable() || cuda.cuPointerGetAttributes(COUNT_OF(questions), questions, answers,
                                                        address) != CUDA_SUCCESS)
        return (struct pointer_facts){POINTER_UNKNOWN};
    if (type == 0)
        return (struct pointer_facts){POINTER_PAGEABLE};
    return (struct pointer_facts){type == CU_MEMORYTYPE_HOST ? POINTER_PINNED : POINTER_DEVICE,
                                  (unsigned)device};
}
