/* Joins each record with its launch, finds its node, and hands it to the consumers.
 *
 * A back end calls these on any thread, with records in any order. */
#ifndef TMR_GPU_JOIN_H
#define TMR_GPU_JOIN_H

#include "gpu/records.h"

/* Fills in the rest of the record. */
void join_record(struct gpu_record *record);

/* After each batch of records, since some wait for others to tell which launch is theirs. */
void join_waiting_records(bool can_wait_longer);

void join_note_dropped(size_t count);

/* Around a launch that is replayed for its counters, one at a time, whose record will have no
 * times. It gets this duration instead, unless that is 0. */
void join_begin_replay(uint32_t correlation);
void join_end_replay(uint64_t duration);

#endif
