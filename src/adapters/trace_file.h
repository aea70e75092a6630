/* The file of TMR_TRACE: a JSON array of events, streamed. Perfetto takes it without its last
 * bracket, so a crash loses only the buffer. Thread-safe. */
#ifndef TMR_ADAPTERS_TRACE_FILE_H
#define TMR_ADAPTERS_TRACE_FILE_H

#include <stdint.h>

#define TRACE_SETTING "TMR_TRACE"

/* Times are nanoseconds of CLOCK_REALTIME. */
struct trace_event {
    enum {
        TRACE_SLICE,
        TRACE_FLOW_START,
        TRACE_FLOW_END,
        TRACE_COUNTER, /* its arguments are the values, from `start` on */
        TRACE_THREAD_NAME
    } type;
    const char *name, *category;
    uint32_t thread;
    uint64_t start, end;
    uint32_t flow;
    const char *arguments; /* the members of a JSON object, or NULL */
};

void trace_add(const struct trace_event *event);

/* In the shape of a subscriber's callback. */
void trace_flush(void *unused);

void trace_finish(void (*add_last_events)(void));

#endif
