/* The logs that settings ask for, written as tools of <tmr/tool.h>. Each is configured once, when
 * its setting names a file. */
#ifndef TMR_ADAPTERS_LOGS_H
#define TMR_ADAPTERS_LOGS_H

#include "support/buffer.h"

#include <tmr/tool.h>

struct log {
    tmr_setting setting;
    void (*configure)(void);
};

extern const struct log kernel_log, library_log, timeline, image_files;

/* NULL while the setting names no file. */
const char *log_path(const char *setting);

/* Writes the text where the setting says, and releases it. */
void log_write(const char *setting, struct buffer *text);

#endif
