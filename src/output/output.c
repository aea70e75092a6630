#include "output/output.h"

#include "core/dependencies.h"
#include "core/diagnostics.h"
#include "core/settings.h"
#include "formats/file.h"
#include "formats/text.h"
#include "measure/thread.h"
#include "output/snapshot.h"
#include "profile/processes.h"
#include "support/guard.h"
#include "support/private_table.h"
#include "support/streams.h"

#include <unistd.h>

/* Only whether they exist matters. libomp has both. */
extern void GOMP_parallel(void) __attribute__((weak)),
    kmp_set_blocktime(void) __attribute__((weak));

enum {
    LINES_AROUND_REPORT = 3 /* an empty one before it, and two that name the file */
};

static pthread_mutex_t lock;

void output_init(void) {
    long_lock_init(&lock);
}

pthread_mutex_t *output_lock(void) {
    return &lock;
}

tmr_status output_take_profile(tmr_profile **profile) {
    INVARIANT(long_locks_held > 0);
    *profile = NULL;
    if (!dependencies_have_jansson())
        return TMR_UNAVAILABLE;
    if (!process_is_finalized())
        components_flush();
    GUARD_IO();
    *profile = snapshot_take();
    return *profile ? TMR_OK : report_no_memory();
}

static tmr_status complain(tmr_status status, const tmr_error *error) {
    if (status != TMR_OK)
        diagnose_each(TMR_CRITICAL, "write_failed", "%s", error->text);
    return status;
}

static tmr_status complain_of_memory(void) {
    diagnose_each(TMR_CRITICAL, "write_failed", "no profile was written: out of memory");
    return TMR_NO_MEMORY;
}

static tmr_status take_for_writing(tmr_profile **profile) {
    tmr_status status = output_take_profile(profile);
    return status == TMR_NO_MEMORY ? complain_of_memory() : status;
}

static tmr_status save(const tmr_profile *profile, const char *path) {
    tmr_error error;
    tmr_status status = tmr_profile_save(profile, path, &error);
    return status == TMR_NO_MEMORY ? complain_of_memory() : complain(status, &error);
}

/* ---- Where the settings say ---- */

static bool is(const char *path, const char *word) {
    return path && strcmp(path, word) == 0;
}

static tmr_status write_profile(const tmr_profile *profile, const char *path) {
    if (!path)
        return complain_of_memory();
    return is(path, PATH_NONE) ? TMR_OK : save(profile, file_for_setting(path));
}

/* On stderr this process's diagnostics have been printed already. */
static void print_report(const tmr_profile *profile, int stream_number, bool is_brief) {
    FILE *stream = stream_borrow(stream_number);
    if (!stream)
        return;
    bool with_diagnostics = stream_number != STDERR_FILENO || profile_process_count(profile) > 1;
    flockfile(stream);
    (void)fputc('\n', stream);
    bool written =
        text_write(profile, stream,
                   (struct text_options){is_brief ? BRIEF_LINES - LINES_AROUND_REPORT : 0, is_brief,
                                         .diagnostics = with_diagnostics, .findings = true});
    (void)fflush(stream);
    funlockfile(stream);
    stream_give_back(stream);
    if (!written)
        (void)report_no_memory();
}

static void print_empty_line(void) {
    FILE *stream = stream_borrow(STDERR_FILENO);
    if (stream)
        (void)fputc('\n', stream);
    stream_give_back(stream);
}

/* libgomp tells no tool about its teams, so their regions come out beside the main thread's. */
static void hint_at_openmp(const tmr_profile *profile) {
    bool stray = false;
    for (const struct profile_thread *thread = profile->threads; thread; thread = thread->next)
        stray |= thread != profile->threads && thread->root->first_child->laps > 0;
    if (stray && GOMP_parallel && !kmp_set_blocktime)
        inform("to put OpenMP workers' regions under their section, see <tmr/openmp.h>");
}

static tmr_status write_both(const tmr_profile *profile, enum writer writer) {
    GUARD_IO();
    const char *output = setting_path("TMR_OUTPUT", writer);
    const char *report = setting_path("TMR_REPORT", writer);
    if (host_rank() > 0 && (is(report, PATH_STDERR) || is(report, PATH_STDOUT)))
        report = PATH_NONE;
    tmr_status status = write_profile(profile, output);
    bool saved = status == TMR_OK && !is(output, PATH_NONE);
    if (is(report, PATH_STDOUT)) {
        print_report(profile, STDOUT_FILENO, saved);
    } else if (report && !is(report, PATH_STDERR) && !is(report, PATH_NONE)) {
        tmr_error error;
        tmr_status reported = complain(
            file_write(file_for_setting(report), text_write_whole, profile, &error), &error);
        status = status == TMR_OK ? reported : status;
    }
    /* What could not go to its file is not lost. */
    if (is(report, PATH_STDERR) || status != TMR_OK) {
        print_report(profile, STDERR_FILENO, saved);
        hint_at_openmp(profile);
        if (saved) {
            print_empty_line();
            inform("wrote %s", output);
        }
    }
    return status;
}

tmr_status output_final(void) {
    tmr_profile *profile;
    tmr_status status = take_for_writing(&profile);
    if (status == TMR_OK)
        status = write_both(profile, WRITER_PROCESS);
    tmr_profile_free(profile);
    return status;
}

tmr_status output_for_job(const tmr_profile *profile, const char *path) {
    process_take_on(DUTY_WRITE);
    return path ? save(profile, path) : write_both(profile, WRITER_JOB);
}

void output_snapshot(bool with_report) {
    HOLD_LONG(&lock);
    if (process.phase == PHASE_ENDED || process_is_quiet() || !threads_first())
        return;
    if (with_report) {
        (void)output_final();
        return;
    }
    private_table_want(true);
    tmr_profile *profile;
    if (take_for_writing(&profile) == TMR_OK)
        (void)write_profile(profile, setting_text(SETTING_OUTPUT));
    private_table_want(false);
    tmr_profile_free(profile);
}

/* ---- Where the program says ---- */

tmr_status tmr_profile_snapshot(tmr_profile **profile) {
    if (!profile)
        return refuse_null(__func__);
    GUARD_THREAD();
    process_prepare();
    HOLD_LONG(&lock);
    return output_take_profile(profile);
}

tmr_status tmr_write(const char *path) {
    if (!path)
        return refuse_null(__func__);
    GUARD_THREAD();
    process_prepare();
    if (!setting_is_on(SETTING_ENABLED) && !threads_first())
        return TMR_OK;
    HOLD_LONG(&lock); /* to the end, so that an older snapshot never replaces a newer one */
    tmr_profile *profile;
    tmr_status status = take_for_writing(&profile);
    if (status == TMR_OK)
        status = save(profile, path);
    tmr_profile_free(profile);
    return status;
}
