/* How many bytes a call that has succeeded gave MPI to send or to write: what its arguments
 * describe, with the part that a rank has for itself. What crosses the network is MPI's affair. */
#ifndef TMR_MPI_BYTES_H
#define TMR_MPI_BYTES_H

#include "mpi/arguments.h"

/* Negative if that is not known. */
typedef int64_t byte_rule(struct arguments given);

byte_rule sent_by_message, sent_by_write, sent_by_write_at;
byte_rule sent_by_get_accumulate, sent_by_fetch_and_op, sent_by_compare_and_swap;
byte_rule sent_by_broadcast, sent_by_scatter, sent_by_scatter_v;
byte_rule sent_by_reduce, sent_by_all_reduce, sent_by_reduce_scatter, sent_by_reduce_scatter_block;
byte_rule sent_by_gather, sent_by_gather_v, sent_by_all_gather, sent_by_all_gather_v;
byte_rule sent_by_all_to_all, sent_by_all_to_all_v, sent_by_all_to_all_w;
byte_rule sent_by_to_neighbours, sent_by_to_neighbours_v, sent_by_to_neighbours_w;

#endif
