/* What the files of libtmr-run.so share. */
#ifndef TMR_PRELOAD_PRELOAD_H
#define TMR_PRELOAD_PRELOAD_H

#include "preload/protocol.h"

#define EXPORTED __attribute__((visibility("default")))

/* NULL until libtmr has begun, and for good if it cannot be loaded. Release 0.1.0 has only
 * the first. */
extern _Atomic(const struct run_hooks *) hooks;
extern _Atomic(const struct more_hooks *) more_hooks;
extern _Atomic(const struct sampling_hooks *) sampling_hooks;

/* Looks up the C library's functions now, since a signal's handler could not. Gives the library's
 * sigaction(). */
sigaction_function *stand_ins_prepare(void);
void sampling_stand_ins_prepare(void);

#endif
