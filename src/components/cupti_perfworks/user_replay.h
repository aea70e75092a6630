/* Has the code of a tmr_bundle_execute() run once for each pass, from the same GPU memory. One
 * thread replays at a time. */
#ifndef TMR_COMPONENTS_CUPTI_PERFWORKS_USER_REPLAY_H
#define TMR_COMPONENTS_CUPTI_PERFWORKS_USER_REPLAY_H

#include "components/cupti_perfworks/targets.h"
#include "gpu/cuda/library.h"

/* The component's hook. */
int user_replay_pass(void *context, tmr_node *node, tmr_pass_event event);

/* These watch for what would make it unsafe to restore the memory. */
void user_replay_before_call(const struct gpu_call *call, const struct work *work);
void user_replay_after_call(const struct gpu_call *call);
void user_replay_on_module(const tmr_module *module, bool loaded);
void user_replay_before_release(void);
void user_replay_before_context_ends(CUcontext context);

#endif
