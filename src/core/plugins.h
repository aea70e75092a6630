/* The user's shared objects, and the tools in them. */
#ifndef TMR_CORE_PLUGINS_H
#define TMR_CORE_PLUGINS_H

#include "support/loaded_code.h"

#include <stdbool.h>
#include <tmr/tool.h>

#pragma weak tmr_configure

/* Loads what TMR_PLUGINS lists, and has every tool's tmr_configure() called. Takes the dynamic
 * loader's lock: hold none of ours. */
void plugins_load(void);

/* Calls a tool's function unless it has been called. Waits for those that other threads are in. */
void configure_once(code_address configure);

bool configuring_here(void);

/* Also in the child of a fork. */
void plugins_init(void);

#endif
