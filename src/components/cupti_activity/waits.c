#include "components/cupti_activity/waits.h"

#include "components/cupti_activity/traced_region.h"
#include "gpu/listeners.h"

static tmr_metric *gpu_wait;

bool waits_get_metrics(void) {
    gpu_wait = tmr_metric_get("gpu_wait", "ns", TMR_EXCLUSIVE);
    return gpu_wait && tmr_metric_set_sporadic(gpu_wait) == TMR_OK;
}

static void on_wait(const struct gpu_wait *wait) {
    tmr_node *region = traced_caller();
    if (!region)
        return;
    tmr_node_record(region, gpu_wait, (double)wait->nanoseconds);
    tmr_node_annotate_text(region, "waited_in", wait->function);
}

void waits_listen(void) {
    static struct gpu_listener listener = {.waited = on_wait};
    gpu_listen(&listener);
}
