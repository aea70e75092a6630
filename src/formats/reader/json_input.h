/* JSON read piece by piece, in memory that does not grow with the input. This file steps through
 * the objects and arrays that its caller enters. jansson parses every key and every other value. */
#ifndef TMR_FORMATS_READER_JSON_INPUT_H
#define TMR_FORMATS_READER_JSON_INPUT_H

#include "formats/json.h"
#include "private/allocator.h"
#include "support/buffer.h"

enum input_fault {
    INPUT_IS_FINE,
    INPUT_UNREADABLE,
    INPUT_NO_MEMORY,
    INPUT_TRUNCATED,
    INPUT_INVALID,
    INPUT_TOO_DEEP,
    INPUT_TOO_LONG,        /* past MOST_FILE_BYTES */
    INPUT_STRETCH_TOO_LONG /* past MOST_STRETCH_BYTES */
};

enum {
    /* Each level of a tree is an array and an object. */
    MOST_NESTING = 2 * MOST_LEVELS + 16
};

/* Both count from 1, and a column is a character. */
struct text_position {
    uint64_t line, column;
};

/* After its first fault it reads as if all had ended. */
struct json_input {
    enum input_fault fault;
    char detail[JSON_ERROR_TEXT_LENGTH]; /* of what is unreadable or invalid */
    struct buffer key;                   /* of the member that json_input_next() has come to */

    FILE *stream;
    bool is_used_up;               /* more was asked for than there is */
    uint64_t offset, stretch;      /* in the stream: where the window and the stretch begin */
    struct text_position position; /* of the window's first byte */
    size_t at, end;                /* in the window */
    char window[1 << 16];

    size_t depth;
    bool value_is_due, is_first_item;
    char closers[MOST_NESTING]; /* the brackets that are still to come */

    uint64_t value_offset;
    json_t *value_to_release;
    struct scratch scratch;
};

/* Stands before the stream's one value, past any byte order mark. NULL if memory runs out. */
struct json_input *json_input_new(FILE *stream);
void json_input_free(struct json_input *in);

/* The next byte that is not white space, or EOF. */
int json_input_peek(struct json_input *in);

/* If the value that is due opens with this bracket, goes inside and gives its depth; otherwise 0.
 */
size_t json_input_enter(struct json_input *in, char bracket);

/* Goes to the next item of the object or array at this depth, whose value is then due. Skips what
 * is left of the item before. False at the end. */
bool json_input_next(struct json_input *in, size_t depth);

/* The value that is due, with all numbers as reals. It must not be changed, and lasts until the
 * next call. NULL after a fault. */
json_t *json_input_value(struct json_input *in);

/* Nothing but white space may be left. */
void json_input_expect_end(struct json_input *in);

/* Begins a new stretch, since something worth keeping was read. */
void json_input_note_progress(struct json_input *in);

/* Of the byte that was read last. */
struct text_position json_input_position(const struct json_input *in);

#endif
