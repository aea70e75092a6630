#include "adapters/trace_file.h"

#include "adapters/logs.h"
#include "formats/file.h"
#include "private/libraries.h"
#include "profile/host.h"
#include "support/clock.h"
#include "support/descriptor.h"
#include "support/guard.h"
#include "support/locks.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define DAY (UINT64_C(86400) * SECOND)

enum {
    BUFFER_BYTES = 1 << 16
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct buffer text;
static int file = -1;
static file_identity identity;
static const char *path; /* NULL until the first write */
static _Atomic bool has_ended;
static pid_t pid;

/* Readers keep microseconds in doubles, which blur times since 1970. Midnight is the same for all
 * ranks. */
static uint64_t origin;

static int add_bytes(const char *bytes, size_t length, void *buffer) {
    buffer_add_bytes(buffer, bytes, length);
    return 0;
}

static void add_name(const char *name) {
    json_t *string = json_from_text(*name ? name : "\"\"");
    text.failed |= json_dump_callback(string, add_bytes, &text, JSON_ENCODE_ANY) != 0;
    json_decref(string);
}

static void add_time(const char *key, uint64_t nanoseconds) {
    buffer_format(&text, ",\"%s\":%" PRIu64 ".%03" PRIu64, key, nanoseconds / 1000,
                  nanoseconds % 1000);
}

static void begin_array(uint64_t first_time) {
    pid = getpid();
    origin = (first_time ? first_time : clock_read(CLOCK_REALTIME)) / DAY * DAY;
    buffer_format(&text,
                  "[{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"args\":{\"name\":", pid);
    struct buffer name = {0};
    buffer_format(&name, host_rank() < 0 ? "%s" : "%s, rank %ld", program_invocation_short_name,
                  host_rank());
    add_name(buffer_text(&name));
    buffer_release(&name);
    buffer_format(&text, ",\"day\":%" PRIu64 "}}", origin / DAY);
}

static void add_event(const struct trace_event *event) {
    static const char *const heads[] = {[TRACE_SLICE] = "X\"",
                                        [TRACE_FLOW_START] = "s\"",
                                        [TRACE_FLOW_END] = "f\",\"bp\":\"e\"",
                                        [TRACE_COUNTER] = "C\"",
                                        [TRACE_THREAD_NAME] = "M\",\"name\":\"thread_name\""};
    buffer_format(&text, ",\n{\"ph\":\"%s,\"pid\":%d,\"tid\":%" PRIu32 ",", heads[event->type], pid,
                  event->thread);
    buffer_add(&text, event->type == TRACE_THREAD_NAME ? "\"args\":{\"name\":" : "\"name\":");
    add_name(event->name);
    if (event->type == TRACE_THREAD_NAME) {
        buffer_add(&text, "}}");
        return;
    }
    buffer_format(&text, ",\"cat\":\"%s\"", event->category);
    add_time("ts", event->start > origin ? event->start - origin : 0);
    if (event->type == TRACE_SLICE)
        add_time("dur", event->end > event->start ? event->end - event->start : 0);
    else if (event->type != TRACE_COUNTER) /* ids match across the processes of a file */
        buffer_format(&text, ",\"id\":\"0x%x%08" PRIx32 "\"", (unsigned)pid, event->flow);
    if (event->arguments)
        buffer_format(&text, ",\"args\":{%s}", event->arguments);
    buffer_add(&text, "}");
}

static bool file_is_ours(void) {
    return identity != NO_FILE && identity_of_descriptor(file) == identity;
}

static int why_text_failed(void) {
    return private_libraries_load()->no_jansson ? ELIBACC : ENOMEM;
}

/* Needs the lock. A process that is still quiet keeps its few events. */
static void write_out(void) {
    int flags = path ? O_WRONLY : O_WRONLY | O_TRUNC;
    if (has_ended || (text.length == 0 && !text.failed) ||
        !(path = path ? path : log_path(TRACE_SETTING)))
        return;
    GUARD_IO();
    int cause = text.failed ? why_text_failed() : 0;
    if (!file_is_ours()) {
        file = file_open(path, flags);
        cause = file < 0 ? errno : cause;
        identity = identity_of_descriptor(file);
    }
    if (!cause)
        cause = file_append(file, text.bytes, text.length);
    buffer_truncate(&text, 0);
    if (cause && !atomic_exchange(&has_ended, true))
        tmr_diagnose(TMR_CRITICAL, "log_not_written", TRACE_SETTING ": cannot write %s: %s", path,
                     strerror(cause));
}

void trace_add(const struct trace_event *event) {
    if (has_ended)
        return;
    HOLD_MUTEX(&lock);
    if (!pid)
        begin_array(event->start);
    add_event(event);
    /* The file is opened at once, so that it is not left to a snapshot beside the program. */
    if (!path || text.length >= BUFFER_BYTES)
        write_out();
    if (text.length >= (size_t)64 * BUFFER_BYTES) /* the setting has been turned off */
        has_ended = true;
}

/* A signal may have interrupted the thread that holds it, and the profile must not wait for that.
 */
static bool lock_comes_free(void) {
    bool taken = false;
    for (uint64_t deadline = clock_now() + SECOND;
         !(taken = pthread_mutex_trylock(&lock) == 0) && clock_now() < deadline;)
        clock_sleep(100 * MICROSECOND);
    return taken;
}

void trace_flush(void *unused) {
    if (has_ended || !lock_comes_free())
        return;
    write_out();
    (void)pthread_mutex_unlock(&lock);
}

void trace_finish(void (*add_last_events)(void)) {
    if (lock_comes_free()) {
        (void)pthread_mutex_unlock(&lock);
        add_last_events();
        HOLD_MUTEX(&lock);
        buffer_add(&text, pid ? "]\n" : "");
        write_out();
        if (file_is_ours())
            (void)close(file);
        has_ended = true; /* before a thread that waits for the lock can write past the bracket */
    }
    has_ended = true;
}
