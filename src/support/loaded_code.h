#ifndef TMR_SUPPORT_LOADED_CODE_H
#define TMR_SUPPORT_LOADED_CODE_H

#include <stdbool.h>

typedef void (*code_address)(void);

/* Makes dlclose() leave the object that holds this code in place. Takes the dynamic loader's lock:
 * hold none of ours. */
void keep_loaded(code_address code);

/* As dlsym(), into a pointer to a function, to which ISO C has no cast. False if there is none. */
bool find_function(void *library, const char *name, void *pointer);

#endif
