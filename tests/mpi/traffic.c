/* An MPI program that knows nothing of tmr. The argument says what it does. */
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

enum {
    ROOM = 1000,
    MOST_RANKS = 8,
    THREADS = 3
};

static int rank, ranks, next, previous;
static double out[ROOM], in[ROOM];

/* Rank 2 comes late. The first prints how long it has waited by its own clock. */
static void late(void) {
    double waited = 0;
    for (int step = 0; step < 10; step++) {
        (void)usleep(rank == 2 ? 150000 : 10000);
        double start = MPI_Wtime();
        MPI_Allreduce(out, in, 100, MPI_DOUBLE, MPI_SUM, WORLD);
        waited += MPI_Wtime() - start;
    }
    if (rank == 0)
        printf("%f\n", waited);
}

static void point_to_point(void) {
    MPI_Datatype triple;
    MPI_Type_vector(3, 1, 2, MPI_DOUBLE, &triple);
    MPI_Type_commit(&triple);
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Irecv(in, 5, triple, previous, 0, WORLD, &requests[0]);
    MPI_Isend(out, 5, triple, next, 0, WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses);
    MPI_Type_free(&triple);
    MPI_Send(out, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    MPI_Sendrecv(out, 7, MPI_INT, next, 0, in, 7, MPI_INT, previous, 0, WORLD, statuses);
    MPI_Recv_init(in, 11, MPI_CHAR, previous, 0, WORLD, &requests[0]);
    MPI_Send_init(out, 11, MPI_CHAR, next, 0, WORLD, &requests[1]);
    for (int i = 0; i < 2; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, statuses); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void collectives(void) {
    int rising[MOST_RANKS];
    int own[MOST_RANKS];
    int places[MOST_RANKS];
    for (int i = 0; i < MOST_RANKS; i++) {
        rising[i] = i + 1;
        own[i] = rank + 1;
        places[i] = 10 * i;
    }
    MPI_Bcast(out, 10, MPI_INT, 1, WORLD);
    MPI_Reduce(out, in, 3, MPI_DOUBLE, MPI_SUM, 0, WORLD);
    MPI_Scatter(out, 2, MPI_INT, in, 2, MPI_INT, 0, WORLD);
    MPI_Scatterv(out, rising, places, MPI_INT, in, rank + 1, MPI_INT, 0, WORLD);
    MPI_Gather(out, 4, MPI_INT, in, 4, MPI_INT, 0, WORLD);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): MPI's constant
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, rising, places, MPI_INT, WORLD);
    MPI_Alltoall(out, 2, MPI_DOUBLE, in, 2, MPI_DOUBLE, WORLD);
    MPI_Alltoallv(out, rising, places, MPI_INT, in, own, places, MPI_INT, WORLD);
    MPI_Reduce_scatter(out, in, rising, MPI_DOUBLE, MPI_SUM, WORLD);
    MPI_Comm ring;
    MPI_Cart_create(WORLD, 1, &ranks, (int[]){1}, 0, &ring);
    MPI_Neighbor_alltoall(out, 3, MPI_INT, in, 3, MPI_INT, ring);
    MPI_Comm_free(&ring);
}

static void one_sided(void) {
    MPI_Win window;
    double *memory;
    MPI_Win_allocate(sizeof in, sizeof *in, MPI_INFO_NULL, WORLD, (void *)&memory, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 6, MPI_DOUBLE, next, 0, 6, MPI_DOUBLE, window);
    MPI_Get(in, 2, MPI_DOUBLE, next, 10, 2, MPI_DOUBLE, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

static void file(void) {
    MPI_File handle;
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, &handle);
    MPI_File_write_at_all(handle, 800L * rank, out, 100, MPI_DOUBLE, &(MPI_Status){0});
    MPI_File_close(&handle);
}

static void *exchange(void *tag) {
    for (int i = 0; i < 100; i++)
        MPI_Sendrecv(out, 1, MPI_INT, next, *(int *)tag, &(int){0}, 1, MPI_INT, previous,
                     *(int *)tag, WORLD, &(MPI_Status){0});
    return NULL;
}

static void threads(void) {
    pthread_t workers[THREADS];
    int tags[THREADS];
    for (int i = 0; i < THREADS; i++) {
        tags[i] = i;
        (void)pthread_create(&workers[i], NULL, exchange, &tags[i]);
    }
    for (int i = 0; i < THREADS; i++)
        (void)pthread_join(workers[i], NULL);
}

/* An error must reach the program as it would without tmr. */
static int errs(void) {
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    return MPI_Send(out, 1, MPI_DATATYPE_NULL, next, 0, WORLD) != MPI_SUCCESS;
}

/* As mpi4py does, it uses MPI 4's form wherever it finds that. */
static int broadcasts(void) {
    int (*large)(void *, MPI_Count, MPI_Datatype, int, MPI_Comm) = NULL;
    *(void **)&large = dlsym(RTLD_DEFAULT, "MPI_Bcast_c");
    int number = rank == 0 ? 42 : 0;
    if (large)
        large(&number, 1, MPI_INT, 0, WORLD);
    else
        MPI_Bcast(&number, 1, MPI_INT, 0, WORLD);
    return number == 42;
}

int main(int argc, char **argv) {
    const char *what = argv[1];
    int has_threads = strcmp(what, "threads") == 0;
    MPI_Init_thread(&argc, &argv, has_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &(int){0});
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    next = (rank + 1) % ranks;
    previous = (rank + ranks - 1) % ranks;
    if (has_threads)
        threads();
    if (strcmp(what, "late") == 0)
        late();
    if (strcmp(what, "everything") == 0) {
        point_to_point();
        collectives();
        one_sided();
        file();
    }
    if (strcmp(what, "late to end") == 0 && rank == 1)
        (void)sleep(1);
    int failed =
        (strcmp(what, "error") == 0 && !errs()) || (strcmp(what, "large") == 0 && !broadcasts());
    MPI_Finalize();
    return failed;
}
