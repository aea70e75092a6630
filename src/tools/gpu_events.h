/* The GPU's side of <tmr/tool.h>. */
#ifndef TMR_TOOLS_GPU_EVENTS_H
#define TMR_TOOLS_GPU_EVENTS_H

#include <stdbool.h>
#include <tmr/tool.h>

enum {
    GPU_DOMAINS = TMR_DOMAIN_LAUNCH | TMR_DOMAIN_MEMORY | TMR_DOMAIN_MODULE,
    /* Beside the domains, in what subscribers want. */
    SAMPLES = 1 << 29,
    COMPLETIONS = 1 << 30
};

/* The way to the tools that have subscribed. */
struct publisher {
    bool (*is_wanted)(unsigned domains); /* any of these, in either phase */
    void (*event)(const tmr_event *event);
    void (*completion)(const tmr_completion *completion);
    void (*sample)(const tmr_gpu_sample *sample);
};

/* Gives NULL, or why not and what to do. Records, which slow every launch, only for completions. */
const char *gpu_events_start(const struct publisher *to, unsigned wanted);

void gpu_events_flush(void);
void gpu_events_finish(void);

#endif
