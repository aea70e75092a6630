/* Puts OpenMP workers' regions in the right place, under runtimes that do not tell tools about
 * their teams, such as GCC's libgomp.
 *
 * Write TMR_OMP_PARALLEL(clauses) in place of `#pragma omp parallel clauses`, and the team's
 * regions go under the one that is open here:
 *
 *     TMR_OMP_PARALLEL(num_threads(4) reduction(+ : sum)) {
 *         TMR_SCOPE("work");
 *         ...
 *     }
 *
 * Split a `parallel for` into this and a `#pragma omp for` inside it.
 *
 * It is right with every runtime, though LLVM's libomp does not need it. With -DTMR_DISABLE it is
 * the bare pragma, and without OpenMP it is nothing.
 */
#ifndef TMR_OPENMP_H
#define TMR_OPENMP_H

#include <tmr/tmr.h>

#ifndef _OPENMP
#define TMR_OMP_PARALLEL(...)
#elif defined(TMR_DISABLE)
#define TMR_OMP_PARALLEL(...) TMR_PRAGMA_(omp parallel __VA_ARGS__)
#else
#define TMR_OMP_PARALLEL(...) TMR_OMP_NUMBERED_(__COUNTER__, __VA_ARGS__)
#endif

/* ---- What the macro is made of. Not for direct use. ---- */

typedef struct tmr_omp_step_ {
    tmr_node *parent;
    int adopted, done;
} tmr_omp_step_;

/* The thread that opened the section is already in the parent, so it adopts nothing. */
static inline tmr_omp_step_ tmr_omp_join_(tmr_node *parent) {
    tmr_omp_step_ member = {parent, parent != tmr_here(), 0};
    if (member.adopted)
        (void)tmr_adopt(parent);
    return member;
}

static inline void tmr_omp_leave_(tmr_omp_step_ *member) {
    if (member->adopted)
        (void)tmr_unadopt();
}

#define TMR_PRAGMA_(...) _Pragma(#__VA_ARGS__)
#define TMR_OMP_NUMBERED_(number, ...) TMR_OMP_PASTED_(number, __VA_ARGS__)
#define TMR_OMP_PASTED_(number, ...)                                                               \
    TMR_OMP_NAMED_(tmr_team_##number, tmr_member_##number, __VA_ARGS__)

/* Each loop runs once. The clean-up also runs when the section is cancelled. */
#define TMR_OMP_NAMED_(team, member, ...)                                                          \
    for (tmr_omp_step_ team = {tmr_here(), 0, 0}; !team.done; team.done = 1)                       \
        TMR_PRAGMA_(omp parallel shared(team) __VA_ARGS__)                                         \
    for (tmr_omp_step_ member                                                                      \
         __attribute__((cleanup(tmr_omp_leave_))) = tmr_omp_join_(team.parent);                    \
         !member.done; member.done = 1)

#endif
