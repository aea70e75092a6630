/* Times the program's calls that may block, allocate or free, for the listeners' hooks `waited` and
 * `memory`. */
#ifndef TMR_GPU_CUDA_TIMED_CALLS_H
#define TMR_GPU_CUDA_TIMED_CALLS_H

#include "gpu/cuda/library.h"

CUptiResult timed_calls_enable(CUpti_SubscriberHandle subscriber);

/* Never true of tmr's own calls. */
bool call_is_timed(CUpti_CallbackId id);

/* The last thing to do as a timed call is entered, and the first as it returns, so that its time
 * holds none of tmr's. */
void timed_call_begin(void);
void timed_call_end(CUpti_CallbackId id, const CUpti_CallbackData *data, bool captured);

#endif
