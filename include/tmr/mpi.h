/* MPI: all ranks' trees as one profile. Link tmr::mpi.
 *
 * The rules of <tmr/tmr.h> hold here too. These functions are inline because handles differ between
 * MPI libraries, and libtmr links none.
 */
#ifndef TMR_MPI_H
#define TMR_MPI_H

#include <mpi.h>
#include <tmr/component.h>
#include <tmr/transport.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Collective, after MPI_Init. Has MPI_Finalize finalize tmr and merge the ranks of MPI_COMM_WORLD.
 * Rank 0 then writes the profile and prints the report, and the ranks write none of their own. */
static inline tmr_status tmr_mpi_reduce_at_finalize(void);

/* Collective. Merges a snapshot of each rank, which the communicator's rank 0 writes to `path`. All
 * ranks get the same status. MPI_COMM_NULL and an intercommunicator get TMR_INVALID and a warning.
 */
static inline tmr_status tmr_mpi_reduce(MPI_Comm communicator, const char *path);

/* ---- What they are made of. Not for direct use. ---- */

#ifdef TMR_DISABLE
#pragma GCC system_header
#endif

/* PMPI, so that no tool takes these messages for the program's. */
static inline int tmr_mpi_send_(void *communicator, int rank, const void *bytes, int count) {
    return PMPI_Send(bytes, count, MPI_BYTE, rank, 0, *(MPI_Comm *)communicator);
}

static inline int tmr_mpi_receive_(void *communicator, int rank, void *bytes, int count) {
    return PMPI_Recv(bytes, count, MPI_BYTE, rank, 0, *(MPI_Comm *)communicator, MPI_STATUS_IGNORE);
}

static inline int tmr_mpi_is_running_(void) {
    int started = 0;
    int ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return started && !ended;
}

/* Why the communicator cannot be used, or NULL if it can. By default MPI aborts the job when a call
 * gets MPI_COMM_NULL. */
static inline const char *tmr_mpi_objection_to_(MPI_Comm communicator) {
    int joins_two_groups = 0;
    if (communicator == MPI_COMM_NULL)
        return "is MPI_COMM_NULL; call it only on the ranks that belong to the communicator";
    MPI_Comm_test_inter(communicator, &joins_two_groups);
    return joins_two_groups ? "is an intercommunicator; join its groups with MPI_Intercomm_merge"
                            : NULL;
}

/* On a communicator of its own, so that no message of the program's is taken. */
static inline tmr_status tmr_mpi_reduce_on_(MPI_Comm communicator, const char *path) {
    MPI_Comm own;
    if (PMPI_Comm_dup(communicator, &own) != MPI_SUCCESS)
        return TMR_IO_ERROR;
    tmr_transport_ transport = {sizeof transport, &own, 0, 0, 0, tmr_mpi_send_, tmr_mpi_receive_};
    MPI_Comm_rank(own, &transport.rank);
    MPI_Comm_size(own, &transport.ranks);
    MPI_Comm_rank(MPI_COMM_WORLD, &transport.world_rank);
    tmr_status status = tmr_reduce_(&transport, path);
    MPI_Comm_free(&own);
    return status;
}

static inline int tmr_mpi_on_finalize_(MPI_Comm self, int key, void *value, void *extra) {
    (void)self, (void)key, (void)value, (void)extra;
    (void)tmr_mpi_reduce_on_(MPI_COMM_WORLD, NULL);
    return MPI_SUCCESS;
}

#ifdef TMR_DISABLE
#define TMR_MPI_IS_DISABLED_ 1
#else
#define TMR_MPI_IS_DISABLED_ 0
#endif

static inline tmr_status tmr_mpi_reduce(MPI_Comm communicator, const char *path) {
    if (TMR_MPI_IS_DISABLED_)
        return TMR_OK;
    if (!tmr_mpi_is_running_())
        return TMR_UNAVAILABLE;
    const char *objection = tmr_mpi_objection_to_(communicator);
    if (!objection)
        return tmr_mpi_reduce_on_(communicator, path ? path : "");
    (void)tmr_diagnose(TMR_WARNING, "bad_communicator",
                       "tmr_mpi_reduce wrote nothing: its argument %s", objection);
    return TMR_INVALID;
}

/* MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF. */
static inline tmr_status tmr_mpi_reduce_at_finalize(void) {
    int key = 0;
    if (TMR_MPI_IS_DISABLED_)
        return TMR_OK;
    int registered = tmr_mpi_is_running_() &&
                     MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, tmr_mpi_on_finalize_, &key,
                                            NULL) == MPI_SUCCESS &&
                     MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL) == MPI_SUCCESS;
    return registered ? TMR_OK : TMR_UNAVAILABLE;
}

#ifdef __cplusplus
}
#endif
#endif
