#include "mpi/requests.h"

#include "support/index.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    UNKNOWN = -1
};

/* Never freed: MPI uses its handles again. */
struct request {
    mpi_word handle;
    _Atomic int64_t bytes;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct index requests;

static uint32_t hash_of(const void *request) {
    return (uint32_t)hash_mix(*(const mpi_word *)request);
}

static bool has_handle(const void *request, const void *wanted) {
    return *(const mpi_word *)request == *(const mpi_word *)wanted;
}

static struct request *find(mpi_word wanted) {
    struct request *request = index_find(&requests, hash_of(&wanted), has_handle, &wanted);
    if (request)
        return request;
    (void)pthread_mutex_lock(&lock);
    request = index_find(&requests, hash_of(&wanted), has_handle, &wanted);
    (void)pthread_mutex_unlock(&lock);
    return request;
}

/* No other thread has the handle yet. */
static int64_t note(struct arguments given, int64_t bytes) {
    mpi_word made = handle_among(given, 6, 0, mpi.request);
    struct request *request = find(made);
    if (!request && (request = malloc(sizeof *request))) {
        request->handle = made;
        (void)pthread_mutex_lock(&lock);
        bool is_added = index_add(&requests, request, hash_of);
        (void)pthread_mutex_unlock(&lock);
        if (!is_added) {
            free(request);
            request = NULL;
        }
    }
    if (request)
        request->bytes = bytes;
    return bytes;
}

int64_t request_will_send(struct arguments given) {
    return note(given, sent_by_message(given));
}

int64_t request_will_receive(struct arguments given) {
    return note(given, 0);
}

void request_forget(struct arguments given) {
    struct request *request = given.words[0] ? find(handle_among(given, 0, 0, mpi.request)) : NULL;
    if (request)
        request->bytes = UNKNOWN;
}

static int64_t sum_of(struct arguments given, size_t requests_at, int request_count) {
    int64_t sum = 0;
    for (size_t i = 0; i < (size_t)request_count; i++) {
        const struct request *request = find(handle_among(given, requests_at, i, mpi.request));
        if (!request || request->bytes == UNKNOWN)
            return UNKNOWN;
        sum += request->bytes;
    }
    return sum;
}

int64_t sent_by_start(struct arguments given) {
    return sum_of(given, 0, 1);
}

int64_t sent_by_start_all(struct arguments given) {
    return sum_of(given, 1, integer(given, 0));
}
