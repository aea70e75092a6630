#include "mpi/reduction.h"

#include "mpi/library.h"

#include <tmr/component.h>
#include <tmr/transport.h>

#define REDUCE_SETTING "TMR_MPI_REDUCE"

/* For Fortran's module, which only declares it, so that a program without this library fails to
 * link. */
__attribute__((visibility("default"))) void tmr_mpi_ask_for_reduction_(void);

void tmr_mpi_ask_for_reduction_(void) {
    (void)tmr_set(REDUCE_SETTING, "on");
}

static int send_bytes(void *communicator, int rank, const void *bytes, int count) {
    return mpi.send(bytes, count, mpi.byte, rank, 0, *(mpi_word *)communicator);
}

static int receive_bytes(void *communicator, int rank, void *bytes, int count) {
    return mpi.receive(bytes, count, mpi.byte, rank, 0, *(mpi_word *)communicator,
                       mpi.ignored_status);
}

/* A communicator of its own, so that no message of the program's is taken. */
static mpi_word own;

bool reduction_is_wanted(void) {
    return mpi.is_known && tmr_setting_number(REDUCE_SETTING);
}

int reduction_gather_ranks(void) {
    return mpi.duplicate(mpi.world, &own);
}

void reduction_run(void) {
    tmr_transport_ transport = {sizeof transport, &own, .send = send_bytes,
                                .receive = receive_bytes};
    (void)mpi.rank(own, &transport.rank);
    (void)mpi.size(own, &transport.ranks);
    transport.world_rank = transport.rank;
    (void)tmr_reduce_(&transport, NULL);
    (void)mpi.free(&own);
}
