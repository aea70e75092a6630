#include "sweep/judge.h"

#include "support/arena.h"
#include "sweep/rounding.h"
#include "sweep/space.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_UNSTEADY_CHUNKS = 4096
};

struct judge {
    const struct memory_span *spans;
    size_t span_count, chunk_count;
    struct digester *digester;
    struct arena arena;

    /* The digests of all chunks. */
    uint64_t *before, *wanted, *now;

    /* Where the program's own shape differs from itself, the bytes that it left the last time. */
    bool *is_unsteady;
    char **wanted_bytes;
    size_t unsteady_count;

    unsigned lessons;
    char chunk[CHUNK_BYTES];
};

void judge_close(struct judge *judge) {
    if (judge->digester)
        repeats()->close_digester(judge->digester);
    arena_release(&judge->arena);
    free(judge);
}

struct judge *judge_open(const struct memory_span *spans, size_t count) {
    struct judge *judge = calloc(1, sizeof *judge);
    if (!judge)
        return NULL;
    judge->spans = spans;
    judge->span_count = count;
    for (size_t i = 0; i < count; i++)
        judge->chunk_count += chunks_in(spans[i]);
    size_t chunks = judge->chunk_count;
    if ((judge->before = ARENA_ARRAY(&judge->arena, uint64_t, chunks)) &&
        (judge->wanted = ARENA_ARRAY(&judge->arena, uint64_t, chunks)) &&
        (judge->now = ARENA_ARRAY(&judge->arena, uint64_t, chunks)) &&
        (judge->is_unsteady = ARENA_ARRAY(&judge->arena, bool, chunks)) &&
        (judge->wanted_bytes = ARENA_ARRAY(&judge->arena, char *, chunks)) &&
        (judge->digester = repeats()->open_digester(spans, count)) &&
        repeats()->digest(judge->digester, judge->before))
        return judge;
    judge_close(judge);
    return NULL;
}

/* ---- Chunks ---- */

typedef bool chunk_test(struct judge *judge, size_t number, struct memory_span chunk);

/* Digests memory as it is now, and stops at the first chunk that fails. */
static bool all_chunks_pass(struct judge *judge, chunk_test *passes) {
    if (!repeats()->digest(judge->digester, judge->now))
        return false;
    size_t number = 0;
    for (size_t i = 0; i < judge->span_count; i++) {
        struct memory_span span = judge->spans[i];
        for (uint64_t done = 0; done < span.bytes; done += CHUNK_BYTES) {
            uint64_t left = span.bytes - done;
            struct memory_span chunk = {span.address + done,
                                        left < CHUNK_BYTES ? left : CHUNK_BYTES};
            if (!passes(judge, number++, chunk))
                return false;
        }
    }
    return true;
}

static bool learn_chunk(struct judge *judge, size_t number, struct memory_span chunk) {
    judge->is_unsteady[number] |= judge->lessons > 1 && judge->now[number] != judge->wanted[number];
    judge->wanted[number] = judge->now[number];
    if (judge->lessons < JUDGE_LESSONS || !judge->is_unsteady[number] ||
        ++judge->unsteady_count > MOST_UNSTEADY_CHUNKS)
        return true;
    judge->wanted_bytes[number] = ARENA_ARRAY(&judge->arena, char, chunk.bytes);
    return judge->wanted_bytes[number] && repeats()->read(chunk, judge->wanted_bytes[number]);
}

static bool is_as_wanted(struct judge *judge, size_t number, struct memory_span chunk) {
    const char *wanted = judge->wanted_bytes[number];
    return judge->now[number] == judge->wanted[number] ||
           (wanted && repeats()->read(chunk, judge->chunk) &&
            differ_only_by_rounding(wanted, judge->chunk, chunk.bytes));
}

static bool is_as_before(struct judge *judge, size_t number, struct memory_span chunk) {
    return judge->now[number] == judge->before[number];
}

/* ---- Verdicts ---- */

bool judge_learn(struct judge *judge) {
    judge->lessons++;
    return all_chunks_pass(judge, learn_chunk);
}

bool judge_saw_change(const struct judge *judge) {
    return memcmp(judge->before, judge->wanted, judge->chunk_count * sizeof *judge->before) != 0;
}

bool judge_allows_rounding(const struct judge *judge) {
    return judge->unsteady_count > 0;
}

bool judge_accepts(struct judge *judge) {
    return all_chunks_pass(judge, is_as_wanted);
}

bool judge_finds_restored(struct judge *judge) {
    return all_chunks_pass(judge, is_as_before);
}
