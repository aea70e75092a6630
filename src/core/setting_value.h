/* Reads what was typed for a setting, by its type. */
#ifndef TMR_CORE_SETTING_VALUE_H
#define TMR_CORE_SETTING_VALUE_H

#include "support/buffer.h"

#include <tmr/component.h>

/* `complaint` says what was wanted instead, if the value is bad. */
struct setting_value {
    struct buffer text, complaint;
    uint64_t number;
};

/* Into a value that is all zeros. */
void setting_value_read(const tmr_setting *setting, const char *given, struct setting_value *value);

void setting_value_release(struct setting_value *value);

#endif
