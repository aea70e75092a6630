/* Hints that shape the hot path. */
#ifndef TMR_SUPPORT_COMPILER_H
#define TMR_SUPPORT_COMPILER_H

#include <stdatomic.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
/* Off the straight path, but still compiled for speed. */
#define SELDOM(condition) __builtin_expect_with_probability(!!(condition), 1, 0.35)
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE __attribute__((noinline))
#define HIDDEN __attribute__((visibility("hidden"))) /* reached with no table between */
#define PRINTF_LIKE(format_at, arguments_at)                                                       \
    __attribute__((format(printf, format_at, arguments_at)))

/* For what each GPU launch runs. Between launches the program pushes tmr out of the CPU's caches,
 * so every page counts, and the linker puts these functions side by side. */
#define HOT __attribute__((hot))

/* One load to reach. The space comes from a small reserve when tmr is dlopen'ed: use few bytes. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* The second gives what a macro stands for, as a string. */
#define QUOTED(text) #text
#define EXPANDED(text) QUOTED(text)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define load_relaxed(object) atomic_load_explicit(object, memory_order_relaxed)
#define load_acquire(object) atomic_load_explicit(object, memory_order_acquire)
#define store_relaxed(object, value) atomic_store_explicit(object, value, memory_order_relaxed)
#define store_release(object, value) atomic_store_explicit(object, value, memory_order_release)

#endif
