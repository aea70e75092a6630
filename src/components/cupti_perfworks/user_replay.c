#include "components/cupti_perfworks/user_replay.h"

#include "components/cupti_perfworks/gate.h"
#include "components/cupti_perfworks/options.h"
#include "components/cupti_perfworks/session.h"
#include "gpu/cuda/checkpoint.h"
#include "gpu/cuda/contexts.h"
#include "gpu/cuda/cubin.h"

#define FREED "it released memory that it had not allocated"

enum {
    MOST_ALLOCATIONS = 1024,
    MOST_REFUSALS = 3 /* in a row. Each try costs the lead's laps their passes. */
};

static _Atomic(struct target *) replayed;

/* Under the lock of the replay's session. */
static struct session *session;
static struct checkpoint checkpoint;

static _Atomic(CUcontext) held_context;  /* a capture may delay freeing the copy */
static _Atomic(CUcontext) saved_context; /* while the copy may be restored */
static _Atomic(const char *) objection;  /* to restoring it */

/* Those made since the save, which it does not cover. */
static pthread_mutex_t allocations_lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t allocations[MOST_ALLOCATIONS];
static _Atomic size_t allocation_count;

/* ---- Watching ---- */

static uint64_t address_of(const struct gpu_call *call) {
    struct decoded_call decoded;
    call_decode(call, &decoded);
    return decoded.call.address ? *decoded.call.address : 0;
}

static void note_free(uint64_t address) {
    HOLD_MUTEX(&allocations_lock);
    size_t i = 0;
    while (i < allocation_count && allocations[i] != address)
        i++;
    if (i < allocation_count)
        allocations[i] = allocations[--allocation_count];
    else if (address)
        objection = FREED;
}

void user_replay_before_call(const struct gpu_call *call, const struct work *work) {
    if (!saved_context)
        return;
    bool is_here = call->context == saved_context;
    bool is_replayed = work->lead && work->lead == replayed;
    if (call->kind == CALL_FREE)
        note_free(address_of(call));
    else if (call_gives_work(call) && !is_here)
        objection = "a second CUDA context was given work";
    else if (call_gives_work(call) && !is_replayed)
        objection = "other code used the GPU meanwhile";
}

void user_replay_after_call(const struct gpu_call *call) {
    if (!saved_context || call->kind != CALL_ALLOCATE || call->failed || !address_of(call))
        return;
    HOLD_MUTEX(&allocations_lock);
    if (allocation_count < MOST_ALLOCATIONS)
        allocations[allocation_count++] = address_of(call);
    else
        objection = "it makes too many allocations";
}

static bool may_have_variables(const tmr_module *module) {
    struct image image;
    bool may_have = !cubin_read(module, &image) || image_has_variables(&image);
    arena_release(&image.arena);
    return may_have;
}

void user_replay_on_module(const tmr_module *module, bool loaded) {
    if (saved_context && loaded && may_have_variables(module))
        objection = "it loaded a module that has __device__ variables, as only a first lap does";
}

void user_replay_before_release(void) {
    gate_enter(NULL);
    objection = FREED;
    gate_leave();
}

void user_replay_before_context_ends(CUcontext context) {
    struct session *ending = session_find(context);
    if (context != held_context || !ending)
        return;
    USE(ending);
    held_context = NULL;
    objection = "its CUDA context ended";
    checkpoint_free(&checkpoint);
}

/* ---- Running again ---- */

static bool decline(struct target *lead, const char *why) {
    lead->refusals++;
    tmr_diagnose(TMR_WARNING, "not_replayed",
                 "\"%.80s\" is not run again for its counters, because %s; if running it again "
                 "does no harm, set TMR_GPU_RESTORE=off",
                 tmr_node_label(lead->node), why);
    return false;
}

/* NULL if there is none that may be waited for. */
static CUcontext context_in_use(void) {
    if (!gpu_is_usable() || gpu_is_capturing())
        return NULL;
    CUcontext context = context_current();
    size_t cursor = 0;
    return context ? context : contexts_next(&cursor);
}

static bool save(struct target *lead) {
    session_close_range(session);
    batch_pause(&session->batch);
    checkpoint_free(&checkpoint);
    const char *why_not = checkpoint_save(&checkpoint, session->context);
    objection = NULL;
    allocation_count = 0;
    saved_context = held_context = checkpoint.context;
    return !why_not || decline(lead, why_not);
}

static bool may_replay(const struct target *lead) {
    CUcontext context =
        options.replays_kernels || lead->refusals >= MOST_REFUSALS ? NULL : context_in_use();
    struct session *own = context ? session_of(context) : NULL;
    return own && session_acquire(own, lead) && own->batch.passes > 1;
}

static bool begin(struct target *lead) {
    CUcontext context = context_in_use();
    if (!context || !(session = session_of(context)))
        return false;
    USE(session);
    bool wanted =
        session_is_ready(session) && session->batch.passes > 1 && (!options.restores || save(lead));
    if (wanted) {
        batch_drop_cycle(&session->batch, lead);
        (void)batch_needs_pass(&session->batch, lead);
        target_take_lead(lead);
        lead->replay = FIRST_RUN;
    }
    batch_resume(&session->batch, lead, 0);
    return wanted;
}

static bool restore(struct target *lead) {
    if (!objection && allocation_count > 0)
        objection = "it kept memory that it allocated, as a first lap often does";
    if (objection)
        return decline(lead, objection);
    lead->refusals = 0;
    batch_pause(&session->batch);
    if (checkpoint_restore(&checkpoint))
        return true;
    tmr_diagnose(TMR_CRITICAL, "restore_failed",
                 "the GPU's memory could not be restored after \"%.80s\", and may be damaged",
                 tmr_node_label(lead->node));
    return false;
}

static bool end_run(struct session *used, const struct target *lead) {
    USE(used);
    (void)session_check(used, batch_end_lap(&used->batch, lead));
    batch_resume(&used->batch, lead, 0);
    return batch_needs_pass(&used->batch, lead) && !used->failed;
}

static bool prepare_next_run(struct target *lead) {
    bool needed = false;
    lead->lap_is_open = false;
    for (struct session *used = sessions_first(); used; used = used->next)
        needed |= end_run(used, lead);
    USE(session);
    needed =
        needed && gpu_is_usable() && !gpu_is_capturing() && (!options.restores || restore(lead));
    batch_resume(&session->batch, lead, 0);
    lead->lap_is_open = needed;
    lead->replay = RERUN;
    return needed;
}

static void end(struct target *lead) {
    lead->lap_is_open = false;
    for (struct session *used = sessions_first(); used; used = used->next)
        (void)end_run(used, lead);
    lead->replay = NOT_REPLAYING;
    USE(session);
    saved_context = NULL;
    if (checkpoint.context && gpu_is_usable() && !gpu_is_capturing()) {
        held_context = NULL;
        batch_pause(&session->batch);
        checkpoint_free(&checkpoint);
    }
    batch_resume(&session->batch, lead, 0);
}

int user_replay_pass(void *context, tmr_node *node, tmr_pass_event event) {
    struct target *lead = target_of(node);
    struct target *nobody = NULL;
    if (!lead || (event == TMR_PASSES_BEGIN &&
                  (!may_replay(lead) || !atomic_compare_exchange_strong(&replayed, &nobody, lead))))
        return false;
    gate_enter(options.restores ? context_in_use() : NULL);
    bool again = event == TMR_PASSES_BEGIN ? begin(lead)
                                           : event == TMR_PASSES_NEXT && prepare_next_run(lead);
    if (event == TMR_PASSES_END)
        end(lead);
    gate_leave();
    if (event == TMR_PASSES_END || (event == TMR_PASSES_BEGIN && !again))
        replayed = NULL;
    return again;
}
