#ifndef TMR_MPI_REDUCTION_H
#define TMR_MPI_REDUCTION_H

#define REDUCE_SETTING "TMR_MPI_REDUCE"

/* At the start of MPI_Finalize: merges all ranks' trees, if the setting is on. */
void reduction_run_if_wanted(void);

#endif
