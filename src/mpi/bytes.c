/* The numbers here are the places of arguments, from 0, as the MPI standard has them. */
#include "mpi/bytes.h"

/* ---- Buffers ---- */

/* With no elements, the type need not be valid. */
static int64_t bytes_of(int64_t elements, mpi_word datatype) {
    int64_t size = 0;
    return elements > 0 && mpi.type_size(datatype, &size) == 0 ? elements * size : 0;
}

static int64_t typed(struct arguments given, int64_t elements, size_t type_at) {
    return elements > 0 ? bytes_of(elements, handle(given, type_at, mpi.datatype)) : 0;
}

/* A count, with its type after it. */
static int64_t buffer(struct arguments given, size_t count_at) {
    return typed(given, count(given, count_at), count_at + 1);
}

static int64_t sum_of_counts(struct arguments given, size_t counts_at, int parts) {
    int64_t elements = 0;
    for (int i = 0; i < parts; i++)
        elements += count_among(given, counts_at, (size_t)i);
    return elements;
}

/* Counts, then displacements, then one type. */
static int64_t buffer_v(struct arguments given, size_t counts_at, int parts) {
    return typed(given, sum_of_counts(given, counts_at, parts), counts_at + 2);
}

/* The same, with a type for each part. */
static int64_t buffer_w(struct arguments given, size_t counts_at, int parts) {
    int64_t bytes = 0;
    for (size_t i = 0; i < (size_t)parts; i++)
        bytes += bytes_of(count_among(given, counts_at, i),
                          handle_among(given, counts_at + 2, i, mpi.datatype));
    return bytes;
}

/* ---- Communicators ---- */

static int ask(int (*query)(mpi_word, int *), struct arguments given, size_t communicator_at) {
    int answer = 0;
    (void)query(handle(given, communicator_at, mpi.communicator), &answer);
    return answer;
}

static int peers(struct arguments given, size_t communicator_at) {
    bool has_two_groups = ask(mpi.is_between_groups, given, communicator_at);
    return ask(has_two_groups ? mpi.remote_size : mpi.size, given, communicator_at);
}

static int neighbours(struct arguments given, size_t communicator_at) {
    int topology = ask(mpi.topology, given, communicator_at);
    if (topology == mpi.cartesian)
        return 2 * ask(mpi.dimensions, given, communicator_at);
    mpi_word communicator = handle(given, communicator_at, mpi.communicator);
    int out = 0;
    if (topology == mpi.graph)
        (void)mpi.graph_neighbours(communicator, ask(mpi.rank, given, communicator_at), &out);
    else
        (void)mpi.distributed_neighbours(communicator, &(int){0}, &out, &(int){0});
    return out;
}

/* The communicator follows the root. */
static bool is_root(struct arguments given, size_t root_at) {
    int root = integer(given, root_at);
    return ask(mpi.is_between_groups, given, root_at + 1)
               ? root == mpi.root_of_group
               : root == ask(mpi.rank, given, root_at + 1);
}

/* Between two groups, the root's own sends nothing. */
static bool sends_to_root(struct arguments given, size_t root_at) {
    return integer(given, root_at) >= 0;
}

static bool has_target(struct arguments given, size_t rank_at) {
    return integer(given, rank_at) != mpi.no_process;
}

/* ---- To one rank, or to a file ---- */

int64_t sent_by_message(struct arguments given) {
    return has_target(given, 3) ? buffer(given, 1) : 0;
}

int64_t sent_by_write(struct arguments given) {
    return buffer(given, 2);
}

int64_t sent_by_write_at(struct arguments given) {
    return buffer(given, 3);
}

static bool only_fetches(struct arguments given, size_t operation_at) {
    return handle(given, operation_at, mpi.operation) == mpi.no_operation;
}

int64_t sent_by_get_accumulate(struct arguments given) {
    return has_target(given, 6) && !only_fetches(given, 10) ? buffer(given, 1) : 0;
}

int64_t sent_by_fetch_and_op(struct arguments given) {
    return typed(given, has_target(given, 3) && !only_fetches(given, 5), 2);
}

int64_t sent_by_compare_and_swap(struct arguments given) {
    return typed(given, has_target(given, 4), 3);
}

/* ---- From the root ---- */

int64_t sent_by_broadcast(struct arguments given) {
    return is_root(given, 3) ? buffer(given, 1) : 0;
}

int64_t sent_by_scatter(struct arguments given) {
    return is_root(given, 6) ? peers(given, 7) * buffer(given, 1) : 0;
}

int64_t sent_by_scatter_v(struct arguments given) {
    return is_root(given, 7) ? buffer_v(given, 1, peers(given, 8)) : 0;
}

/* ---- Reductions ---- */

int64_t sent_by_all_reduce(struct arguments given) {
    return buffer(given, 2);
}

int64_t sent_by_reduce(struct arguments given) {
    return sends_to_root(given, 5) ? buffer(given, 2) : 0;
}

int64_t sent_by_reduce_scatter(struct arguments given) {
    return typed(given, sum_of_counts(given, 2, ask(mpi.size, given, 5)), 3);
}

int64_t sent_by_reduce_scatter_block(struct arguments given) {
    return ask(mpi.size, given, 5) * buffer(given, 2);
}

/* ---- Gathering. In place, a rank's part is described with those that it receives. ---- */

static int64_t own_part(struct arguments given, size_t communicator_at) {
    if (!is_in_place(given))
        return buffer(given, 1);
    return typed(given, count_among(given, 4, (size_t)ask(mpi.rank, given, communicator_at)), 6);
}

int64_t sent_by_all_gather(struct arguments given) {
    return buffer(given, is_in_place(given) ? 4 : 1);
}

int64_t sent_by_all_gather_v(struct arguments given) {
    return own_part(given, 7);
}

int64_t sent_by_gather(struct arguments given) {
    return sends_to_root(given, 6) ? sent_by_all_gather(given) : 0;
}

int64_t sent_by_gather_v(struct arguments given) {
    return sends_to_root(given, 7) ? own_part(given, 8) : 0;
}

/* ---- A part for each ---- */

int64_t sent_by_all_to_all(struct arguments given) {
    return peers(given, 6) * sent_by_all_gather(given);
}

int64_t sent_by_all_to_all_v(struct arguments given) {
    return buffer_v(given, is_in_place(given) ? 5 : 1, peers(given, 8));
}

int64_t sent_by_all_to_all_w(struct arguments given) {
    return buffer_w(given, is_in_place(given) ? 5 : 1, peers(given, 8));
}

int64_t sent_by_to_neighbours(struct arguments given) {
    return neighbours(given, 6) * buffer(given, 1);
}

int64_t sent_by_to_neighbours_v(struct arguments given) {
    return buffer_v(given, 1, neighbours(given, 8));
}

int64_t sent_by_to_neighbours_w(struct arguments given) {
    return buffer_w(given, 1, neighbours(given, 8));
}
