/* The end of measuring: tmr_finalize() and its parts, which need the output lock. */
#ifndef TMR_PROCESS_FINISH_H
#define TMR_PROCESS_FINISH_H

#include <stdbool.h>
#include <tmr/tmr.h>

/* Whether there is anything to finalize or to write. Needs no lock. */
bool finish_has_work(void);

/* Finalizes the deferred components; the others measure on. */
void finish_components(void);

/* Gives whether there is now output to write. */
bool finish_measuring(void);

tmr_status finish_output(bool written_elsewhere);

#endif
