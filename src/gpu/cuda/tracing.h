/* CUPTI's side of the tracer: its records, kept within the budget for conditional nodes' bodies. */
#ifndef TMR_GPU_CUDA_TRACING_H
#define TMR_GPU_CUDA_TRACING_H

#include "gpu/backend.h"
#include "gpu/cuda/library.h"

/* As in struct gpu_backend. */
const char *tracing_start(void);
void tracing_finish(void);
struct graph_facts tracing_begin_graph(const struct gpu_call *call);
bool tracing_end_graph(const struct gpu_call *call);

/* After a context's last flush, and outside the driver's locks. NULL stands for all. */
void tracing_end_context(CUcontext context);

void tracing_on_module_loaded(const tmr_module *module);

#endif
