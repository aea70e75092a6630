/* Debug builds check what must always hold. No other build may abort its host program, so the
 * checks need TMR_CHECK_INVARIANTS, and are not on merely because NDEBUG is undefined. */
#ifndef TMR_SUPPORT_INVARIANT_H
#define TMR_SUPPORT_INVARIANT_H

#ifdef TMR_CHECK_INVARIANTS
#undef NDEBUG
#include <assert.h>
#define INVARIANT(condition) assert(condition)
#else
#define INVARIANT(condition) ((void)sizeof(!(condition)))
#endif

#endif
