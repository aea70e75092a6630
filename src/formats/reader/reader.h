/* What the parts of the profile reader share. Keys may come in any order. Unknown ones are ignored,
 * and a known one of the wrong type is an error.
 *
 * Functions that give false or NULL have left the cause in the reader or in its input. */
#ifndef TMR_FORMATS_READER_READER_H
#define TMR_FORMATS_READER_READER_H

#include "formats/reader/json_input.h"

struct reader {
    struct json_input *input;
    tmr_profile *profile;
    struct index words; /* the kinds of nodes and the names of notes, kept once each */
    uint64_t lists_of_notes;
    bool has_all_metrics; /* the file's "metrics" have been read */

    /* The first thing that was wrong. */
    tmr_status status;
    char cause[256];
    struct text_position position; /* line 0 if the cause has none */
    const tmr_profile_node *node;  /* the one being read, which stays once something is wrong */
};

static inline bool reader_is_fine(const struct reader *in) {
    return in->status == TMR_OK && !in->input->fault;
}

/* Gives false. A reader that is not fine any more keeps its first cause. */
PRINTF_LIKE(2, 3) bool reader_refuse(struct reader *in, const char *format, ...);

/* Gives `success` back. */
bool reader_allocated(struct reader *in, bool success);

/* Goes inside the value that is due, and gives its depth; 0 if it opens with another bracket. */
size_t reader_enter(struct reader *in, const char *key, char bracket);

/* An object whose known keys may each come once. */
struct members {
    size_t depth;
    const char *const *keys; /* up to a NULL */
    unsigned seen;           /* one bit for each */
    unsigned key;            /* the place among them of the current member's */
};

/* Goes to the next member with a known key. False at the end. */
bool reader_next_member(struct reader *in, struct members *members);

static inline bool members_had(const struct members *members, unsigned key) {
    return members->seen >> key & 1;
}

/* These take a member's value, or NULL if it is missing. */
const char *reader_text(struct reader *in, const json_t *json, const char *key);
bool reader_count(struct reader *in, const json_t *json, const char *key, uint64_t *count);

/* The same as reader_text(), but the text lasts as long as the profile. */
const char *reader_keep_text(struct reader *in, const json_t *json, const char *key);

/* The metric of this name. Until the file declares it, it has no unit. */
struct profile_metric *reader_metric(struct reader *in, const char *name);

#endif
