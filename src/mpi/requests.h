/* Persistent requests, whose bytes are described once and sent at each start. Thread-safe. */
#ifndef TMR_MPI_REQUESTS_H
#define TMR_MPI_REQUESTS_H

#include "mpi/bytes.h"

/* After MPI_Send_init, MPI_Recv_init and the like. */
byte_rule request_will_send, request_will_receive;

/* Before MPI_Request_free, since the handle may go to a kind of request that is not followed. */
void request_forget(struct arguments given);

byte_rule sent_by_start, sent_by_start_all;

#endif
