/* tmr merge: the profiles of many processes as one. */
#include "cli/cli.h"
#include "cli/timelines.h"
#include "formats/json.h"
#include "profile/processes.h"
#include "support/progress.h"

#include <limits.h>

static const char *output;

static const struct flag flags[] = {
    {"output", 'o', "FILE", "the merged profile; standard output by default", &output}, {NULL}};

static void merge_profiles(int count, char **files) {
    struct merge merge = {0};
    struct progress progress = {"merging"};
    for (int i = 0; i < count; i++) {
        progress_show(&progress, (size_t)i, (size_t)count);
        tmr_profile *part = NULL;
        tmr_error error;
        const char *conflict = NULL;
        tmr_status status = try_to_load_profile(files[i], &part, &error);
        tmr_status merged = status == TMR_OK ? processes_add(&merge, part, &conflict) : status;
        if (merged == TMR_OK) {
            tmr_profile_free(part);
            continue;
        }
        progress_clear(&progress);
        if (conflict)
            die("%s: metric \"%s\" has another unit or kind than in the files before it",
                input_name(files[i]), conflict);
        if (status == TMR_OK && merged == TMR_INVALID)
            die("%s: too many metrics: a merge holds at most %d", input_name(files[i]),
                MOST_PROFILE_METRICS);
        die("%s", status == TMR_OK ? "out of memory" : error.text);
    }
    progress_clear(&progress);
    tmr_profile *total = processes_finish(&merge);
    need_memory(total);
    write_output(output, json_write, total);
    tmr_profile_free(total);
}

static int run(int count, char **files) {
    for (int i = 0; i < count; i++)
        refuse_to_overwrite(output, files[i]);
    warn_of_repeated_files(count, files);
    if (is_timeline(files[0]))
        timelines_join(count, files, output);
    else
        merge_profiles(count, files);
    return 0;
}

const struct verb merge_verb = {"merge",
                                "FILES...",
                                "merge the profiles, or the timelines, of several processes",
                                "  tmr merge -o job.json tmr-solver-*.json && tmr report job.json\n"
                                "  tmr merge tmr-solver-*.json | tmr report -\n",
                                flags,
                                1,
                                INT_MAX,
                                false,
                                run};
