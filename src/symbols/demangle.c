#include "symbols/demangle.h"

#include "private/libraries.h"
#include "support/loaded_code.h"
#include "support/locks.h"
#include "symbols/long_symbols.h"

#include <string.h>

static char *(*cxa_demangle)(const char *symbol, char *buffer, size_t *size, int *status);

/* A private copy, since the program may yet load a C++ runtime of another version. */
static void find_demangler(void) {
    void *runtime = private_library_open("libstdc++.so.6");
    if (runtime)
        (void)find_function(runtime, "__cxa_demangle", &cxa_demangle);
}

void demangle_init_usual(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, find_demangler);
}

void demangle_init(void) {
    demangle_init_usual();
    long_symbols_init();
}

char *demangle(const char *symbol) {
    if (strncmp(symbol, "_Z", 2) != 0) /* or a C function named f would read as "float" */
        return NULL;
    if (strlen(symbol) > LONGEST_SHORT_SYMBOL)
        return long_symbol_demangle(symbol);
    demangle_init_usual();
    private_libraries_ready_thread();
    HOLD(LOCK_DEMANGLER);
    int status = 0;
    char *private_text = cxa_demangle ? cxa_demangle(symbol, NULL, NULL, &status) : NULL;
    char *text = private_text ? strdup(private_text) : NULL;
    private_free(private_text);
    return text;
}
