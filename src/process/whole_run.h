/* A process under `tmr run`: one region around all of it, and no output until it records something.
 * Until then it is "quiet". */
#ifndef TMR_PROCESS_WHOLE_RUN_H
#define TMR_PROCESS_WHOLE_RUN_H

#include <stdbool.h>

/* On the main thread, before the program. */
void whole_run_begin(void);

/* False outside `tmr run`, and in a vfork child. */
bool whole_run_is_this_process(void);

/* Quiet, and not the command's own process: it need not even watch for signals. */
bool whole_run_is_bystander(void);

/* The process has recorded something, and needs a name for its output. */
void whole_run_claim_output(void);

/* The command's own process speaks at its end if no other has. */
void whole_run_before_end(void);

/* False if a snapshot, or else the end, would leave no file. Async-signal-safe. */
bool whole_run_would_write(bool at_end);

/* The program is about to close these descriptors. Gives one among them that must stay open, or -1.
 * Async-signal-safe. */
int whole_run_before_closing(unsigned first, unsigned last);

void whole_run_before_fclose_of_stderr(void);
void whole_run_after_fork(void);

#endif
