/* Problems: each is printed once and counted in the profile. */
#ifndef TMR_CORE_DIAGNOSTICS_H
#define TMR_CORE_DIAGNOSTICS_H

#include "profile/profile.h"
#include "support/compiler.h"

#include <stdarg.h>

/* Counted by code. */
#define warn(code, ...) ((void)tmr_diagnose(TMR_WARNING, code, __VA_ARGS__))

/* Counted by code and message, for problems with a few subjects that each deserve a line. */
PRINTF_LIKE(3, 4)
void diagnose_each(tmr_severity severity, const char *code, const char *format, ...);

PRINTF_LIKE(3, 0)
void warn_of_node(tmr_node *node, const char *code, const char *format, va_list arguments);

/* Each warns, and gives its status. */
tmr_status refuse_null(const char *function);
tmr_status report_no_memory(void);

/* One line on stderr that is no problem. */
PRINTF_LIKE(1, 2) void inform(const char *format, ...);

/* Told of every problem, each time. NULL for nobody. */
typedef void problem_observer(tmr_node *node, tmr_severity severity, const char *code,
                              const char *message);
void diagnostics_observe(problem_observer *function);

bool diagnostics_copy(tmr_profile *profile);
void diagnostics_after_fork(void);

#endif
