#ifndef TMR_SWEEP_COMPONENT_H
#define TMR_SWEEP_COMPONENT_H

#include <tmr/component.h>

extern const tmr_component gpu_sweep_component;

#endif
