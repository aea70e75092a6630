/* Times the GPU's work for only a share of the time, which saves the cost of most records.
 *
 * A window is a stretch of time in which launches get records. Every moment is equally likely to
 * lie in one, so the launches in windows are a fair sample, whatever the program's own period. Only
 * the beginning is timed in full, so that a short run needs no estimates. */
#ifndef TMR_GPU_WINDOWS_H
#define TMR_GPU_WINDOWS_H

#include "gpu/backend.h"
#include "support/clock.h"

#define TIMED_SHARE_SETTING "TMR_GPU_TIMED_SHARE"

/* A window waits this long for a device's witness. Longer gaps must be found in another way. */
#define LONG_PAUSE (50 * MILLISECOND)

enum timing_role {
    TIMED,
    WITNESS, /* just after a window: its record only tells when the GPU went on, and may not come */
    UNTIMED
};

struct timing {
    enum timing_role role;
    uint32_t window; /* equal for two launches if all between them got records too */
    bool is_sampled; /* it is timed by chance, and so stands for others */
};

/* With records on. The share is in millionths. Until this is called, all launches are timed. */
void windows_begin(const struct gpu_backend *recording, uint64_t share);

/* The next launch is taken for the first. */
void windows_restart(void);

/* Whether some launches go untimed. */
bool windows_are_in_use(void);

/* Whether the device's last launch was timed, and its next one is sure to get a record. */
bool windows_await_witness(unsigned device);

/* As a call that gives work enters: turns records on or off if that is due. If it is timed, they
 * stay on until windows_let_go(). */
struct timing windows_enter(const struct gpu_call *call);

/* Of the program's latest such call on this thread. */
struct timing windows_timing_of_call(void);

/* Between these, on one thread, records are on. They do not nest. */
void windows_hold_open(void);
void windows_let_go(void);

#endif
