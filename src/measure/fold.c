#include "measure/fold.h"

#include "core/settings.h"
#include "core/state.h"
#include "support/guard.h"
#include "support/numbered.h"

#include <stdlib.h>
#include <string.h>

static _Atomic bool has_folded;

void fold_room_release(struct fold_room *room) {
    if (!room->allocated)
        return;
    GUARD_THREAD();
    free(room->allocated);
}

static const char *fold(struct fold_room *room, const char *label) {
    if (!label || !label_has_number(label, NUMBERS_ALONE))
        return label;
    char *pattern = room->bytes;
    size_t size = strlen(label) + 1;
    if (size > sizeof room->bytes) {
        GUARD_THREAD();
        if (!(pattern = room->allocated = malloc(size)))
            return label;
    }
    label_to_pattern(pattern, label, NUMBERS_ALONE);
    return pattern;
}

const char *fold_at_start(struct fold_room *room, const char *label) {
    /* The region of `tmr run` has the program's name, such as python3.12. */
    if (!setting_is_on(SETTING_FOLD) || process.run_stage == RUN_BEGINNING)
        return label;
    if (!load_relaxed(&has_folded))
        store_relaxed(&has_folded, true);
    return fold(room, label);
}

const char *fold_at_stop(struct fold_room *room, const char *label) {
    return load_relaxed(&has_folded) ? fold(room, label) : label;
}
