/* What a profile says of the time in MPI's calls, which are the nodes named MPI_... */
#ifndef TMR_PROFILE_MPI_TIME_H
#define TMR_PROFILE_MPI_TIME_H

#include "profile/profile.h"

/* Of the outermost nodes' time, over all ranks. It can pass 1 if threads make calls at once. */
double mpi_share_of_time(const tmr_profile *profile);

/* Whether the node is in a call of MPI's, or such calls take most of its time. */
bool mpi_takes_most_of(const tmr_profile_node *node);

/* Whether it is a call in which ranks may wait for each other. */
bool mpi_is_communication(const tmr_profile_node *node);

/* A rank for which the others wait in MPI. */
struct late_rank {
    uint32_t rank;
    double its_wait, others_wait;  /* the latter is a mean */
    const tmr_profile_node *where; /* the call in which they wait longest; NULL if none is late */
};

struct late_rank mpi_find_late_rank(const tmr_profile_node *root);

#endif
