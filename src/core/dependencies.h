/* Getting jansson and hwloc ready when tmr starts. */
#ifndef TMR_CORE_DEPENDENCIES_H
#define TMR_CORE_DEPENDENCIES_H

#include <stdbool.h>

/* Reports what is amiss with them. Loads them if that is still to do, which takes the dynamic
 * loader's lock: a later write must not wait for that, as the program may be ending from inside a
 * dlopen(). Only the first caller does the work, and no other waits for it. */
void dependencies_load(void);

/* If not, there can be no profile, and the user has been told why. */
bool dependencies_have_jansson(void);

#endif
