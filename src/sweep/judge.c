#include "sweep/judge.h"

#include "support/arena.h"
#include "sweep/rounding.h"
#include "sweep/space.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_UNSTEADY_CHUNKS = 4096,
    LESSONS = 4,
    LESSONS_IF_UNSTEADY = 12 /* so that the words which can vary are seen to */
};

/* One in which the program's own shape differs from itself. */
struct unsteady_chunk {
    char bytes[CHUNK_BYTES]; /* as the last lesson left them */
    bool word_varies[CHUNK_BYTES / WORD_BYTES];
};

struct judge {
    const struct memory_span *spans;
    size_t span_count, chunk_count;
    struct digester *digester;
    struct arena arena;

    /* The digests of all chunks. */
    uint64_t *before, *wanted, *now;

    struct unsteady_chunk **unsteady; /* NULL for the other chunks */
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
        (judge->unsteady = ARENA_ARRAY(&judge->arena, struct unsteady_chunk *, chunks)) &&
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
        for (uint64_t done = 0; done < judge->spans[i].bytes; done += CHUNK_BYTES)
            if (!passes(judge, number++, part_of(judge->spans[i], done, CHUNK_BYTES)))
                return false;
    }
    return true;
}

static bool learn_chunk(struct judge *judge, size_t number, struct memory_span chunk) {
    bool has_changed = judge->lessons > 1 && judge->now[number] != judge->wanted[number];
    struct unsteady_chunk *unsteady = judge->unsteady[number];
    judge->wanted[number] = judge->now[number];
    if (!has_changed || (!unsteady && ++judge->unsteady_count > MOST_UNSTEADY_CHUNKS))
        return true;
    if (!repeats()->read(chunk, judge->chunk))
        return false;
    if (unsteady)
        mark_differences(unsteady->bytes, judge->chunk, chunk.bytes, unsteady->word_varies);
    else if (!(unsteady = judge->unsteady[number] =
                   ARENA_NEW(&judge->arena, struct unsteady_chunk)))
        return false;
    memcpy(unsteady->bytes, judge->chunk, chunk.bytes);
    return true;
}

static bool is_as_wanted(struct judge *judge, size_t number, struct memory_span chunk) {
    const struct unsteady_chunk *unsteady = judge->unsteady[number];
    return judge->now[number] == judge->wanted[number] ||
           (unsteady && repeats()->read(chunk, judge->chunk) &&
            differ_only_by_rounding(unsteady->bytes, judge->chunk, chunk.bytes,
                                    unsteady->word_varies));
}

static bool is_as_before(struct judge *judge, size_t number, struct memory_span chunk) {
    return judge->now[number] == judge->before[number];
}

/* ---- Verdicts ---- */

bool judge_wants_lesson(const struct judge *judge) {
    return judge->lessons < (judge->unsteady_count ? LESSONS_IF_UNSTEADY : LESSONS);
}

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
