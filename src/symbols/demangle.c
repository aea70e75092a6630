#include "symbols/demangle.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static char *(*cxa_demangle)(const char *symbol, char *buffer, size_t *size, int *status);

/* Only now, so that a program that brings a C++ runtime of its own has loaded it. */
static void find_demangler(void) {
    void *address = dlsym(RTLD_DEFAULT, "__cxa_demangle");
    void *runtime = address ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY);
    if (runtime)
        address = dlsym(runtime, "__cxa_demangle");
    memcpy(&cxa_demangle, &address, sizeof address);
}

char *demangle(const char *symbol) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (strncmp(symbol, "_Z", 2) != 0) /* or a C function named f would read as "float" */
        return NULL;
    (void)pthread_once(&once, find_demangler);
    int status = 0;
    return cxa_demangle ? cxa_demangle(symbol, NULL, NULL, &status) : NULL;
}
