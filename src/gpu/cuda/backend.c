#include "gpu/cuda/backend.h"

#include "gpu/cuda/cubin.h"
#include "gpu/cuda/records.h"
#include "gpu/cuda/rig.h"
#include "gpu/cuda/subscriber.h"
#include "gpu/cuda/tracing.h"

const struct gpu_backend cuda_backend = {
    .attach = subscriber_attach,
    .survives_fork = subscriber_survives_fork,
    .warn_if_never_started = subscriber_warn_if_never_started,
    .list_kernels = cubin_list_kernels,
    .start_records = tracing_start,
    .switch_records = records_switch,
    .flush_records = records_flush,
    .finish_records = tracing_finish,
    .now = cupti_now,
    .begin_graph = tracing_begin_graph,
    .end_graph = tracing_end_graph,
    .rig = &cuda_rig,
};
