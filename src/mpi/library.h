/* The MPI library that the program has.
 *
 * libtmr-mpi includes no mpi.h and links no MPI, so one build serves all. Each parameter of each
 * MPI function is an integer or a pointer, and takes one word of a register or of the stack, so a
 * call can be passed on without knowing its types. What does differ between libraries is here. */
#ifndef TMR_MPI_LIBRARY_H
#define TMR_MPI_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uintptr_t mpi_word;

/* How a Fortran handle of each type becomes C's. */
typedef mpi_word handle_converter(int handle);

struct mpi_library {
    bool is_known; /* if not, the rest is not set */
    size_t handle_bytes;
    mpi_word world, byte, no_operation, in_place, ignored_status;
    int no_process, root_of_group, cartesian, graph;
    mpi_word fortran_in_place;           /* either this, */
    const mpi_word *fortran_in_place_at; /* or where it will be */
    handle_converter *communicator, *datatype, *operation, *request;

    int (*type_size)(mpi_word datatype, int64_t *bytes);
    int (*rank)(mpi_word communicator, int *rank);
    int (*size)(mpi_word communicator, int *size);
    int (*remote_size)(mpi_word communicator, int *size);
    int (*is_between_groups)(mpi_word communicator, int *answer);
    int (*topology)(mpi_word communicator, int *kind);
    int (*dimensions)(mpi_word communicator, int *count);
    int (*graph_neighbours)(mpi_word communicator, int rank, int *count);
    int (*distributed_neighbours)(mpi_word communicator, int *in, int *out, int *is_weighted);
    int (*duplicate)(mpi_word communicator, mpi_word *copy);
    int (*free)(mpi_word *communicator);
    int (*send)(const void *bytes, int count, mpi_word datatype, int rank, int tag,
                mpi_word communicator);
    int (*receive)(void *bytes, int count, mpi_word datatype, int rank, int tag,
                   mpi_word communicator, mpi_word status);
};

/* From the first time that mpi_find_next() has found something. */
extern struct mpi_library mpi;

/* The function of this name that the caller would have got without tmr, or NULL. */
void *mpi_find_next(const char *name, const void *caller);

#endif
