/* What libtmr-mpi adds to a call. Two ranks pass 8 bytes to and fro, in turns through MPI_ and
 * through PMPI_, which it does not see. Then one makes calls that send nothing. */
#include "bench.h"

#include <mpi.h>
#include <tmr/tmr.h>

enum {
    TRIPS = 20000,
    TURNS = 51
};

struct calls {
    __typeof__(MPI_Send) *send;
    __typeof__(MPI_Recv) *receive;
};

static double nanoseconds_a_call(struct calls calls, int rank, int peer) {
    double message = 0;
    PMPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (int call = rank; call < 2 * TRIPS + rank; call++) {
        if (call % 2 == 0)
            calls.send(&message, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD);
        else
            calls.receive(&message, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    return (MPI_Wtime() - start) * 1e9 / (2 * TRIPS);
}

static void compare(const char *title, int rank, int peer) {
    double bare[TURNS];
    double added[TURNS];
    for (int turn = 0; turn < TURNS; turn++) {
        bare[turn] = nanoseconds_a_call((struct calls){PMPI_Send, PMPI_Recv}, rank, peer);
        added[turn] =
            nanoseconds_a_call((struct calls){MPI_Send, MPI_Recv}, rank, peer) - bare[turn];
    }
    if (rank == 0)
        printf("%-12s %6.0f ns a call, and tmr adds %.0f ns\n", title, median(bare, TURNS),
               median(added, TURNS));
}

int main(int argc, char **argv) {
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    tmr_push("ping-pong");
    compare("ping-pong", rank, 1 - rank);
    compare("to nobody", rank, MPI_PROC_NULL);
    tmr_pop("ping-pong");
    return MPI_Finalize();
}
