/* The page is fixed but for the profile, which its script reads as JSON. */
#include "formats/html/html.h"

#include "formats/findings/findings.h"
#include "formats/html/short_names.h"
#include "formats/html/sources.h"
#include "formats/json.h"
#include "profile/gather.h"
#include "profile/stalls.h"

#include <string.h>

static const unsigned char BEFORE_PROFILE[] = {
#include "before_profile.inc"
};

static const unsigned char AFTER_PROFILE[] = {
#include "after_profile.inc"
};

/* Only "<" can end a script element or change how it is parsed, and JSON has it only in strings. */
static ssize_t write_escaped(void *stream, const char *text, size_t size) {
    const char *end = text + size;
    for (const char *bracket; (bracket = memchr(text, '<', (size_t)(end - text)));
         text = bracket + 1) {
        (void)fwrite(text, 1, (size_t)(bracket - text), stream);
        (void)fputs("\\u003c", stream);
    }
    (void)fwrite(text, 1, (size_t)(end - text), stream);
    return (ssize_t)size; /* an error stays on the stream, where the caller finds it */
}

/* Takes over the value, which is NULL if memory ran out. */
static bool describe(const tmr_profile *profile, const char *key, json_t *value) {
    return json_object_set_new(profile->description, key, value) == 0;
}

static bool write_page(const tmr_profile *profile, tmr_profile_node *root, FILE *stream) {
    if (!describe(profile, "short_names", short_names_describe(root)))
        return false;
    FILE *escaping = fopencookie(stream, "w", (cookie_io_functions_t){.write = write_escaped});
    if (!escaping)
        return false;
    /* The page shows only the merged tree, and the threads' own would at least double its size. */
    tmr_profile merged = *profile;
    merged.root = root;
    merged.threads = merged.last_thread = NULL;

    (void)fwrite(BEFORE_PROFILE, 1, sizeof BEFORE_PROFILE, stream);
    bool written = json_write(&merged, escaping);
    written &= fclose(escaping) == 0;
    (void)fwrite(AFTER_PROFILE, 1, sizeof AFTER_PROFILE, stream);
    return written;
}

bool html_write(const void *subject, FILE *stream) {
    const tmr_profile *profile = subject;
    return write_page(profile, profile->root, stream);
}

bool html_write_run(const void *subject, FILE *stream) {
    const tmr_profile *profile = subject;
    if (profile_find_metric(profile, GPU_SAMPLES_METRIC) &&
        !describe(profile, "sources", sources_describe(profile)))
        return false;
    struct gathered gathered;
    bool written = gather_siblings(profile, profile->root, &gathered) &&
                   describe(profile, "findings", findings_as_json(profile, gathered.root)) &&
                   write_page(profile, gathered.root, stream);
    gathered_release(&gathered);
    return written;
}
