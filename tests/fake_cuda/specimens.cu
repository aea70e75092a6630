// Code for real cubins, which the tests load into the fake GPU. They name its lines by number.
#include <stdio.h>

#ifdef SHIFTED
#line 1006
#endif
extern "C" __device__ __noinline__ float helper(float v) {
    return v * v + 1;
}

extern "C" __global__ void first(float *x) {
    x[threadIdx.x] = helper(x[0]);
}

extern "C" __global__ void second(float *x) {
    atomicAdd(x, x[1]);
}

extern "C" __global__ void talks() {
    printf("hello\n");
}

extern "C" __global__ void __omp_offloading_fe00_a84724__ZN2ns5scaleEPdl_l5() {}
extern "C" __global__ void __omp_offloading_fe00_a84724_do_loop_l12_1() {}
extern "C" __global__ void cublas_scale() {}

__device__ int counter;
