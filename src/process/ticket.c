#include "process/ticket.h"

#include "support/descriptor.h"
#include "support/guard.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Some programs close what /proc/self/fd lists until nothing is left, and must come to an end. */
enum {
    MOST_TIMES_SPARED = 1000
};

/* The ticket is the shared flag, or else this process's own. */
static _Atomic bool own_flag = true;
static _Atomic bool *is_taken = &own_flag;

/* What the command's process keeps open. In any other, `process` is not its own pid. */
static struct {
    pid_t process;
    int descriptor;
    file_identity identity;
} kept;

/* A mapping would not outlast exec, so the descriptor is left open across it. */
void ticket_make(struct buffer *address) {
    GUARD_IO();
    int memory = memfd_create("tmr ticket", MFD_CLOEXEC);
    if (memory < 0)
        return;
    int inherited = ftruncate(memory, sizeof *is_taken) == 0
                        ? fcntl(memory, F_DUPFD, FIRST_HIGH_DESCRIPTOR)
                        : -1;
    if (inherited >= 0)
        buffer_format(address, "%d:%" PRIu64, inherited, identity_of_descriptor(inherited));
    (void)close(memory);
}

/* For a process that has not inherited the descriptor. */
static int open_in_command(pid_t command, int descriptor, file_identity identity) {
    char path[64];
    struct stat status;
    (void)snprintf(path, sizeof path, "/proc/%d/fd/%d", command, descriptor);
    bool is_there = stat(path, &status) == 0 && identity_of_file(&status) == identity;
    return is_there ? open(path, O_RDWR | O_CLOEXEC) : -1;
}

void ticket_find(const char *address, pid_t command) {
    bool is_command = getpid() == command;
    own_flag = !is_command;
    char *colon = NULL;
    int descriptor = (int)strtol(address, &colon, 10);
    file_identity identity = *colon ? strtoull(colon + 1, NULL, 10) : NO_FILE;
    if (identity == NO_FILE)
        return;
    if (identity_of_descriptor(descriptor) != identity)
        descriptor = open_in_command(command, descriptor, identity);
    if (descriptor < 0)
        return;
    void *shared = mmap(NULL, sizeof *is_taken, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (shared != MAP_FAILED)
        is_taken = shared;
    if (!is_command)
        (void)close(descriptor);
    kept.process = command;
    kept.descriptor = descriptor;
    kept.identity = identity;
}

int ticket_descriptor_to_spare(unsigned first, unsigned last) {
    static _Atomic unsigned times;
    bool is_among = (unsigned)kept.descriptor >= first && (unsigned)kept.descriptor <= last &&
                    kept.process == getpid() &&
                    identity_of_descriptor(kept.descriptor) == kept.identity;
    return is_among && times++ < MOST_TIMES_SPARED ? kept.descriptor : -1;
}

bool ticket_is_free(void) {
    return !*is_taken;
}

bool ticket_take(void) {
    return !atomic_exchange(is_taken, true);
}

void ticket_give_up(void) {
    own_flag = true;
    is_taken = &own_flag;
}
