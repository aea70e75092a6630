/* REAL(type, name) defines real_name(), which gives the function that a stand-in hides. */
#ifndef TMR_PRELOAD_REAL_H
#define TMR_PRELOAD_REAL_H

#include <dlfcn.h>
#include <string.h>

typedef void any_function(void);

static inline any_function *next_function(_Atomic(void *) *address, const char *name) {
    any_function *function;
    void *found = *address;
    if (!found)
        *address = found = dlsym(RTLD_NEXT, name);
    memcpy(&function, &found, sizeof found);
    return function;
}

#define REAL(type, name)                                                                           \
    static type *real_##name(void) {                                                               \
        static _Atomic(void *) address;                                                            \
        return (type *)next_function(&address, #name);                                             \
    }

#endif
