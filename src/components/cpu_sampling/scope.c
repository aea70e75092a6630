#include "components/cpu_sampling/scope.h"

#include "support/fast_clock.h"
#include "support/words.h"

_Atomic bool sampling_is_on;
_Atomic pid_t flushing_thread;

static _Atomic bool borrows_main, is_default_component;

void scope_read_settings(void) {
    borrows_main = tmr_setting_number("TMR_ADOPT_MAIN") != 0;
    is_default_component = word_is_listed(tmr_setting_get("TMR_COMPONENTS"), CPU_SAMPLING);
}

bool scope_locate(const struct position *position, struct whereabouts *where) {
    *where = position_whereabouts(position, borrows_main);
    if (where->is_left_out)
        return false;
    return where->region ? where->interests & WANTS_SAMPLES : is_default_component;
}

static bool is_engine_with_no_region(const struct position *position) {
    return position && load_relaxed(&position->is_engine) && !load_relaxed(&position->top);
}

bool scope_has_waits(const struct position *position, bool is_in_python) {
    return is_in_python ||
           (position && !is_engine_with_no_region(position) &&
            (load_relaxed(&position->top) || load_relaxed(&position->gpu_calls) > 0));
}

bool scope_can_explain_gaps(const struct position *position, const struct call_path *path) {
    return scope_has_waits(position, call_path_has_python(path)) &&
           !is_engine_with_no_region(position);
}

tmr_node *scope_lent_node(const struct position *position) {
    return is_engine_with_no_region(position) ? position_lent_node(position) : NULL;
}

void scope_begin_sample(struct sampled_thread *thread, enum sample_kind kind,
                        struct whereabouts where, uint64_t nanoseconds) {
    struct sample *sample = &thread->sample;
    memset(sample, 0, offsetof(struct sample, path.sites));
    sample->kind = kind;
    sample->thread = thread->id;
    sample->time = fast_clock_now();
    sample->nanoseconds = nanoseconds;
    sample->region = where.region;
    sample->is_in_own_region = where.opener != NULL;
}
