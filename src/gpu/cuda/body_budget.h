/* Keeps the bodies of conditional graph nodes from overrunning CUPTI's buffer. Thread-safe.
 *
 * CUPTI gives each context one buffer for their records, and never empties it. Past its end the GPU
 * writes on, over other memory, or until it faults. How many records a launch will make is unknown,
 * so the budget goes by earlier launches, and leaves much of the buffer spare. */
#ifndef TMR_GPU_CUDA_BODY_BUDGET_H
#define TMR_GPU_CUDA_BODY_BUDGET_H

#include "gpu/backend.h"
#include "gpu/cuda/library.h"

/* Before any graph is instantiated. */
void body_budget_configure(void);

/* On entry to the launch of a graph that has bodies: sets `is_untraced` and `others_have_ended`. If
 * it is traced, tell of its exit. */
void body_budget_admit(const struct gpu_call *call, struct graph_facts *graph);
void body_budget_after_launch(const struct gpu_call *call, uint32_t graph);

void body_budget_count_record(uint32_t context_id, uint32_t graph);

/* Returns once no thread is doing what would break a capture. */
void body_budget_before_capture(void);

/* After the context's last flush; NULL stands for all. True, with a diagnostic, if a buffer may
 * have been overrun all the same. Calls the driver. */
bool body_budget_report_overrun(CUcontext context);

/* The context is about to be destroyed; NULL stands for all. */
void body_budget_close(CUcontext context);

#endif
