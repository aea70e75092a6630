/* Which Perfworks metrics a chip has. Only chip_of_device() needs a GPU.
 *
 * A name is a base, such as dram__bytes_read, and a suffix, such as .sum.per_second. */
#ifndef TMR_GPU_CUDA_CHIP_H
#define TMR_GPU_CUDA_CHIP_H

#include "gpu/cuda/library.h"
#include "support/buffer.h"

struct chip {
    CUpti_Profiler_Host_Object *host;
};

CUptiResult chip_of_device(uint32_t device, const char **name);

/* The names of all chips that this CUPTI knows; gives how many. */
size_t chips_known(const char *const **names);

/* Sampling has fewer metrics than ranges have. */
CUptiResult chip_open(struct chip *chip, const char *name, CUpti_ProfilerType type);
void chip_close(struct chip *chip);

bool chip_has_metric(const struct chip *chip, const char *name);

/* Adds the few names that are most like this one, with commas between them. */
void chip_nearest_metrics(const struct chip *chip, const char *name, struct buffer *nearest);

/* Gives how many there are. The names last until the chip is closed. */
size_t chip_bases(const struct chip *chip, CUpti_MetricType type, const char ***bases);

/* One that every base of this type has. */
const char *chip_usual_suffix(CUpti_MetricType type);

/* Never NULL. */
const char *chip_describe_metric(const struct chip *chip, CUpti_MetricType type, const char *base);

#endif
