// GPU work whose size and duration are known.
#ifndef TMR_TESTS_GPU_KERNELS_H
#define TMR_TESTS_GPU_KERNELS_H

#include "harness.h"

#include <algorithm>
#include <cudaTypedefs.h>
#include <cuda_runtime.h>

#define CUDA(call) CHECK((call) == cudaSuccess)

#define EMPTY "empty()"
#define BUSY "busy(unsigned long)"
#define ADD_ONE "add_one(float*)"

constexpr double GiB = 1 << 30;

#define TRACED "wall_clock, cupti_activity"

// A driver function, without linking the driver.
void *driver_function(const char *name, unsigned version);
#define DRIVER(name, version)                                                                      \
    reinterpret_cast<PFN_##name##_v##version>(driver_function(#name, version))

// Whether the CUPTI that the build names is from CUDA 12, which can do less.
bool uses_cupti_12();

const void *empty_kernel();
void launch_empty(cudaStream_t stream = nullptr);
void launch_busy(double nanoseconds, cudaStream_t stream = nullptr);

// 1 GiB of zeros, and a kernel that reads and writes the first `bytes` of them once.
float *new_gigabyte();
void launch_add_one(float *x, double bytes, cudaStream_t stream = nullptr);
float first_of(const float *x);

#define COUNTED "wall_clock, cupti_activity, cupti_perfworks"
#define DRAM_READ "dram__bytes_read.sum"
#define WARPS "sm__warps_launched.sum"

// A region until the end of the block.
class Region {
  public:
    Region(const char *label, const char *components) : bundle(tmr_bundle_get(label, components)) {
        CHECK(tmr_bundle_start(bundle) == TMR_OK);
    }
    ~Region() {
        CHECK(tmr_bundle_stop(bundle) == TMR_OK);
    }

  private:
    tmr_bundle *bundle;
};

template <class Work> void traced(const char *label, Work work) {
    Region region(label, TRACED);
    work();
}

template <class Launch> float median_ms(Launch launch) {
    static cudaEvent_t before, after;
    if (!before)
        CHECK(!cudaEventCreate(&before) && !cudaEventCreate(&after));
    float times[9];
    for (float &time : times) {
        CUDA(cudaEventRecord(before));
        launch();
        CUDA(cudaEventRecord(after));
        CUDA(cudaEventSynchronize(after));
        CUDA(cudaEventElapsedTime(&time, before, after));
    }
    std::sort(times, times + 9);
    return times[4];
}

#endif
