/* Regions: mark the parts of a program that tmr measures. A region is a labelled stretch of a
 * thread's run, and a lap is one run through it. Regions nest into a tree. Components, such as
 * wall_clock, do the measuring, and a profile is a copy of the results.
 *
 * There is no init call and nothing to free. Every function may be called from any thread, copies
 * the text it is given, leaves errno alone, and answers a NULL argument with TMR_INVALID (or NULL)
 * unless its contract gives NULL a meaning. None is async-signal-safe. While tmr is off, starts and
 * stops may give TMR_OK without checking anything. After tmr_finalize(), the functions that would
 * measure, record on a node or change a setting give TMR_FINALIZED, and the others still work.
 *
 * -DTMR_DISABLE compiles every call away, with no library to link.
 * -DTMR_PASSIVE is for libraries that ship instrumented: their regions are skipped until a TMR_*
 * variable is set, or code compiled without it starts a region or calls tmr_set().
 */
#ifndef TMR_TMR_H
#define TMR_TMR_H

#include <stddef.h>
#include <stdint.h>

#define TMR_VERSION "0.2.0"
#define TMR_VERSION_MAJOR 0
#define TMR_VERSION_MINOR 2
#define TMR_VERSION_PATCH 0

/* TMR_IF_DISABLED(x) after a declaration is what the call gives under TMR_DISABLE. */
#ifdef TMR_DISABLE
#pragma GCC system_header
#define TMR_API static inline
#define TMR_IF_DISABLED(result)                                                                    \
    { return result; }                                                                             \
    struct tmr_bundle
#else
#define TMR_API __attribute__((visibility("default")))
#define TMR_IF_DISABLED(result)
#endif

/* Saves a jump in each call. */
#if defined(__has_attribute) && !defined(__CUDACC__) && !defined(TMR_DISABLE)
#if __has_attribute(noplt)
#define TMR_HOT_ __attribute__((noplt))
#endif
#endif
#ifndef TMR_HOT_
#define TMR_HOT_
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum tmr_status {
    TMR_OK = 0,
    TMR_PENDING,     /* the value arrives later: look for it in a profile */
    TMR_ABSENT,      /* the value was not measured */
    TMR_INVALID,     /* an argument is NULL, unknown or out of range */
    TMR_MISMATCH,    /* a stop does not match the innermost start */
    TMR_UNAVAILABLE, /* this machine or this build cannot do it */
    TMR_NO_MEMORY,
    TMR_IO_ERROR,
    TMR_BAD_PROFILE, /* the file is not a profile that this version can read */
    TMR_FINALIZED,   /* the call came after finalization */
    TMR_LAUNCH_FAILED
} tmr_status;

/* A label and a set of components. Immutable, shared by threads, never freed. */
typedef struct tmr_bundle tmr_bundle;

/* One call path in one thread's tree. It never moves and is never freed. */
typedef struct tmr_node tmr_node;

/* A few words of English for a status. Never NULL. */
TMR_API const char *tmr_status_text(tmr_status status) TMR_IF_DISABLED("");

/* ---- Bundles ---- */

/* The bundle for a label and a list of components such as "wall_clock, cupti_activity"; NULL stands
 * for the list in the setting TMR_COMPONENTS, and any other list is used instead of that one. Equal
 * arguments give the same bundle. The names are looked up when the bundle starts. If a component is
 * unknown or unavailable, tmr then warns once, and runs the others. */
TMR_API tmr_bundle *tmr_bundle_get(const char *label, const char *components)
    TMR_IF_DISABLED((tmr_bundle *)"");

/* Starts a lap, inside this thread's innermost open region. */
TMR_API TMR_HOT_ tmr_status tmr_bundle_start(tmr_bundle *bundle) TMR_IF_DISABLED(TMR_OK);

/* Stops this thread's innermost open region with the bundle's label. Regions still open inside it
 * are closed and flagged; if there is no such region, nothing changes. Both of these cases give
 * TMR_MISMATCH. */
TMR_API TMR_HOT_ tmr_status tmr_bundle_stop(tmr_bundle *bundle) TMR_IF_DISABLED(TMR_OK);

/* Reads what a component measured of the lap that this thread has just stopped, with times in
 * nanoseconds. That works until the thread's next start, stop, tmr_adopt() or tmr_unadopt(). Gives
 * TMR_PENDING for a metric that arrives later, as gpu_time does, and TMR_ABSENT for one that was
 * not measured; both leave *value alone. */
TMR_API tmr_status tmr_bundle_last(const tmr_bundle *bundle, const char *metric, double *value)
    TMR_IF_DISABLED(TMR_ABSENT);

/* Runs body(arg) as one lap of the bundle. The body runs whatever else fails. If the bundle's GPU
 * counters cannot all be read at once, the body runs once for each group of them, or pass, and only
 * the first run is timed. The body must return: for code that may throw, use TMR_PASSES. */
TMR_API tmr_status tmr_bundle_execute(tmr_bundle *bundle, void (*body)(void *), void *arg)
    TMR_IF_DISABLED(body ? (body(arg), TMR_OK) : TMR_INVALID);

/* The same as a loop: TMR_PASSES(bundle) { ... }. The block may be left in any way except by
 * longjmp. Mind that `break` and `continue` belong to it, and not to a loop around it. */
#define TMR_PASSES(bundle) TMR_PASSES_NUMBERED_(bundle, __COUNTER__)

/* ---- Regions by name, with the default components ---- */

TMR_API TMR_HOT_ tmr_status tmr_push(const char *label) TMR_IF_DISABLED(TMR_OK);

/* As tmr_bundle_stop(). A NULL label stops the innermost region, whatever its name. */
TMR_API TMR_HOT_ tmr_status tmr_pop(const char *label) TMR_IF_DISABLED(TMR_OK);

/* A region from here to the end of the block, however the block is left, except by longjmp. No goto
 * may jump past it into the block. */
#define TMR_SCOPE(label) TMR_SCOPE_NUMBERED_(label, __COUNTER__)

/* Records a number of your own on this thread's innermost open region; TMR_MISMATCH if there is
 * none. tmr_count() is for amounts that add up the tree, such as iterations, and tmr_gauge() for
 * those that do not, such as a residual. TMR_INVALID if the name is empty, or is already that of a
 * metric of another kind, or of one that has a unit. */
TMR_API tmr_status tmr_count(const char *metric, double amount) TMR_IF_DISABLED(TMR_OK);
TMR_API tmr_status tmr_gauge(const char *metric, double value) TMR_IF_DISABLED(TMR_OK);

/* ---- Spans: work that overlaps, or ends on another thread ---- */

/* The caller owns the struct and may copy it to another thread. Its fields are private. */
typedef struct tmr_span {
    tmr_node *node;
    uint64_t began, epoch, reserved;
} tmr_span;

/* Begins a span under this thread's innermost open region. A span measures wall time only, has no
 * children and is not taken out of its parent's self time. */
TMR_API tmr_status tmr_span_begin(tmr_span *span, const char *label) TMR_IF_DISABLED(TMR_OK);

/* Ends a span, from any thread. TMR_MISMATCH if this struct is not running. */
TMR_API tmr_status tmr_span_end(tmr_span *span) TMR_IF_DISABLED(TMR_OK);

/* ---- Work handed to other threads ---- */

/* This thread's innermost open or adopted region; NULL if there is none. */
TMR_API tmr_node *tmr_here(void) TMR_IF_DISABLED(NULL);

/* Begins an adoption: until tmr_unadopt(), this thread's new regions go under `parent`, which
 * tmr_here() gave on any thread. NULL is the root. Regions that were open before cannot be stopped
 * until the adoption ends. Adoptions nest. */
TMR_API tmr_status tmr_adopt(tmr_node *parent) TMR_IF_DISABLED(TMR_OK);

/* Ends the innermost adoption; a thread may end without this. TMR_MISMATCH if there is none, or if
 * regions inside it were still open; those are closed. */
TMR_API tmr_status tmr_unadopt(void) TMR_IF_DISABLED(TMR_OK);

/* ---- The run ---- */

/* Changes a setting. Names and values are those of the environment, which this overrides. A bad
 * name or value gives TMR_INVALID and a warning, and changes nothing. */
TMR_API tmr_status tmr_set(const char *setting, const char *value) TMR_IF_DISABLED(TMR_OK);

/* Adds an entry to the profile's `metadata`, or replaces its text. */
TMR_API tmr_status tmr_metadata(const char *key, const char *text) TMR_IF_DISABLED(TMR_OK);

/* Forgets what all threads have measured, to leave out a warm-up. This thread's open regions start
 * again from now. */
TMR_API tmr_status tmr_reset(void) TMR_IF_DISABLED(TMR_OK);

/* Writes a snapshot, the profile of the run so far, as JSON. The path is used as it is: fields such
 * as %p are not filled in. Open regions are timed up to now and flagged. An older file is replaced
 * whole or not at all. If tmr has been off from the start, this gives TMR_OK and writes nothing. */
TMR_API tmr_status tmr_write(const char *path) TMR_IF_DISABLED(TMR_OK);

/* Finalizes the components and writes the output, once; nothing is measured afterwards. Optional:
 * exit does it too. */
TMR_API tmr_status tmr_finalize(void) TMR_IF_DISABLED(TMR_OK);

#include <tmr/macros.h>

#ifdef __cplusplus
}
#endif
#endif
