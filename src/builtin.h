/* The components and tools that come with tmr. */
#ifndef TMR_BUILTIN_H
#define TMR_BUILTIN_H

#include <stdbool.h>

/* Registers the components, and declares all their settings and the tools'. */
void builtin_register(void);

/* Whether the environment names a plugin or a tool's file. Needs no set-up. */
bool builtin_tools_are_asked_for(void);

/* Configures each tool once, when its setting names a file. */
void builtin_tools_configure(void);

#endif
