#ifndef TMR_SUPPORT_LOADED_CODE_H
#define TMR_SUPPORT_LOADED_CODE_H

typedef void (*code_address)(void);

/* Makes dlclose() leave the object that holds this code in place. Takes the dynamic loader's lock:
 * hold none of ours. */
void keep_loaded(code_address code);

#endif
