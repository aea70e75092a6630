/* Start-up, which the first call of any kind sets off, and the calls that change what it set up. */
#include "builtin.h"
#include "core/dependencies.h"
#include "core/diagnostics.h"
#include "core/plugins.h"
#include "core/settings.h"
#include "measure/stack.h"
#include "output/output.h"
#include "process/background.h"
#include "process/exit.h"
#include "process/fork.h"
#include "process/signals.h"
#include "process/whole_run.h"
#include "process/worker.h"
#include "support/clock.h"
#include "support/guard.h"
#include "support/streams.h"

/* ---- The hooks of core/state.h ---- */

static void prepare_once(void) {
    process.began = clock_read(CLOCK_REALTIME);
    fork_install_handlers();
    streams_init();
    output_init();
    background_init();
    plugins_init();
    threads_init(stack_close_at_thread_exit);
    settings_init();
    builtin_register();
}

static void prepare(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, prepare_once);
}

static void follow_enabled_setting(void) {
    HOLD(LOCK_REGISTRY);
    process_handle(setting_is_on(SETTING_ENABLED) ? EVENT_TURNED_ON : EVENT_TURNED_OFF);
    if (process_is_off())
        threads_doze_if_idle();
}

/* Threads that get here together each do it all. Waiting for one another could deadlock with the
 * dynamic loader's lock, which a constructor holds. */
static void load_tools(void) {
    prepare();
    follow_enabled_setting();
    if (process_is_stopped())
        return;
    keep_loaded(prepare);
    dependencies_load();
    plugins_load();
    builtin_tools_configure();
}

static void follow_background_settings(void) {
    if (whole_run_is_bystander())
        return;
    background_follow_settings();
    signals_follow_setting();
}

static void start(void) {
    load_tools();
    bool has_laps_to_save = process_is_off() && threads_first();
    if (process_is_stopped() ? !has_laps_to_save : configuring_here())
        return;
    settings_warn_of_unknown(true);
    follow_background_settings();
    process_handle(EVENT_SET_UP);
}

static void take_on(enum duty duty) {
    GUARD_THREAD();
    if (duty == DUTY_FINALIZE) {
        (void)atomic_compare_exchange_strong(&process.duty, &(enum duty){DUTY_NONE}, duty);
        exit_finalizes_components_first();
        return;
    }
    /* The region of `tmr run` is no reason to write. */
    if (process.run_stage == RUN_BEGINNING || atomic_exchange(&process.duty, duty) == duty)
        return;
    if (process.run_stage == IN_RUN) {
        whole_run_claim_output();
        follow_background_settings();
    }
    streams_keep_stderr();
    streams_keep_at_exit();
}

struct process_hooks process_hooks = {prepare, load_tools, start, take_on};

__attribute__((weak)) bool process_starts_only_on_demand;

/* A tool must see the first launch, which may come before any call to tmr. */
__attribute__((constructor(101))) static void load_tools_early(void) {
    GUARD_THREAD();
    if ((tmr_configure || builtin_tools_are_asked_for()) && !process_starts_only_on_demand)
        load_tools();
}

/* ---- The program's calls ---- */

tmr_status tmr_force_configure(void (*configure)(void)) {
    if (!configure)
        return refuse_null(__func__);
    GUARD_THREAD();
    load_tools();
    configure_once(configure);
    return TMR_OK;
}

tmr_status tmr_component_register(const tmr_component *component) {
    if (!component)
        return refuse_null(__func__);
    GUARD_THREAD();
    prepare();
    tmr_status status = registry_add(component);
    if (status != TMR_OK)
        return status;
    const tmr_component *hooks = &registry_find(word_trimmed(component->name))->hooks;
    const code_address code[] = {(code_address)hooks->init,     (code_address)hooks->start,
                                 (code_address)hooks->stop,     (code_address)hooks->flush,
                                 (code_address)hooks->finalize, (code_address)hooks->peek,
                                 (code_address)hooks->reset,    (code_address)hooks->after_fork,
                                 (code_address)hooks->pass,     (code_address)hooks->survives_fork};
    for (size_t i = 0; i < COUNT_OF(code); i++)
        keep_loaded(code[i]);
    plans_invalidate();
    return TMR_OK;
}

tmr_status tmr_set(const char *setting, const char *value) {
    if (!setting || !value)
        return refuse_null(__func__);
    if (process_is_finalized())
        return TMR_FINALIZED;
    GUARD_THREAD();
    prepare();
    if (strcmp(setting, WORKER_ANNOUNCEMENT) == 0) {
        worker_begin(value);
        return TMR_OK;
    }
    tmr_status status = settings_change(setting, value);
    if (status == TMR_OK)
        start();
    plans_invalidate();
    return status;
}
