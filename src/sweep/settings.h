#ifndef TMR_SWEEP_SETTINGS_H
#define TMR_SWEEP_SETTINGS_H

#include <tmr/component.h>

#define SWEEP_SETTING "TMR_SWEEP"
#define SWEEP_LOG_SETTING "TMR_SWEEP_LOG"

/* Ends with a NULL name. */
extern const tmr_setting sweep_settings[];

#endif
