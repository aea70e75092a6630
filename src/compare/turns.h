/* The slowest thread gives a region's elapsed time if the threads run side by side. If they take
 * turns, as with a thread for each task, their sum does, and a profile does not say which it was.
 * That matters where runs differ in their number of threads. */
#ifndef TMR_COMPARE_TURNS_H
#define TMR_COMPARE_TURNS_H

#include "compare/paths.h"

/* There, if in every run the sum fits into the time around it, this changes the runs' values so
 * that value_elapsed() is the sum of one process. */
void turns_add_up_threads(const struct paths *paths);

#endif
