#include "core/diagnostics.h"

#include "core/state.h"
#include "storage/name.h"
#include "support/guard.h"
#include "support/invariant.h"
#include "support/locks.h"
#include "support/streams.h"
#include "support/utf8.h"

#include <string.h>
#include <unistd.h>

enum {
    LONGEST_MESSAGE = 1024,
    MOST_MESSAGES_PER_CODE = 16
};

static struct arena arena;

/* The list begins with the one entry that must not need memory. */
static struct profile_diagnostic out_of_memory = {
    .code = "out_of_memory", .message = "out of memory: some measurements are missing"};
static struct profile_diagnostic *const diagnostics = &out_of_memory;

/* For when there is no memory for escapes. */
static void copy_plain_ascii(char *plain, const char *message) {
    for (; *message; message++)
        *plain++ = (char)(*message >= ' ' && *message <= '~' ? *message : '?');
    *plain = '\0';
}

static void print_line(const char *prefix, const char *message) {
    GUARD_IO();
    struct buffer printable = {0};
    char plain[LONGEST_MESSAGE];
    utf8_add_printable(&printable, message);
    if (printable.failed)
        copy_plain_ascii(plain, message);
    FILE *stream = stream_borrow(STDERR_FILENO);
    if (stream)
        (void)fprintf(stream, "tmr: %s%s\n", prefix,
                      printable.failed ? plain : buffer_text(&printable));
    stream_give_back(stream);
    buffer_release(&printable);
}

void inform(const char *format, ...) {
    char message[LONGEST_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    print_line("", message);
}

/* With no message, any entry of the code will do. */
static struct profile_diagnostic *find(const char *code, const char *message) {
    INVARIANT(lock_is_held(LOCK_DIAGNOSTICS));
    size_t passed = 0;
    for (struct profile_diagnostic *entry = diagnostics; entry; entry = entry->next)
        if (strcmp(entry->code, code) == 0 && (!message || strcmp(entry->message, message) == 0 ||
                                               ++passed == MOST_MESSAGES_PER_CODE))
            return entry;
    return NULL;
}

static struct profile_diagnostic *add(tmr_severity severity, const char *code,
                                      const char *message) {
    struct profile_diagnostic *entry = ARENA_NEW(&arena, struct profile_diagnostic);
    if (!entry || !(entry->code = text_intern(code)) || !(entry->message = text_intern(message)))
        return &out_of_memory;
    entry->severity = severity;
    struct profile_diagnostic *last = diagnostics;
    while (last->next)
        last = last->next;
    return last->next = entry;
}

static bool count_again(const char *code) {
    HOLD(LOCK_DIAGNOSTICS);
    struct profile_diagnostic *entry = find(code, NULL);
    if (!entry || entry->count == 0)
        return false;
    entry->count++;
    return true;
}

/* Gives the entry, and whether this is its first time. */
static const struct profile_diagnostic *count(tmr_severity severity, const char *code,
                                              const char *message, bool by_message,
                                              bool *is_first) {
    HOLD(LOCK_DIAGNOSTICS);
    struct profile_diagnostic *entry = find(code, by_message ? message : NULL);
    if (!entry)
        entry = add(severity, code, message);
    *is_first = entry->count++ == 0;
    return entry;
}

static _Atomic(problem_observer *) observer;

void diagnostics_observe(problem_observer *function) {
    store_release(&observer, function);
}

struct problem {
    tmr_severity severity;
    const char *code;
    bool by_message;
    tmr_node *node;
};

PRINTF_LIKE(2, 0)
static void report(struct problem problem, const char *format, va_list arguments) {
    problem_observer *observe = load_acquire(&observer);
    bool silent = process_is_off() && problem.severity != TMR_CRITICAL;
    if (silent || (!problem.by_message && !observe && count_again(problem.code)))
        return;
    char message[LONGEST_MESSAGE];
    {
        GUARD_IO();
        (void)vsnprintf(message, sizeof message, format, arguments);
        bool is_first = false;
        const struct profile_diagnostic *entry =
            count(problem.severity, problem.code, message, problem.by_message, &is_first);
        if (is_first)
            print_line(entry->severity == TMR_CRITICAL ? "error: " : "warning: ", entry->message);
        /* A lost file must be told of, even if there is no memory to count that. */
        if (entry == &out_of_memory && problem.severity == TMR_CRITICAL && problem.by_message)
            print_line("error: ", message);
    }
    if (observe)
        observe(problem.node, problem.severity, problem.code, message);
}

#define REPORT(format, ...)                                                                        \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        report((struct problem){__VA_ARGS__}, format, arguments);                                  \
        va_end(arguments);                                                                         \
    } while (0)

tmr_status tmr_diagnose(tmr_severity severity, const char *code, const char *format, ...) {
    if (!code || !format || (severity != TMR_WARNING && severity != TMR_CRITICAL))
        return TMR_INVALID;
    REPORT(format, severity, code, false, NULL);
    return TMR_OK;
}

void warn_of_node(tmr_node *node, const char *code, const char *format, va_list arguments) {
    report((struct problem){TMR_WARNING, code, false, node}, format, arguments);
}

void diagnose_each(tmr_severity severity, const char *code, const char *format, ...) {
    REPORT(format, severity, code, true, NULL);
}

tmr_status refuse_null(const char *function) {
    warn("null_argument", "%s was given NULL, and did nothing", function);
    return TMR_INVALID;
}

tmr_status report_no_memory(void) {
    warn(out_of_memory.code, "%s", out_of_memory.message);
    return TMR_NO_MEMORY;
}

bool diagnostics_copy(tmr_profile *profile) {
    HOLD(LOCK_DIAGNOSTICS);
    for (const struct profile_diagnostic *entry = diagnostics; entry; entry = entry->next)
        if (entry->count > 0 && !profile_add_diagnostic(profile, entry))
            return false;
    return true;
}

void diagnostics_after_fork(void) {
    out_of_memory.count = 0;
    out_of_memory.next = NULL;
}
