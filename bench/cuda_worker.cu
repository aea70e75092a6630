// A worker, as workers.py describes them, that times launches, graphs and regions on any request.
// Its regions have the components in TMR_COMPONENTS.
#include "bench.h"

#include <cuda_runtime.h>
#include <tmr/tmr.h>

namespace {

// Long enough to hold one of the windows in which tmr times a share of the GPU's work.
constexpr double launching_ns = 100e6;
constexpr double empty_regions_ns = 20e6;
constexpr int graph_nodes = 100;
constexpr int lap_kernels = 20;
constexpr int blocks = 1 << 16;
constexpr int threads = 256;

__global__ void empty() {}

__global__ void add_one(float *x) {
    x[blockIdx.x * blockDim.x + threadIdx.x] += 1;
}

void check(cudaError_t error) {
    if (error == cudaSuccess)
        return;
    fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(error));
    exit(1);
}

// The mean nanoseconds of a call, with the GPU's work done after each batch of calls.
template <class Work> double time_each(double least_ns, int batch, Work work) {
    work(); // The last turn was another process's, on the GPU too.
    check(cudaDeviceSynchronize());
    double began = now_ns();
    double calls = 0;
    do {
        for (int i = 0; i < batch; i++)
            work();
        check(cudaDeviceSynchronize());
        calls += batch;
    } while (now_ns() - began < least_ns);
    return (now_ns() - began) / calls;
}

cudaGraphExec_t capture_empty_kernels(cudaStream_t stream) {
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < graph_nodes; i++)
        empty<<<1, 1, 0, stream>>>();
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(&replay, graph, 0));
    return replay;
}

void take_turn(tmr_bundle *region, cudaStream_t stream, cudaGraphExec_t graph, float *x) {
    tmr_bundle_start(region);
    double launch_ns = time_each(launching_ns, 2000, [] { empty<<<1, 1>>>(); });
    double graph_ns = time_each(launching_ns, 100, [&] { cudaGraphLaunch(graph, stream); });
    tmr_bundle_stop(region);
    double empty_region_ns = time_each(empty_regions_ns, 100000, [&] {
        tmr_bundle_start(region);
        tmr_bundle_stop(region);
    });
    double lap_ns = time_each(launching_ns, 5, [&] {
        tmr_bundle_start(region);
        for (int i = 0; i < lap_kernels; i++)
            add_one<<<blocks, threads>>>(x);
        tmr_bundle_stop(region);
    });
    check(cudaGetLastError());
    printf("answer %f %f %f %f\n", launch_ns, graph_ns / graph_nodes, empty_region_ns,
           lap_ns / 1e6);
}

} // namespace

int main() {
    setvbuf(stdout, nullptr, _IOLBF, 0);
    tmr_set("TMR_OUTPUT", "none");
    tmr_set("TMR_REPORT", "none");
    float *x;
    cudaStream_t stream;
    check(cudaMalloc(&x, sizeof *x * blocks * threads));
    check(cudaStreamCreate(&stream));

    // tmr follows a graph from its capture only if it has started by then.
    tmr_bundle *region = tmr_bundle_get("region", nullptr);
    tmr_bundle_start(region);
    empty<<<1, 1>>>();
    cudaGraphExec_t graph = capture_empty_kernels(stream);
    tmr_bundle_stop(region);

    printf("answer ready %d\n", getpid());
    for (char request[64]; fgets(request, sizeof request, stdin);)
        take_turn(region, stream, graph, x);
}
