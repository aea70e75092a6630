/* Sampling on each device that has been given work, and the work that waits for its samples.
 * Thread-safe. A device that fails says why, and does nothing more. */
#ifndef TMR_COMPONENTS_CUPTI_PM_SAMPLING_DEVICES_H
#define TMR_COMPONENTS_CUPTI_PM_SAMPLING_DEVICES_H

#include "components/cupti_common/metric_set.h"

#define SAMPLING "cupti_pm_sampling"

enum {
    MOST_DEVICES = 64
};

/* Before all else. */
void devices_configure(const struct metric_set *metrics, uint64_t interval);

/* Starts the device's sampling unless it runs. Gives the nanoseconds that that took. */
uint64_t device_start(uint32_t index);

/* Reads the last samples first. */
void device_stop(uint32_t index);

bool device_has_sampled(uint32_t index);
bool any_device_has_sampled(void);

/* Work with no node only keeps its share from the others. */
void device_add_work(uint32_t index, tmr_node *node, uint64_t start, uint64_t end);

/* Reads the samples, and records them on the work that they reach to; `for_good`, on all work. */
void devices_settle(bool for_good);

void devices_forget_work(void);

#endif
