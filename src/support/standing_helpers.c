#include "support/standing_helpers.h"

#include "support/helper_thread.h"
#include "support/procfs.h"

#include <errno.h>
#include <unistd.h>

static _Atomic size_t standing;

void helper_begin_standing(void) {
    (void)pthread_setname_np(pthread_self(), HELPER_NAME);
    standing++;
}

void helper_end_standing(void) {
    standing--;
    helper_note_end();
}

void helpers_after_fork(void) {
    standing = 0;
}

/* A main thread that has called pthread_exit() is still listed, but the link to the program is
 * gone. Nothing is opened, since that would take a descriptor from under the program. */
bool helpers_are_alone(void) {
    char byte;
    return procfs_count_threads() == 1 + standing && readlink("/proc/self/exe", &byte, 1) < 0 &&
           errno == ENOENT;
}
