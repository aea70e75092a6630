/* A helper thread of tmr's that never ends would keep the process alive when the program's own
 * threads have all ended. So each counts itself, and leaves once the helpers are alone. */
#ifndef TMR_SUPPORT_STANDING_HELPERS_H
#define TMR_SUPPORT_STANDING_HELPERS_H

#include <stdbool.h>

/* The first also names the thread, and the second calls helper_note_end(). */
void helper_begin_standing(void);
void helper_end_standing(void);

bool helpers_are_alone(void);
void helpers_after_fork(void);

#endif
