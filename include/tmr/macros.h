/* What the macros of <tmr/tmr.h> are made of. That header includes this one; nothing here is for
 * direct use. */
#ifndef TMR_MACROS_H
#define TMR_MACROS_H

#ifndef TMR_TMR_H
#error "include <tmr/tmr.h> instead"
#endif

#ifdef TMR_DISABLE
#pragma GCC system_header
#endif

TMR_API TMR_HOT_ const void *tmr_scope_enter_(const char *label) TMR_IF_DISABLED(NULL);
TMR_API TMR_HOT_ tmr_status tmr_scope_leave_(const void *scope) TMR_IF_DISABLED(TMR_OK);

typedef struct tmr_passes_state_ {
    tmr_bundle *bundle;
    uint64_t runs;
    void *state[6];
} tmr_passes_state_;

/* Non-zero if the code is to run, as it is the first time. */
TMR_API int tmr_passes_next_(tmr_passes_state_ *passes) TMR_IF_DISABLED(passes->runs++ == 0);
TMR_API void tmr_passes_end_(tmr_passes_state_ *passes) TMR_IF_DISABLED();

typedef enum tmr_passive_call_ {
    TMR_PASSIVE_START_,
    TMR_PASSIVE_STOP_,
    TMR_PASSIVE_ADOPT_,
    TMR_PASSIVE_UNADOPT_,
    TMR_PASSIVE_OTHER_
} tmr_passive_call_;

/* Non-zero while nobody wants a profile. It then notes the call as skipped, so that starts and
 * stops still pair up if that changes between them. A span, if given, is left safe to end. */
TMR_API int tmr_passive_skips_(tmr_passive_call_ call, tmr_span *span) TMR_IF_DISABLED(1);

/* The inline functions below must suit callers that are `inline` themselves, or have another
 * target("arch=..."). */
#if defined(__cplusplus)
#define TMR_INLINE_ inline
#elif defined(__clang__)
#define TMR_INLINE_ extern inline __attribute__((always_inline, gnu_inline))
#else
#pragma GCC system_header /* or GCC warns of a static function in an inline one */
#define TMR_INLINE_ static inline
#endif

// clang-format off
#if defined(TMR_DISABLE)
#elif defined(TMR_PASSIVE)
#define TMR_UNLESS_SKIPPED_(type, stem, tail, parameters, arguments, call, span, skipped) \
    TMR_INLINE_ type stem##_passively_ parameters { \
        return tmr_passive_skips_(TMR_PASSIVE_##call##_, span) ? (type)(skipped) : stem##tail arguments; \
    }

TMR_UNLESS_SKIPPED_(tmr_status, tmr_bundle_start, , (tmr_bundle *b), (b), START, NULL, TMR_OK)
TMR_UNLESS_SKIPPED_(tmr_status, tmr_bundle_stop, , (tmr_bundle *b), (b), STOP, NULL, TMR_OK)
TMR_UNLESS_SKIPPED_(tmr_status, tmr_push, , (const char *label), (label), START, NULL, TMR_OK)
TMR_UNLESS_SKIPPED_(tmr_status, tmr_pop, , (const char *label), (label), STOP, NULL, TMR_OK)
TMR_UNLESS_SKIPPED_(tmr_status, tmr_adopt, , (tmr_node *parent), (parent), ADOPT, NULL, TMR_OK)
TMR_UNLESS_SKIPPED_(tmr_status, tmr_unadopt, , (void), (), UNADOPT, NULL, TMR_OK)
TMR_UNLESS_SKIPPED_(tmr_status, tmr_count, , (const char *m, double x), (m, x), OTHER, NULL, TMR_OK)
TMR_UNLESS_SKIPPED_(tmr_status, tmr_gauge, , (const char *m, double x), (m, x), OTHER, NULL, TMR_OK)
TMR_UNLESS_SKIPPED_(tmr_status, tmr_span_begin, , (tmr_span *s, const char *l), (s, l), OTHER, s, TMR_OK)
TMR_UNLESS_SKIPPED_(tmr_status, tmr_scope_leave, _, (const void *s), (s), STOP, NULL, TMR_OK)
TMR_UNLESS_SKIPPED_(const void *, tmr_scope_enter, _, (const char *l), (l), START, NULL, NULL)
TMR_UNLESS_SKIPPED_(int, tmr_passes_next, _, (tmr_passes_state_ *p), (p), OTHER, NULL, p->runs++ == 0)
TMR_UNLESS_SKIPPED_(tmr_status, tmr_bundle_execute, , (tmr_bundle *b, void (*body)(void *), void *arg),
                    (b, body, arg), OTHER, NULL, body ? (body(arg), TMR_OK) : TMR_INVALID)

#define tmr_bundle_start(...) tmr_bundle_start_passively_(__VA_ARGS__)
#define tmr_bundle_stop(...) tmr_bundle_stop_passively_(__VA_ARGS__)
#define tmr_push(...) tmr_push_passively_(__VA_ARGS__)
#define tmr_pop(...) tmr_pop_passively_(__VA_ARGS__)
#define tmr_adopt(...) tmr_adopt_passively_(__VA_ARGS__)
#define tmr_count(...) tmr_count_passively_(__VA_ARGS__)
#define tmr_gauge(...) tmr_gauge_passively_(__VA_ARGS__)
#define tmr_span_begin(...) tmr_span_begin_passively_(__VA_ARGS__)
#define tmr_scope_leave_(...) tmr_scope_leave_passively_(__VA_ARGS__)
#define tmr_scope_enter_(...) tmr_scope_enter_passively_(__VA_ARGS__)
#define tmr_passes_next_(...) tmr_passes_next_passively_(__VA_ARGS__)
#define tmr_bundle_execute(...) tmr_bundle_execute_passively_(__VA_ARGS__)
#define tmr_unadopt() tmr_unadopt_passively_()
#else
/* Set while tmr is off and no thread has a region open, so that a start and a stop need no call. */
extern __attribute__((visibility("default"))) int tmr_is_dormant_;

#define TMR_UNLESS_DORMANT_(result, stem, tail, type, skipped) \
    TMR_INLINE_ result stem##_if_awake_(type argument) { \
        return __atomic_load_n(&tmr_is_dormant_, __ATOMIC_RELAXED) ? (skipped) : stem##tail(argument); \
    }

TMR_UNLESS_DORMANT_(tmr_status, tmr_bundle_start, , tmr_bundle *, TMR_OK)
TMR_UNLESS_DORMANT_(tmr_status, tmr_bundle_stop, , tmr_bundle *, TMR_OK)
TMR_UNLESS_DORMANT_(tmr_status, tmr_push, , const char *, TMR_OK)
TMR_UNLESS_DORMANT_(tmr_status, tmr_pop, , const char *, TMR_OK)
TMR_UNLESS_DORMANT_(const void *, tmr_scope_enter, _, const char *, NULL)
TMR_UNLESS_DORMANT_(tmr_status, tmr_scope_leave, _, const void *, TMR_OK)

#define tmr_bundle_start(...) tmr_bundle_start_if_awake_(__VA_ARGS__)
#define tmr_bundle_stop(...) tmr_bundle_stop_if_awake_(__VA_ARGS__)
#define tmr_push(...) tmr_push_if_awake_(__VA_ARGS__)
#define tmr_pop(...) tmr_pop_if_awake_(__VA_ARGS__)
#define tmr_scope_enter_(...) tmr_scope_enter_if_awake_(__VA_ARGS__)
#define tmr_scope_leave_(...) tmr_scope_leave_if_awake_(__VA_ARGS__)
#endif
// clang-format on

static inline void tmr_scope_cleanup_(const void *const *scope) {
    (void)tmr_scope_leave_(*scope);
}

#define TMR_SCOPE_NUMBERED_(label, number) TMR_SCOPE_PASTED_(label, number)
#define TMR_SCOPE_PASTED_(label, number)                                                           \
    const void *const tmr_scope_##number __attribute__((cleanup(tmr_scope_cleanup_), unused)) =    \
        tmr_scope_enter_(label)

#define TMR_PASSES_NUMBERED_(bundle, number) TMR_PASSES_PASTED_(bundle, number)
#define TMR_PASSES_PASTED_(bundle, number)                                                         \
    for (tmr_passes_state_ tmr_passes_##number                                                     \
         __attribute__((cleanup(tmr_passes_end_))) = {(bundle), 0, {NULL}};                        \
         tmr_passes_next_(&tmr_passes_##number);)

#endif
