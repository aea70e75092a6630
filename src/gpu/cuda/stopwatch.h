/* Times the program's calls that may block, allocate or free, for the listeners' hooks `waited` and
 * `memory`. */
#ifndef TMR_GPU_CUDA_STOPWATCH_H
#define TMR_GPU_CUDA_STOPWATCH_H

#include "gpu/cuda/library.h"

CUptiResult stopwatch_enable(CUpti_SubscriberHandle subscriber);

/* Never true of tmr's own calls. */
bool stopwatch_takes(CUpti_CallbackId id);

/* The last thing to do as such a call is entered, and the first as it returns, so that its time
 * holds none of tmr's. */
void stopwatch_start(void);
void stopwatch_stop(CUpti_CallbackId id, const CUpti_CallbackData *data, bool captured);

#endif
