#include "gpu/cuda/stopwatch.h"

#include "gpu/cuda/blocking_calls.h"
#include "gpu/cuda/calls.h"
#include "gpu/cuda/memory_calls.h"
#include "gpu/ledger.h"
#include "gpu/listeners.h"
#include "gpu/state.h"
#include "support/clock.h"

static struct handlers {
    blocking_test *has_blocked;
    bookkeeper *keep_books;
} handlers_by_id[MOST_CALLBACK_IDS];

/* Of the call that this thread is in. The start is 0 outside one. */
static THREAD_LOCAL uint64_t call_start, ledger_mark_at_start;

static bool has_handler(CUpti_CallbackId id) {
    return handlers_by_id[id].has_blocked || handlers_by_id[id].keep_books;
}

CUptiResult stopwatch_enable(CUpti_SubscriberHandle subscriber) {
    for (CUpti_CallbackId id = 1; id < MOST_CALLBACK_IDS; id++) {
        const char *function = call_name(id);
        if (function)
            handlers_by_id[id] =
                (struct handlers){blocking_test_of(function), bookkeeper_of(function)};
        if (has_handler(id))
            CUPTI_TRY(cuda.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id));
    }
    return CUPTI_SUCCESS;
}

bool stopwatch_takes(CUpti_CallbackId id) {
    return id < MOST_CALLBACK_IDS && has_handler(id) && !gpu_calls_are_own;
}

void stopwatch_start(void) {
    ledger_mark_at_start = ledger_mark();
    call_start = clock_now();
}

static enum wait_reason reason_of(const struct gpu_call *call) {
    if (call_name_fits(call->function, "cuCtxSynchronize"))
        return WAIT_FOR_DEVICE;
    return call->kind == CALL_COPY || strstr(call->function, "Synchronize") ? WAIT_FOR_STREAM
                                                                            : WAIT_IN_FREE;
}

static void tell_of_wait(const struct gpu_call *call, uint64_t nanoseconds) {
    char name[64] = "";
    for (size_t i = 0; i < sizeof name - 1 && call->function[i] && call->function[i] != '_'; i++)
        name[i] = call->function[i];
    TELL_LISTENERS(waited, (&(struct gpu_wait){name, nanoseconds, call->device, reason_of(call)}));
}

void stopwatch_stop(CUpti_CallbackId id, const CUpti_CallbackData *data, bool captured) {
    if (!call_start) /* it began before we subscribed */
        return;
    struct gpu_call call;
    struct memory_call done = {&call, clock_now() - call_start, ledger_mark_at_start};
    call_start = 0;
    call = call_from_callback(id, data);
    call.captured = captured;
    const struct handlers *handlers = &handlers_by_id[id];
    if (handlers->has_blocked && !captured && handlers->has_blocked(&call))
        tell_of_wait(&call, done.nanoseconds);
    if (handlers->keep_books && !call.failed)
        handlers->keep_books(&done);
}
