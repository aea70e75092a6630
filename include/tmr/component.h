/* Components: things that measure. The built-in ones use this header and nothing more.
 *
 * The rules of <tmr/tmr.h> hold here too. Hooks may call any function of this header.
 */
#ifndef TMR_COMPONENT_H
#define TMR_COMPONENT_H

#include <tmr/tmr.h>

#ifdef TMR_DISABLE
#pragma GCC system_header
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Components ---- */

typedef enum tmr_setting_type {
    TMR_SETTING_TEXT,     /* read as given, without the spaces around it */
    TMR_SETTING_SWITCH,   /* read as "on" or "off", or as the number 1 or 0 */
    TMR_SETTING_PATH,     /* read as an absolute path with %n, %p, %h and %r filled in, or "none" */
    TMR_SETTING_COUNT,    /* read as a number */
    TMR_SETTING_DURATION, /* read as nanoseconds; "off" is 0, and is taken if it is the default */
    TMR_SETTING_CHOICE,   /* read as the place of the word among the `choices`, from 0 */
    TMR_SETTING_SHARE     /* such as 10% or 0.1, up to the whole; read as millionths */
} tmr_setting_type;

typedef struct tmr_setting {
    const char *name; /* begins with TMR_ */
    tmr_setting_type type;
    const char *default_value, *description;
    uint64_t least, most; /* of a count or a duration; a `most` of 0 is no limit */
    const char *choices;  /* such as "laps, kernel" */
} tmr_setting;

/* What the `pass` hook is told during a tmr_bundle_execute() or a TMR_PASSES. A pass is one run of
 * that code; only the first is measured as the lap. */
typedef enum tmr_pass_event {
    TMR_PASSES_BEGIN, /* the lap has started: answer non-zero to hear the other two */
    TMR_PASSES_NEXT,  /* the code has run: answer non-zero to have it run again, unmeasured */
    TMR_PASSES_END    /* it will not run again */
} tmr_pass_event;

/* Any hook may be NULL. A component with `flush` or `finalize` counts as deferred: its values may
 * arrive after their lap has stopped, as a GPU's do. */
typedef struct tmr_component {
    size_t size; /* sizeof(tmr_component): lets the struct grow */
    const char *name, *description;
    void *context;         /* passed to every hook */
    size_t lap_size;       /* scratch bytes for each running lap: aligned, not cleared */
    int start_priority;    /* lower starts first and stops last; wall_clock has INT_MAX */
    int finalize_priority; /* lower is flushed and finalized first; output comes after all */

    /* Once, before the first start. On failure, point *why_not at the reason and what to do. */
    tmr_status (*init)(void *context, const char **why_not);

    /* On the lap's thread. */
    void (*start)(void *context, void *lap, tmr_node *node);
    void (*stop)(void *context, void *lap, tmr_node *node);

    /* One at a time, on any thread, with no storage lock held: `flush` before every snapshot, and
     * `finalize` once, after the last flush. No hook is called after `finalize`. */
    void (*flush)(void *context);
    void (*finalize)(void *context);

    /* As `stop`, for a lap that is still running: called on the thread that takes a snapshot, with
     * a copy of the lap. The values that it records on `node` go into that snapshot only,
     * and all else that it records is refused. */
    void (*peek)(void *context, void *lap, tmr_node *node);

    /* On tmr_reset(), right after `flush`: drop what is still to be recorded. */
    void (*reset)(void *context);

    /* In the child of a fork, before its open laps are started again: drop the parent's data here.
     * A deferred component without this hook is never called in the child, unless `survives_fork`
     * says otherwise. */
    void (*after_fork)(void *context);

    /* On the lap's thread, for a component that needs to see the same work several times. */
    int (*pass)(void *context, tmr_node *node, tmr_pass_event event);

    const tmr_setting *settings; /* NULL, or an array that ends with a NULL name */

    /* In place of `after_fork`, for a deferred component that can go on only in some children of a
     * fork: get ready for that and answer non-zero, or answer 0 and never be called there. */
    int (*survives_fork)(void *context);
} tmr_component;

/* Makes a component available by name, also to bundles that exist already. The struct and its text
 * are copied, and the shared object that holds the hooks stays loaded from now on. A name is made
 * of letters, digits, '_', '-' and '.'; one that is taken gives TMR_INVALID. */
TMR_API tmr_status tmr_component_register(const tmr_component *component) TMR_IF_DISABLED(TMR_OK);

/* A setting's current value, valid for ever; NULL if there is no such setting. */
TMR_API const char *tmr_setting_get(const char *name) TMR_IF_DISABLED(NULL);

/* The same as a number; 0 for text, for a path, and if there is no such setting. */
TMR_API uint64_t tmr_setting_number(const char *name) TMR_IF_DISABLED(0);

/* ---- Metrics ---- */

typedef struct tmr_metric tmr_metric;

typedef enum tmr_metric_kind {
    TMR_INCLUSIVE, /* a value covers the node's children, as wall time does */
    TMR_EXCLUSIVE, /* a value belongs to the node alone, and is added up the tree */
    TMR_GAUGE      /* values cannot be added, as rates cannot */
} tmr_metric_kind;

/* The metric of this name, made on first use; NULL if the name has another unit or kind. A bare
 * number has the unit "". Reports scale the units "ns", "bytes" and "bytes/s". Get a component's
 * metrics in its `init`: that is how tmr_bundle_last() knows which bundles will deliver them later.
 */
TMR_API tmr_metric *tmr_metric_get(const char *name, const char *unit, tmr_metric_kind kind)
    TMR_IF_DISABLED((tmr_metric *)"");

/* Gives the metric percentiles, as wall_clock has. Call it before the first record. A node has no
 * percentiles if a value was negative, or was recorded as a total. */
TMR_API tmr_status tmr_metric_keep_histogram(tmr_metric *metric) TMR_IF_DISABLED(TMR_OK);

/* Says that the metric is recorded when something happens, such as a wait, and not in every lap. A
 * node with fewer values than laps is then not partial. */
TMR_API tmr_status tmr_metric_set_sporadic(tmr_metric *metric) TMR_IF_DISABLED(TMR_OK);

/* ---- Recording: from any thread, until the end of the component's `finalize` ---- */

/* The child of this kind ("kernel", say) and label, made on first use. Past TMR_MAX_DEPTH or
 * TMR_MAX_NODES it is the node "(overflow)". NULL if the parent is NULL, or if memory runs out. */
TMR_API tmr_node *tmr_node_child(tmr_node *parent, const char *kind, const char *label)
    TMR_IF_DISABLED(NULL);

/* A node's label, valid for ever, and the node above it. NULL stands for the root, whose label is
 * empty. */
TMR_API const char *tmr_node_label(const tmr_node *node) TMR_IF_DISABLED("");
TMR_API tmr_node *tmr_node_parent(const tmr_node *node) TMR_IF_DISABLED(NULL);

/* Records one lap's value, which must be finite. A metric with fewer values than the node has laps
 * is flagged partial, so record a measured zero too. */
TMR_API tmr_status tmr_node_record(tmr_node *node, tmr_metric *metric, double value)
    TMR_IF_DISABLED(TMR_OK);

/* Records the total of several laps (for a gauge, their mean). The metric then has no minimum,
 * maximum or standard deviation on this node. */
TMR_API tmr_status tmr_node_record_total(tmr_node *node, tmr_metric *metric, double total,
                                         uint64_t laps) TMR_IF_DISABLED(TMR_OK);

/* Records a rate over some laps, such as bytes and the seconds that they took, on a gauge. Its mean
 * is then the sum of the numerators over the sum of the denominators, also where threads or
 * processes merge. The denominator must be positive. */
TMR_API tmr_status tmr_node_record_ratio(tmr_node *node, tmr_metric *metric, double numerator,
                                         double denominator, uint64_t laps) TMR_IF_DISABLED(TMR_OK);

/* Says that some of the node's work went unmeasured by this one metric. Its sums, here and above,
 * are then partial. */
TMR_API tmr_status tmr_node_record_gap(tmr_node *node, tmr_metric *metric) TMR_IF_DISABLED(TMR_OK);

/* Counts laps on a node that is never started and stopped, such as a kernel's. */
TMR_API tmr_status tmr_node_add_laps(tmr_node *node, uint64_t laps) TMR_IF_DISABLED(TMR_OK);

/* Marks a node as doubtful. The flag "partial" says that sums lack some of the node's work, and is
 * passed up the tree. */
TMR_API tmr_status tmr_node_flag(tmr_node *node, const char *flag) TMR_IF_DISABLED(TMR_OK);

/* Attributes. Of several numbers under one name a node keeps the largest; of several texts it
 * lists the first few that differ. */
TMR_API tmr_status tmr_node_annotate_number(tmr_node *node, const char *attribute, double number)
    TMR_IF_DISABLED(TMR_OK);
TMR_API tmr_status tmr_node_annotate_text(tmr_node *node, const char *attribute, const char *text)
    TMR_IF_DISABLED(TMR_OK);

/* ---- Work that runs elsewhere ---- */

/* The node that work issued now, on this thread, belongs to; NULL if the component is not to
 * measure that work.
 *
 * That is the innermost open region, provided that it or one around it has the component. A thread
 * with no open region uses the main thread's, unless TMR_ADOPT_MAIN is off. Work that is to be
 * measured but has no region gets tmr_node_unplaced(). With a NULL component, any region will do.
 * No component measures the work of a muted thread (see tmr_mute). `requester` may be NULL; it
 * receives the innermost region that has the component, even when the thread is muted. */
TMR_API tmr_node *tmr_locate_work(const char *component, tmr_node **requester)
    TMR_IF_DISABLED(NULL);

/* The outermost node "(unplaced)". NULL before the first region. */
TMR_API tmr_node *tmr_node_unplaced(void) TMR_IF_DISABLED(NULL);

/* A follower is told that from `time` on, the calling thread is in this region, which is NULL if it
 * has none open. `is_left_out` is non-zero while the thread is muted, and for a wait that tmr
 * caused (see tmr_tool_time_add), of which the follower hears only when it is over. The time is in
 * nanoseconds by wall_clock's clock, which keeps CLOCK_MONOTONIC's pace. */
typedef void tmr_follower(void *context, tmr_node *region, int is_left_out, uint64_t time);

/* Has every thread call the follower whenever its innermost region changes, whatever that region's
 * components are. That goes on for the rest of the process, past any `finalize` and fork. A
 * follower must be quick, keep errno, and start no region. */
TMR_API tmr_status tmr_follow_threads(tmr_follower *follower, void *context)
    TMR_IF_DISABLED(TMR_OK);

/* Reports that measuring made the program wait. The time is recorded as `tool_time` on the node and
 * is left out of wall_clock in the open regions of the node's thread and of the calling one. The
 * wait is taken to have ended just now; where several threads' waits overlap, the overlap is left
 * out only once. */
TMR_API tmr_status tmr_tool_time_add(tmr_node *node, uint64_t nanoseconds) TMR_IF_DISABLED(TMR_OK);

/* A running total of the tool time of the node's thread, in nanoseconds. */
TMR_API uint64_t tmr_tool_time(const tmr_node *node) TMR_IF_DISABLED(0);

/* Until tmr_unmute(), this thread's regions and work, and those of threads that adopt its regions,
 * are not measured. The stretch is tool time of the innermost open region, and is taken out of the
 * open laps' other inclusive metrics too. Regions that were open before cannot be stopped until it
 * ends. Mutes nest. */
TMR_API tmr_status tmr_mute(void) TMR_IF_DISABLED(TMR_OK);

/* TMR_MISMATCH if the thread is not muted, or if regions had to be closed. */
TMR_API tmr_status tmr_unmute(void) TMR_IF_DISABLED(TMR_OK);

#if defined(TMR_PASSIVE) && !defined(TMR_DISABLE)
// clang-format off
TMR_UNLESS_SKIPPED_(tmr_status, tmr_mute, , (void), (), OTHER, NULL, TMR_OK)
TMR_UNLESS_SKIPPED_(tmr_status, tmr_unmute, , (void), (), OTHER, NULL, TMR_OK)
// clang-format on
#define tmr_mute() tmr_mute_passively_()
#define tmr_unmute() tmr_unmute_passively_()
#endif

/* ---- The run as a whole ---- */

/* Sets one of the profile's `tallies`, which are named counts for the whole run. */
TMR_API tmr_status tmr_tally(const char *name, uint64_t count) TMR_IF_DISABLED(TMR_OK);

/* Lists a GPU under the profile's `hardware`, with its locality. The id reads "0000:3b:00.0". */
TMR_API tmr_status tmr_gpu_used(uint32_t index, const char *name, const char *pci_bus_id)
    TMR_IF_DISABLED(TMR_OK);

/* ---- Diagnostics ---- */

typedef enum tmr_severity {
    TMR_WARNING, /* some data is doubtful or missing */
    TMR_CRITICAL /* a component has shut down, or output was lost; printed as an error */
} tmr_severity;

/* Counts a problem in the profile. The first message of each code is kept, and printed on stderr.
 */
TMR_API __attribute__((format(printf, 3, 4))) tmr_status
tmr_diagnose(tmr_severity severity, const char *code, const char *format, ...)
    TMR_IF_DISABLED(TMR_OK);

/* Flags a node and counts a warning, so that tools learn which node is doubtful. */
TMR_API __attribute__((format(printf, 4, 5))) tmr_status
tmr_node_warn(tmr_node *node, const char *flag, const char *code, const char *format, ...)
    TMR_IF_DISABLED(TMR_OK);

#ifdef __cplusplus
}
#endif
#endif
