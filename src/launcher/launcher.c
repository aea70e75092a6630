/* The `tmr` that pip puts on PATH. It becomes the real command, which is in the Python package.
 *
 * It is no script, since the profiled program would inherit what an interpreter changes: Python
 * ignores SIGPIPE and may set the locale, and a shell rewrites the environment. */
#include <tmr/tmr.h>

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* From the launcher's folder: the packages of a prefix, or those of `pip install --target`. The
 * version is there since several Pythons may share a prefix, each with a tmr of its own. */
#define COMMAND_PATTERN                                                                            \
    "/../{lib{,64}/python3*/*-packages/,}tmr_profiler-" TMR_VERSION ".dist-info/../tmr/bin/tmr"

static bool find_command(const char *launcher, char command[PATH_MAX]) {
    const char *slash = launcher ? strrchr(launcher, '/') : NULL;
    if (!slash || slash - launcher >= PATH_MAX)
        return false;
    char pattern[PATH_MAX + PATH_MAX + sizeof COMMAND_PATTERN];
    char *end = pattern;
    for (const char *letter = launcher; letter < slash; letter++) {
        if (strchr("\\*?[{},", *letter))
            *end++ = '\\';
        *end++ = *letter;
    }
    memcpy(end, COMMAND_PATTERN, sizeof COMMAND_PATTERN);
    glob_t found = {0};
    bool exists =
        glob(pattern, GLOB_BRACE, NULL, &found) == 0 && realpath(*found.gl_pathv, command);
    globfree(&found);
    return exists;
}

int main(int count, char **arguments) {
    char own_file[PATH_MAX];
    char command[PATH_MAX];
    if (count < 1 || !realpath("/proc/self/exe", own_file)) {
        perror("tmr: error: cannot find the tmr command's own file");
        return 2;
    }
    /* uv can fill an environment with links into its cache, where the layout is another. */
    const char *as_called = (const char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
    if (!find_command(own_file, command) && !find_command(as_called, command)) {
        (void)fprintf(stderr,
                      "tmr: error: tmr-profiler " TMR_VERSION " is not among the Python packages "
                      "that go with %s; install it again, or link to its tmr instead of copying\n",
                      own_file);
        return 2;
    }
    arguments[0] = command;
    execv(command, arguments);
    (void)fprintf(stderr, "tmr: error: cannot run %s: %s\n", command, strerror(errno));
    return 2;
}
