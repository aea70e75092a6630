#include "process/whole_run.h"

#include "core/path.h"
#include "core/state.h"
#include "preload/protocol.h"
#include "process/ticket.h"
#include "support/streams.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static pid_t own_pid, command_pid;

static bool may_report(void) {
    return process.run_root && !whole_run_is_bystander();
}

void whole_run_begin(void) {
    const char *run = secure_getenv(RUN_VARIABLE);
    const char *ticket = secure_getenv(TICKET_VARIABLE);
    if (!run)
        return;
    own_pid = getpid();
    command_pid = (pid_t)strtol(run, NULL, 10);
    ticket_find(ticket ? ticket : "", command_pid);
    process.run_stage = RUN_BEGINNING;
    (void)tmr_push(program_invocation_short_name);
    process.run_root = tmr_here();
    (void)tmr_adopt(process.run_root); /* so that no stop of the program's can end it */
    process.run_stage = IN_RUN;
    if (!process_is_quiet()) /* a library's constructor has come first */
        whole_run_claim_output();
    if (may_report())
        streams_keep_at_exit();
}

bool whole_run_is_this_process(void) {
    return process.run_stage != NOT_IN_RUN && getpid() == own_pid;
}

bool whole_run_is_bystander(void) {
    return process_is_quiet() && own_pid != command_pid;
}

void whole_run_claim_output(void) {
    if (!ticket_take())
        path_make_unique();
}

/* There is no root if tmr was off when the command began. */
static bool speaks_at_end(void) {
    return process_is_quiet() && process.run_root && own_pid == command_pid && ticket_is_free();
}

bool whole_run_would_write(bool at_end) {
    return !process_is_quiet() || (at_end && speaks_at_end());
}

void whole_run_before_end(void) {
    if (speaks_at_end())
        process_take_on(DUTY_WRITE);
}

void whole_run_before_fclose_of_stderr(void) {
    if (may_report())
        streams_before_fclose_of_stderr();
}

/* A process that has recorded nothing, such as a shell, holds no copy of stderr before this. bash
 * would take the copy for its own, and undo a script's redirection of that number. */
int whole_run_before_closing(unsigned first, unsigned last) {
    if (first <= STDERR_FILENO && STDERR_FILENO <= last && may_report())
        streams_keep_stderr();
    return ticket_descriptor_to_spare(first, last);
}

void whole_run_after_fork(void) {
    own_pid = getpid();
    ticket_give_up();
}
