/* The GPU's side of <tmr/tool.h>. */
#ifndef TMR_TOOLS_GPU_EVENTS_H
#define TMR_TOOLS_GPU_EVENTS_H

#include <stdbool.h>
#include <tmr/tool.h>

enum {
    GPU_DOMAINS = TMR_DOMAIN_LAUNCH | TMR_DOMAIN_MEMORY | TMR_DOMAIN_MODULE,
    COMPLETIONS = 1 << 30 /* beside the domains, in what subscribers want */
};

/* The way to the tools that have subscribed. */
struct publisher {
    bool (*is_wanted)(unsigned domains); /* any of these, in either phase */
    void (*event)(const tmr_event *event);
    void (*completion)(const tmr_completion *completion);
};

/* Gives NULL, or why not and what to do. Records, which slow every launch, only for completions. */
const char *gpu_events_start(const struct publisher *to, bool with_completions);

void gpu_events_flush(void);
void gpu_events_finish(void);

#endif
