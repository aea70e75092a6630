/* This copy of libtmr's hooks for `tmr run`, and the ELF note by which it finds them. */
#include "adapters/nvtx.h"
#include "components/cpu_sampling/helpers.h"
#include "components/cpu_sampling/interrupts.h"
#include "components/cpu_sampling/scope.h"
#include "components/cpu_sampling/watcher.h"
#include "gpu/cuda_start.h"
#include "preload/protocol.h"
#include "process/exit.h"
#include "process/signals.h"
#include "process/whole_run.h"
#include "support/notes.h"
#include "support/streams.h"

static void begin(sigaction_function *real_sigaction) {
    signals_hide_from_program(real_sigaction);
    whole_run_begin();
    nvtx_set_root(tmr_here());
}

__attribute__((used)) const struct run_hooks run_hooks = {begin, nvtx_attach, cuda_start_announce,
                                                          signals_stand_in, exit_is_immediate};

__attribute__((used))
const struct more_hooks more_run_hooks = {stream_was_redirected, whole_run_before_fclose_of_stderr,
                                          whole_run_before_closing, nvtx_attach_extension};

static bool is_sampling(void) {
    return sampling_is_on && interrupts_are_ours();
}

__attribute__((used)) const struct sampling_hooks run_sampling_hooks = {
    is_sampling, watcher_add_this_thread, sampling_helpers_pause, sampling_helpers_start};

DEFINE_NOTE(NOTE_OF_RUN_HOOKS,
            NOTE_WORD(run_hooks) NOTE_WORD(more_run_hooks) NOTE_WORD(run_sampling_hooks));
