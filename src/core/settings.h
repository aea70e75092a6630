/* The settings: one table for the core's, to which components and tools add theirs. */
#ifndef TMR_CORE_SETTINGS_H
#define TMR_CORE_SETTINGS_H

#include "core/path.h"

#include <jansson.h>
#include <stdbool.h>
#include <tmr/component.h>

enum setting_id {
    SETTING_ENABLED,
    SETTING_COMPONENTS,
    SETTING_OUTPUT,
    SETTING_REPORT,
    SETTING_PLUGINS,
    SETTING_SNAPSHOT_INTERVAL,
    SETTING_SIGNALS,
    SETTING_MAX_DEPTH,
    SETTING_MAX_NODES,
    SETTING_MAX_FUNCTIONS,
    SETTING_ADOPT_MAIN,
    SETTING_FOLD,
    CORE_SETTING_COUNT
};

/* Reads the core's settings from the environment. */
void settings_init(void);

/* Adds a component's setting and reads it. One that exists already is shared. */
tmr_status settings_declare(const tmr_setting *declaration);

tmr_status settings_change(const char *name, const char *value);

/* Text is valid for ever. A path is absolute or one of the words in path.h; NULL if memory ran out.
 */
const char *setting_text(enum setting_id id);
uint64_t setting_number(enum setting_id id);

/* Who writes a file, which decides what is added to its name to keep it apart from others. */
enum writer {
    WRITER_PROCESS, /* a rank's number, and one for each further copy of libtmr */
    WRITER_JOB,     /* only the second: one rank writes for all */
    WRITER_ANYONE   /* neither: all add to the same file */
};

/* As setting_text(), for a setting that has been declared. */
const char *setting_path(const char *name, enum writer writer);

/* False if it has its default only because nothing else was said. */
bool setting_is_given(const char *name);

/* Even while the process is quiet. */
bool setting_names_file(const char *name);

static inline bool setting_is_on(enum setting_id id) {
    return setting_number(id) != 0;
}

/* Whether a TMR_* variable is set, or the program has started tmr or changed a setting. */
bool settings_want_profile(void);

/* Looks for TMR_* variables that name no setting. A component may still declare one, so at start-up
 * only near misses count, and at the end only the rest. */
void settings_warn_of_unknown(bool near_misses);

/* A setting and its value as given, counting from 0; NULL at the end. */
const tmr_setting *settings_at(size_t index, const char **given);

/* Every setting as it was given. NULL if memory runs out. */
json_t *settings_describe(void);

#endif
