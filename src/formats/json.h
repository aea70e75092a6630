/* The vocabulary of the profile file, which the writer and the reader share. */
#ifndef TMR_FORMATS_JSON_H
#define TMR_FORMATS_JSON_H

#include "profile/profile.h"

#include <math.h>

#define FORMAT_NAME "tmr"

enum {
    FORMAT_VERSION = 1
};

/* What the reader refuses, besides more than MOST_PROFILE_METRICS. */

/* A billion nodes, in the merged tree and a thread's, at 2 kB each. */
#define MOST_FILE_BYTES (UINT64_C(4) << 40)

enum {
    /* tmr's own trees end after about 900. Much code recurses over them, so stacks set the limit.
     */
    MOST_LEVELS = 4096,
    /* A stretch is the text from one node, value, metric, thread, diagnostic or description to the
     * next. Its limit stops a huge string, and endless input that adds nothing to the profile. */
    MOST_STRETCH_BYTES = 64 << 20
};

/* Other numbers are written as reals. */
static inline bool is_exact_integer(double number) {
    return fabs(number) <= 0x1p53 && number == (double)(int64_t)number;
}

static const char *const STATISTIC_KEYS[STATISTIC_COUNT] = {
    [TMR_STAT_COUNT] = "count",
    [TMR_STAT_SUM] = "sum",
    [TMR_STAT_SELF] = "self",
    [TMR_STAT_MEAN] = "mean",
    [TMR_STAT_MIN] = "min",
    [TMR_STAT_MAX] = "max",
    [TMR_STAT_STDDEV] = "stddev",
    [TMR_STAT_THREADS] = "threads",
    [TMR_STAT_THREAD_MAX] = "thread_max",
    [TMR_STAT_PROCESSES] = "processes",
    [TMR_STAT_PROCESS_MIN] = "process_min",
    [TMR_STAT_PROCESS_MEAN] = "process_mean",
    [TMR_STAT_PROCESS_MAX] = "process_max",
    [TMR_STAT_SLOWEST_PROCESS] = "slowest_process",
    [TMR_STAT_IMBALANCE] = "imbalance",
    [TMR_STAT_P50] = "p50",
    [TMR_STAT_P90] = "p90",
    [TMR_STAT_P99] = "p99",
    [STAT_WEIGHT] = "weight"};

static const char *const METRIC_KIND_NAMES[] = {
    [TMR_INCLUSIVE] = "inclusive", [TMR_EXCLUSIVE] = "exclusive", [TMR_GAUGE] = "gauge"};

static const char *const SEVERITY_NAMES[] = {
    [TMR_WARNING] = "warning", [TMR_CRITICAL] = "critical"};

/* A file_writer for a profile. */
bool json_write(const void *subject, FILE *stream);

/* As tmr_profile_load(), from a stream that errors call by this name. */
tmr_status json_read(FILE *stream, const char *name, tmr_profile **profile, tmr_error *error);

#endif
