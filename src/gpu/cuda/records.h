/* CUPTI's activity records, decoded and passed on. */
#ifndef TMR_GPU_CUDA_RECORDS_H
#define TMR_GPU_CUDA_RECORDS_H

#include "gpu/records.h"

/* Called on any thread, with records in any order. */
typedef void record_taker(struct gpu_record *record);

/* Needs the subscriber. Gives NULL, or why not. */
const char *records_start(record_taker *take);

/* From a start that worked to the finish. */
bool records_are_on(void);

/* From now on CUPTI or a sweep gives the GPU work of its own, whose records must be held back. */
void records_expect_helpers(void);

/* Counters that patch a kernel's code read 0 while concurrent tracing patches it too. Between these
 * calls, which nest, kernels are traced the other way, which runs them one at a time. */
void records_serialize(bool begin);

/* Between these calls, which nest, the kernels that any thread launches leave no record. */
void records_pause_kernels(bool begin);

/* Turns all records off, and on again, in turn. Work that was launched before keeps its records. */
void records_switch(bool on);

/* Hands over what is complete, without waiting for the GPU. */
void records_flush(void);

/* Waits a while for the GPU, hands over all that is left, and stops recording. */
void records_finish(void);

#endif
