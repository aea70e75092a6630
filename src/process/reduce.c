/* Merges the ranks' profiles along a binomial tree, in the order of the ranks.
 *
 * Whatever fails, a rank sends and receives all its messages, so that no other hangs. The outcome
 * goes back down the tree: if it is bad, the ranks write their own files after all.
 *
 * A rank may wait for others for any length of time. It does not hold the output lock then, so that
 * a signal or a timer can still save its own profile. */
#include "core/diagnostics.h"
#include "core/state.h"
#include "formats/json.h"
#include "output/output.h"
#include "process/finish.h"
#include "profile/processes.h"
#include "support/buffer.h"
#include "support/guard.h"
#include "support/locks.h"

#include <stdlib.h>
#include <tmr/transport.h>

enum {
    CHUNK_BYTES = 1 << 16
};

struct reduction {
    const tmr_transport_ *transport;
    struct merge merge;
    tmr_status status;
    bool has_measured; /* some rank so far */
};

struct envelope {
    uint64_t length;
    uint32_t status, has_measured;
};

static void note(struct reduction *reduction, tmr_status status) {
    if (reduction->status == TMR_OK)
        reduction->status = status;
}

static void send_bytes(struct reduction *reduction, int rank, const void *bytes, size_t count) {
    if (reduction->transport->send(reduction->transport->context, rank, bytes, (int)count) != 0)
        note(reduction, TMR_IO_ERROR);
}

static void receive_bytes(struct reduction *reduction, int rank, void *bytes, size_t count) {
    if (reduction->transport->receive(reduction->transport->context, rank, bytes, (int)count) != 0)
        note(reduction, TMR_IO_ERROR);
}

static size_t chunk_at(size_t offset, size_t length) {
    return length - offset < CHUNK_BYTES ? length - offset : CHUNK_BYTES;
}

/* Frees the part. */
static void add(struct reduction *reduction, tmr_profile *part) {
    GUARD_IO();
    const char *conflict = NULL;
    note(reduction, part ? processes_add(&reduction->merge, part, &conflict) : TMR_NO_MEMORY);
    if (conflict)
        warn("metric_conflict",
             "the ranks cannot be merged: metric \"%.80s\" differs in unit or kind", conflict);
    tmr_profile_free(part);
}

static tmr_profile *decode(const struct buffer *text) {
    GUARD_IO();
    tmr_profile *profile = NULL;
    FILE *stream = text->failed ? NULL : fmemopen(text->bytes, text->length, "r");
    if (stream) {
        (void)json_read(stream, "a rank's profile", &profile, NULL);
        (void)fclose(stream);
    }
    return profile;
}

/* Through a static buffer, so that it needs no memory to drain a message. */
static void receive_text(struct reduction *reduction, int rank, size_t length,
                         struct buffer *text) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static char chunk[CHUNK_BYTES];
    HOLD_MUTEX(&lock);
    for (size_t offset = 0; offset < length; offset += CHUNK_BYTES) {
        receive_bytes(reduction, rank, chunk, chunk_at(offset, length));
        buffer_add_bytes(text, chunk, chunk_at(offset, length));
    }
}

static void receive_from(struct reduction *reduction, int rank) {
    struct envelope envelope = {0};
    struct buffer text = {0};
    receive_bytes(reduction, rank, &envelope, sizeof envelope);
    receive_text(reduction, rank, envelope.length, &text);
    note(reduction, (tmr_status)envelope.status);
    reduction->has_measured |= envelope.has_measured != 0;
    if (reduction->status == TMR_OK)
        add(reduction, decode(&text));
    buffer_release(&text);
}

static bool encode(const tmr_profile *profile, char **text, size_t *length) {
    GUARD_IO();
    FILE *stream = open_memstream(text, length);
    bool written = stream && json_write(profile, stream) && !ferror(stream);
    return stream && fclose(stream) == 0 && written;
}

static void send_to(struct reduction *reduction, int rank, const tmr_profile *profile) {
    char *text = NULL;
    size_t length = 0;
    if (reduction->status == TMR_OK && !encode(profile, &text, &length))
        note(reduction, TMR_NO_MEMORY);
    struct envelope envelope = {reduction->status == TMR_OK ? length : 0, reduction->status,
                                reduction->has_measured};
    send_bytes(reduction, rank, &envelope, sizeof envelope);
    for (size_t offset = 0; offset < envelope.length; offset += CHUNK_BYTES)
        send_bytes(reduction, rank, text + offset, chunk_at(offset, envelope.length));
    free(text);
}

static tmr_profile *own_profile(struct reduction *reduction) {
    HOLD_LONG(output_lock());
    tmr_profile *profile;
    note(reduction, output_take_profile(&profile));
    json_t *described = profile ? profile_process(profile) : NULL;
    json_object_set_new(described, "rank", json_integer(reduction->transport->world_rank));
    json_object_del(described, "worker"); /* whatever its parent looks like, MPI knows better */
    return profile;
}

/* From here on a signal must not write this rank's own profile, which may have the same name. */
static tmr_status write_total(const tmr_profile *total, const char *path) {
    HOLD_LONG(output_lock());
    tmr_status status = output_for_job(total, path);
    if (!path && status == TMR_OK)
        (void)finish_output(true);
    return status;
}

/* A rank's children are at the distances below its lowest set bit, and its parent at that bit. */
static tmr_status reduce(const tmr_transport_ *transport, const char *path, bool has_measured) {
    struct reduction reduction = {transport, .has_measured = has_measured};
    int64_t rank = transport->rank;
    int64_t reach = 1;
    add(&reduction, own_profile(&reduction));
    for (; !(rank & reach) && reach < transport->ranks; reach *= 2)
        if (rank + reach < transport->ranks)
            receive_from(&reduction, (int)(rank + reach));
    tmr_profile *total = processes_finish(&reduction.merge);
    note(&reduction, total ? TMR_OK : TMR_NO_MEMORY);
    if (rank > 0)
        send_to(&reduction, (int)(rank - reach), total);
    else if (reduction.status == TMR_OK && reduction.has_measured)
        note(&reduction, write_total(total, path));
    tmr_profile_free(total);

    uint32_t outcome = reduction.status;
    if (rank > 0)
        receive_bytes(&reduction, (int)(rank - reach), &outcome, sizeof outcome);
    while ((reach /= 2) > 0)
        if (rank + reach < transport->ranks)
            send_bytes(&reduction, (int)(rank + reach), &outcome, sizeof outcome);
    return (tmr_status)outcome;
}

/* Gives whether this rank has something to write. */
static bool stop_measuring(void) {
    HOLD_LONG(output_lock());
    return finish_measuring();
}

tmr_status tmr_reduce_(const tmr_transport_ *transport, const char *path) {
    if (!transport)
        return refuse_null(__func__);
    GUARD_THREAD();
    process_prepare();
    if (path)
        return reduce(transport, path, process.duty == DUTY_WRITE);
    tmr_status status = reduce(transport, NULL, stop_measuring());
    HOLD_LONG(output_lock());
    (void)finish_output(status == TMR_OK);
    return status;
}
