/* The tmr command: what its verbs share. */
#ifndef TMR_CLI_CLI_H
#define TMR_CLI_CLI_H

#include "formats/file.h"
#include "profile/profile.h"
#include "support/compiler.h"

enum {
    EXIT_ERROR = 2
};

struct flag {
    const char *name;
    char letter;
    const char *argument; /* NULL if it takes none */
    const char *help;
    const char **value;   /* "" for one with no argument, and NULL if it is not given */
    int *operands_before; /* for a flag that parts the operands */
};

struct verb {
    const char *name, *operands, *summary, *examples;
    const struct flag *flags; /* ends with a NULL name */
    int least_operands, most_operands;
    bool flags_come_first; /* the operands are another program's */
    int (*run)(int count, char **operands);
};

extern const struct verb run_verb, report_verb, diff_verb, merge_verb, export_verb, list_verb;

/* Prints one line and exits. So do the others, on failure. */
PRINTF_LIKE(1, 2) _Noreturn void die(const char *format, ...);

/* These two only print. */
PRINTF_LIKE(1, 2) void complain(const char *format, ...);
PRINTF_LIKE(1, 2) void caution(const char *format, ...);

void need_memory(bool succeeded);

/* "-" is standard input or output, and so is an output that was not given. */
bool is_standard_stream(const char *path);

/* What messages call it. */
const char *input_name(const char *path);

tmr_profile *load_profile(const char *path);
tmr_status try_to_load_profile(const char *path, tmr_profile **profile, tmr_error *error);

/* An input is never overwritten. */
void write_output(const char *path, file_writer *write, const void *subject);
void refuse_to_overwrite(const char *output, const char *input);

void warn_of_repeated_files(int count, char **files);

const struct profile_metric *metric_named(const tmr_profile *profile, const char *name);

/* The word's place in a list that ends with NULL. */
size_t choose(const char *what, const char *word, const char *const *choices);

/* A NULL text gives the default. A share is typed as a percentage: "5%" or "5" is 0.05. */
size_t read_count(const char *flag, const char *text, size_t by_default);
double read_share(const char *flag, const char *text, double by_default);

#endif
