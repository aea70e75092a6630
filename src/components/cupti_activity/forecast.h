/* Guesses from the calls alone when each device works, since untimed launches leave no record.
 *
 * Each stream is taken to run its launches one after the other, for their usual times. Threads may
 * overwrite each other's guesses. Times are by the clock that regions use. */
#ifndef TMR_COMPONENTS_CUPTI_ACTIVITY_FORECAST_H
#define TMR_COMPONENTS_CUPTI_ACTIVITY_FORECAST_H

#include "components/cupti_activity/estimates.h"

struct outlook {
    uint64_t free_from; /* 0 before the device's first launch */
    bool is_unsure;     /* it may still run work whose usual time is not known */
};

/* The calling thread launches work whose usual time is this, or 0 if unknown. Gives the device's
 * outlook before that. */
struct outlook forecast_add_launch(unsigned device, const void *stream, uint64_t now,
                                   uint64_t usual_time);

/* These two are about the calling thread's last launch. It will have no record: */
void forecast_mark_unseen(void);

/* When the work with no record on its device's other streams ends; 0 if there has been none. */
uint64_t forecast_others_unseen_until(void);

void forecast_note_wait(const struct gpu_wait *wait);

struct device_time forecast_device_time(void);

void forecast_reset(void);

#endif
