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

bool scope_has_waits(const struct position *position, bool is_in_python) {
    if (!position)
        return is_in_python;
    return load_relaxed(&position->top) ||
           (!load_relaxed(&position->is_engine) &&
            (is_in_python || load_relaxed(&position->gpu_calls) > 0));
}

void scope_begin_sample(struct sampled_thread *thread, enum sample_kind kind, tmr_node *region,
                        uint64_t nanoseconds) {
    struct sample *sample = &thread->sample;
    memset(sample, 0, offsetof(struct sample, path.sites));
    sample->kind = kind;
    sample->thread = thread->id;
    sample->time = fast_clock_now();
    sample->nanoseconds = nanoseconds;
    sample->region = region;
}
