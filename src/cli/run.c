/* tmr run: sets up the environment and becomes the program, so that its arguments, streams, signals
 * and exit status need no passing on. */
#include "cli/cli.h"
#include "cli/executable.h"
#include "cli/gpu_facts.h"
#include "core/path.h"
#include "preload/protocol.h"
#include "process/ticket.h"
#include "support/buffer.h"
#include "support/words.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *components, *metrics, *stacks, *lines, *sweep, *mpi, *fold, *output, *trace,
    *quiet;

static const struct flag flags[] = {
    {"components", 'c', "LIST", "what to measure; wall_clock and cupti_activity by default",
     &components},
    {"metrics", 'm', "LIST", "GPU counters: presets and Perfworks names", &metrics},
    {"stacks", 's', NULL, "also find the functions that run, wait and call the GPU", &stacks},
    {"lines", 0, NULL, "also find the source lines in kernels, and what they wait for", &lines},
    {"sweep", 0, NULL, "also try other numbers of blocks and threads for kernels", &sweep},
    {"mpi", 0, NULL, "also time MPI's calls, and merge the ranks into one profile", &mpi},
    {"fold", 0, NULL, "record step 1, step 2 and so on as laps of one region", &fold},
    {"output", 'o', "FILE", "the profile; tmr-PROGRAM-PID.json by default", &output},
    {"trace", 0, "FILE", "also write a timeline, for Perfetto", &trace},
    {"quiet", 'q', NULL, "print no tree at the end", &quiet},
    {NULL}};

static void set(const char *variable, const char *value) {
    need_memory(setenv(variable, value, 1) == 0);
}

/* Gives the value that it then has. */
static const char *set_default(const char *variable, const char *value) {
    const char *old = getenv(variable);
    if (old && *old)
        return old;
    set(variable, value);
    return value;
}

/* `first`, or else last. */
static void add_to_list(const char *variable, const char *item, char separator, bool first) {
    const char *old = getenv(variable);
    struct buffer list = {0};
    if (old && *old)
        buffer_format(&list, "%s%c%s", first ? item : old, separator, first ? old : item);
    need_memory(!list.failed);
    set(variable, list.length ? buffer_text(&list) : item);
    buffer_release(&list);
}

/* Made absolute, for children that start in other folders. */
static void set_path(const char *variable, const char *given) {
    const char *const words[] = {PATH_NONE, PATH_STDERR, PATH_STDOUT, "off"};
    struct buffer path = {0};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(given, words[i]) == 0)
            buffer_add(&path, given);
    if (path.length == 0)
        path_anchor(&path, given);
    set(variable, strcmp(given, "-") == 0 ? PATH_STDOUT : buffer_text(&path));
    buffer_release(&path);
}

static void add_component(const char *name) {
    if (!word_is_listed(getenv("TMR_COMPONENTS"), name))
        add_to_list("TMR_COMPONENTS", name, ',', false);
}

static void choose_components(void) {
    if (components)
        set("TMR_COMPONENTS", components);
    const char *chosen = getenv("TMR_COMPONENTS");
    const char *why_not = metrics || lines || sweep || (chosen && strcasestr(chosen, "cupti_"))
                              ? gpu_missing()
                              : NULL;
    if (why_not)
        caution("nothing will be measured on the GPU: %s", why_not);
    chosen = set_default("TMR_COMPONENTS",
                         gpu_is_built_in() ? "wall_clock,cupti_activity" : "wall_clock");
    if (metrics)
        set("TMR_GPU_METRICS", metrics);
    if (metrics && !why_not && !word_is_listed(chosen, "cupti_pm_sampling"))
        add_component("cupti_perfworks");
    if (lines && !why_not)
        add_component("cupti_pc_sampling");
    if (sweep && !why_not)
        add_component("gpu_sweep");
    if (stacks)
        add_component("cpu_sampling");
    if (stacks && gpu_is_built_in())
        add_component("gpu_call_paths");
    set_default("TMR_GPU_PASS_DEPTH", "2"); /* the root region has only one lap */
}

/* Beside the command in the build tree, or where the installation has its libraries. */
static void find_library(const char *name, char *path) {
    const char *const folders[] = {".", TMR_BIN_TO_LIB};
    char command[PATH_MAX];
    if (!realpath("/proc/self/exe", command))
        die("cannot find the tmr command's own file: %s", strerror(errno));
    *strrchr(command, '/') = '\0';
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        char candidate[2 * PATH_MAX];
        (void)snprintf(candidate, sizeof candidate, "%s/%s/%s", command, folders[i], name);
        if (realpath(candidate, path))
            return;
    }
    die("%s is neither in %s nor in %s/" TMR_BIN_TO_LIB "; install tmr again", name, command,
        command);
}

static void preload(const char *path) {
    const char *slash = strrchr(path, '/');
    if (strchr(path, ':'))
        die("%s cannot be preloaded, since its path has a colon; install tmr elsewhere", path);
    bool needs_search = strchr(path, ' ') != NULL; /* LD_PRELOAD splits there too */
    add_to_list("LD_PRELOAD", needs_search ? slash + 1 : path, ':', false);
    if (needs_search) {
        char folder[PATH_MAX];
        (void)snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        add_to_list("LD_LIBRARY_PATH", folder, ':', false);
    }
}

static void inject(void) {
    char path[PATH_MAX];
    find_library(TMR_PRELOAD, path);
    set_default("CUDA_INJECTION64_PATH", path);
    if (strcmp(set_default("NVTX_INJECTION64_PATH", path), path) != 0)
        caution("NVTX ranges go to the tool in NVTX_INJECTION64_PATH, and not to tmr");
    preload(path);
    if (mpi) {
        find_library(TMR_MPI_LIBRARY, path);
        preload(path);
        set_default("TMR_MPI_REDUCE", "on");
    }
    add_to_list("ASAN_OPTIONS", "verify_asan_link_order=0", ':', true);
    /* tmr takes 400 bytes of glibc's small reserve for the thread-local data of libraries that are
     * loaded later. Planning for two namespaces more than the usual four adds 576. */
    add_to_list("GLIBC_TUNABLES", "glibc.rtld.nns=6", ':', true);
}

/* A run inside a run, with the same output, shares its ticket. */
static void announce_run(void) {
    if (!output && getenv(RUN_VARIABLE))
        return;
    char run[32];
    (void)snprintf(run, sizeof run, "%d:", getpid());
    set(RUN_VARIABLE, run);
    struct buffer ticket = {0};
    ticket_make(&ticket);
    set(TICKET_VARIABLE, buffer_text(&ticket));
    buffer_release(&ticket);
}

/* Ranks on other hosts would inherit nothing, and the launcher itself would be profiled. */
static void check_for_launcher(const char *program) {
    static const char launchers[] = "mpirun,mpiexec,orterun,prterun,srun,aprun,jsrun";
    const char *slash = strrchr(program, '/');
    const char *file = slash ? slash + 1 : program;
    char name[16];
    (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(file, "."), file); /* mpiexec.hydra */
    if (word_is_listed(launchers, name))
        (mpi ? die : caution)("the launcher goes first, so that tmr starts each rank: "
                              "%s -n 4 tmr run --mpi -o job.json -- PROGRAM",
                              file);
}

static int run(int count, char **program) {
    if (sweep && (lines || metrics))
        die("--sweep needs a run of its own, or %s would take in its trials",
            lines ? "--lines" : "--metrics");
    check_for_launcher(program[0]);
    choose_components();
    if (fold)
        set("TMR_FOLD", "on");
    const char *profile = output ? output : getenv("TMR_OUTPUT");
    set_path("TMR_OUTPUT", profile && *profile ? profile : "tmr-%n-%p.json");
    if (trace)
        set_path("TMR_TRACE", trace);
    if (quiet)
        set("TMR_REPORT", PATH_NONE);
    set_default("TMR_SIGNALS", "on");
    inject();
    announce_run();
    if (!takes_preload(program[0]))
        caution("%s is statically linked or set-uid, so only its children can be profiled",
                program[0]);
    execvp(program[0], program);
    int cause = errno;
    complain("cannot run %s: %s", program[0], strerror(cause));
    return cause == ENOENT ? 127 : 126; /* as shells have it */
}

const struct verb run_verb = {"run",
                              "[--] PROGRAM [ARGUMENTS...]",
                              "profile a program as it is: its ranges, functions and GPU work",
                              "  tmr run --stacks -- python3 train.py\n"
                              "  tmr run -m memory -o run.json -- ./solver 4096\n"
                              "  mpirun -n 4 tmr run --mpi -o job.json -- ./solver\n",
                              flags,
                              1,
                              INT_MAX,
                              true,
                              run};
