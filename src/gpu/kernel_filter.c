#include "gpu/kernel_filter.h"

#include "support/words.h"

#include <fnmatch.h>
#include <stdio.h>

bool kernel_is_listed(const char *list, const tmr_kernel *kernel) {
    for (struct word part; word_next(&list, ",;", &part);) {
        char pattern[512];
        (void)snprintf(pattern, sizeof pattern, "*%.*s*", (int)part.length, part.text);
        if (fnmatch(pattern, kernel->name, FNM_CASEFOLD) == 0 ||
            fnmatch(pattern, kernel->mangled_name, FNM_CASEFOLD) == 0)
            return true;
    }
    return false;
}
