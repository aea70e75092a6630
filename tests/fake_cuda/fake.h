/* Stands in for the CUDA driver and CUPTI. A test program that exports these functions fills tmr's
 * function table with them, and then plays the program and the GPU. */
#ifndef TMR_TESTS_FAKE_CUDA_H
#define TMR_TESTS_FAKE_CUDA_H

#include "harness.h"

#include <cupti.h>

/* Set these before tmr looks. */
extern struct fake {
    const char *slot_holder;     /* another tool has subscribed */
    CUptiResult counters_result; /* of enabling the range profiler */
    uint64_t shuffle_seed;       /* records come in an order drawn from this; 0 keeps theirs */
    size_t dropped;              /* reported with the next buffer */
    bool holds_records;          /* a plain flush hands over nothing */
    bool clock_runs;             /* each reading of CUPTI's clock moves fake_now to the present */

    bool has_no_gpu;
    bool capturing; /* what the driver says of any stream */

    bool cannot_save, drops_ranges, has_faulted;
    bool is_busy;        /* no event has passed */
    double milliseconds; /* the events' clock; cuLaunchKernel is fastest with 64 blocks of 128 */
    _Atomic int memory;  /* each launch adds 1, and a checkpoint restores it */

    uint32_t cupti_version; /* 0 for that of the headers */
    bool hides_module_ids;  /* the driver's record of a module is laid out otherwise */
    _Atomic bool holds_samples, samples_overflow; /* the first: until sampling is disabled */

    /* In place of what cuLaunchKernel does otherwise; 0 for a variable that does not exist. */
    CUresult (*run_kernel)(unsigned blocks, unsigned threads);
    CUdeviceptr (*find_variable)(const char *name, size_t *bytes);

    /* What tmr did. */
    _Atomic bool serializes, traces_kernels;
    bool subscribed;
    _Atomic int context_waits;
} fake;

/* The calling thread's context and CUPTI's clock. Contexts 1 and 3 are on device 0, and 2 on 1. */
extern _Thread_local uintptr_t fake_context;
extern _Thread_local uint64_t fake_now;
extern _Thread_local uint32_t fake_current_correlation;
extern _Thread_local bool fake_in_callback;

uint32_t fake_new_correlation(void);
void fake_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data);

/* One half of a driver call. */
void fake_enter(const char *function, uint32_t correlation, const void *params, const char *symbol);
void fake_exit(const char *function, uint32_t correlation, const void *params, CUresult result);

/* Both halves, of a call that succeeds. Gives its correlation id. */
uint32_t fake_call(const char *function, const void *params, const char *symbol);

void fake_graph_node(CUpti_CallbackId event, uint64_t node, uint64_t original);

/* The calling thread's context is destroyed. */
void fake_end_context(void);

/* An address says what memory it is: pageable below these, and on device 1 from the last on. */
#define FAKE_PINNED (UINT64_C(1) << 48)
#define FAKE_DEVICE_0 (2 * FAKE_PINNED)
#define FAKE_DEVICE_1 (3 * FAKE_PINNED)

void fake_module(CUpti_CallbackId event, CUpti_ModuleResourceData *module);

/* Modules with a cubin of specimens.cu, which CMakeLists.txt names. Ids start at 1. */
void fake_load(uint32_t id, const char *cubin);
void fake_unload(uint32_t id);
const void *fake_image_of(uint32_t id, size_t *size);
CUfunction fake_handle(uint32_t id, const char *symbol);

/* Queues samples of an instruction, if their reason is being sampled. */
void fake_stall(uint32_t module, const char *function, uint64_t offset, const char *reason,
                uint32_t count);

/* The memory at FAKE_DEVICE_0, which a checkpoint restores. */
extern struct fake_heap {
    float numbers[20000];
    int counter;
    int32_t environment[12];
} fake_heap;

/* What tmr's own kernel does, with another hash. */
void fake_digest(void **arguments);

/* Queues a record for the next flush. */
void fake_record(const void *record, size_t size);

/* A record of a kernel that began 500 ns after fake_now. The symbol must last. */
CUpti_ActivityKernel9 fake_kernel(uint32_t correlation, const char *symbol, uint64_t nanoseconds);

/* A launch alone, and one with its record. */
uint32_t fake_launch_call(const char *symbol);
void fake_launch(const char *symbol, uint64_t nanoseconds);
void fake_launch_in(uintptr_t stream, const char *symbol, uint64_t nanoseconds);

/* A launch during a capture, which makes this node of a graph. */
void fake_capture(const char *symbol, uint64_t node);

/* Graphs whose nodes run one after the other, each for 1 us. A launch queues behind the last, until
 * fake_graph_wait(). */
CUgraph fake_graph(void);
CUgraphNode fake_graph_capture(CUgraph graph, const char *symbol);
CUgraphNode fake_graph_embed(CUgraph graph, CUgraph child);
void fake_graph_add_loop(CUgraph graph, CUgraph body);
CUgraphExec fake_graph_instantiate(CUgraph graph);
void fake_graph_enable(CUgraphExec executable, CUgraphNode source, bool enabled);
void fake_graph_launch(CUgraphExec executable, unsigned rounds);
void fake_graph_wait(void);
uint64_t fake_graphs_end(void); /* by the clock of fake_now */

/* Each launch inside a counter range adds 1 to every sum. A percentage reads 50, and the GPU is
 * busy for 1 ms. True if CUPTI has replayed the launch. */
bool fake_count_launch(void);

/* Metrics that each need a pass of their own. */
#define SECOND_PASS "extra__second.sum"
#define THIRD_PASS "extra__third.sum"
#define PATCHED "extra__sass.sum"

/* Queues samples of 100 us, from a time on, in each of which every sum reads this. */
void fake_samples(uint64_t start, size_t count, double value);

/* What a data image holds. */
struct fake_image {
    size_t count, capacity;
    struct fake_range {
        char name[24];
        double launches[4]; /* in each pass */
        int rounds[4];      /* how often it was in that pass */
        uint64_t start;     /* of a sample */
    } list[];
};

size_t fake_image_size(size_t capacity);
void fake_image_clear(uint8_t *image, size_t size);

#endif
