#include "gpu/cuda/backend.h"

#include "gpu/cuda/cubin.h"
#include "gpu/cuda/handles.h"
#include "gpu/cuda/pc_sampling.h"
#include "gpu/cuda/records.h"
#include "gpu/cuda/repeats.h"
#include "gpu/cuda/rig.h"
#include "gpu/cuda/subscriber.h"
#include "gpu/cuda/tracing.h"

static const char *load_image_reader(bool with_lines) {
    return with_lines ? cubin_load_line_reader() : cubin_load_reader();
}

const struct gpu_backend cuda_backend = {
    .attach = subscriber_attach,
    .survives_fork = subscriber_survives_fork,
    .warn_if_never_started = subscriber_warn_if_never_started,
    .load_image_reader = load_image_reader,
    .read_image = cubin_read,
    .read_lines = cubin_read_lines,
    .module_of_kernel = handle_module_id,
    .start_records = tracing_start,
    .switch_records = records_switch,
    .flush_records = records_flush,
    .finish_records = tracing_finish,
    .now = cupti_now,
    .begin_graph = tracing_begin_graph,
    .end_graph = tracing_end_graph,
    .rig = &cuda_rig,
    .repeats = &cuda_repeats,
    .sampling = &cuda_sampling,
};
