/* CUPTI's range profiler on one context, with one range open at a time. Not thread-safe.
 *
 * The profiler goes round the config's passes, one from each start to its stop. A tag has all its
 * values once it has been in every pass, in any order. Ranges with one tag add up within a pass,
 * but are averaged if that pass comes round again.
 */
#ifndef TMR_GPU_CUDA_RANGES_H
#define TMR_GPU_CUDA_RANGES_H

#include "gpu/cuda/counter_config.h"

struct ranges {
    CUcontext context;
    struct counter_config *config;
    bool
        replays_kernels; /* while started, CUPTI makes a range of each kernel and runs all passes */
    size_t most_tags;    /* until the data is cleared */
    size_t most_openings; /* in one pass. CUPTI crashes past it, and takes 1 ms to prepare each. */

    CUpti_RangeProfiler_Object *profiler;
    struct counter_data data;
    bool started;
};

/* With the first group of fields in place. Disabling keeps those. */
CUptiResult ranges_enable(struct ranges *ranges);
void ranges_disable(struct ranges *ranges);

/* A start and a stop take some 10 ms. The stop decodes the pass; *whole says if no range was
 * dropped. */
CUptiResult ranges_start(struct ranges *ranges);
CUptiResult ranges_stop(struct ranges *ranges, bool *whole);

CUptiResult ranges_open(struct ranges *ranges, size_t tag);
CUptiResult ranges_close(struct ranges *ranges);

/* What has been decoded, by index. */
CUptiResult ranges_count(const struct ranges *ranges, size_t *count);
CUptiResult ranges_tag(const struct ranges *ranges, size_t index, size_t *tag);
CUptiResult ranges_clear(struct ranges *ranges);

/* With `replays_kernels`, around one launch. The end gives a value for each of the config's names.
 */
CUptiResult ranges_begin_replay(struct ranges *ranges);
CUptiResult ranges_end_replay(struct ranges *ranges, double *values, bool *has_values);

#endif
