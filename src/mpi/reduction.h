/* Merges all ranks' trees, at the start of MPI_Finalize. */
#ifndef TMR_MPI_REDUCTION_H
#define TMR_MPI_REDUCTION_H

#include <stdbool.h>

bool reduction_is_wanted(void);

/* Waits for all ranks, and gives MPI's error code. If that is 0, the second may follow. */
int reduction_gather_ranks(void);
void reduction_run(void);

#endif
