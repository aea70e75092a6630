/* Finds the verb, and reads its flags. */
#include "cli/cli.h"
#include "core/state.h"
#include "support/buffer.h"
#include "support/words.h"

#include <errno.h>
#include <getopt.h>
#include <string.h>

enum {
    OPERAND = 1, /* to getopt */
    MOST_FLAGS = 16,
    FIRST_LONG_FLAG = 256
};

bool process_starts_only_on_demand = true;

static const struct verb *const verbs[] = {&run_verb,   &report_verb, &diff_verb,
                                           &merge_verb, &export_verb, &list_verb};

static void print_overview(FILE *stream) {
    (void)fputs("usage: tmr VERB [OPTIONS] ...\n\nShows where a program's time goes, on the CPU "
                "and the GPU.\n\n",
                stream);
    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        (void)fprintf(stream, "  %-8s%s\n", verbs[i]->name, verbs[i]->summary);
    (void)fputs("\nexamples:\n"
                "  tmr run -o run.json -- python3 train.py\n"
                "  tmr report --flat run.json\n"
                "  tmr export run.json -o run.html\n"
                "\nSee tmr VERB --help, tmr --version and man tmr.\n",
                stream);
}

static void print_help(const struct verb *verb) {
    printf("usage: tmr %s [OPTIONS] %s\n\n%c%s.\n\n", verb->name, verb->operands,
           verb->summary[0] - 'a' + 'A', verb->summary + 1);
    for (const struct flag *flag = verb->flags; flag->name; flag++) {
        int width = flag->letter ? printf("  -%c, ", flag->letter) : printf("      ");
        width += printf("--%s %s", flag->name, flag->argument ? flag->argument : "");
        printf("%*s%s\n", 28 - width, "", flag->help);
    }
    printf("\nexamples:\n%s", verb->examples);
}

static const struct verb *find_verb(const char *name) {
    struct guess guess = {.typed = word_trimmed(name)};
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        if (strcmp(name, verbs[i]->name) == 0)
            return verbs[i];
        guess_consider(&guess, verbs[i]->name);
    }
    die("there is no verb \"%s\" (the nearest is %s); see tmr --help", name, guess.nearest);
}

static _Noreturn void refuse_flag(const struct verb *verb, const char *typed, bool lacks_argument) {
    if (lacks_argument)
        die("%s needs a value; see tmr %s --help", typed, verb->name);
    if (optopt > 0 && optopt < FIRST_LONG_FLAG && strncmp(typed, "--", 2) != 0)
        die("tmr %s has no option -%c; see tmr %s --help", verb->name, optopt, verb->name);
    const char *name = typed + strspn(typed, "-");
    struct guess guess = {.typed = {name, strcspn(name, "=")}};
    for (const struct flag *flag = verb->flags; flag->name; flag++)
        guess_consider(&guess, flag->name);
    die("tmr %s has no option %s (the nearest is --%s)", verb->name, typed, guess.nearest);
}

static int code_of(const struct verb *verb, const struct flag *flag) {
    return flag->letter ? flag->letter : FIRST_LONG_FLAG + (int)(flag - verb->flags);
}

/* Moves the operands to the front of argv, and counts them. False if help was asked for. */
static bool read_flags(const struct verb *verb, int argc, char **argv, int *count) {
    struct option options[MOST_FLAGS] = {{"help", no_argument, NULL, 'h'}};
    struct buffer letters = {0};
    buffer_add(&letters, verb->flags_come_first ? "+:h" : "-:h");
    for (const struct flag *flag = verb->flags; flag->name; flag++) {
        options[1 + flag - verb->flags] =
            (struct option){flag->name, flag->argument ? required_argument : no_argument, NULL,
                            code_of(verb, flag)};
        if (flag->letter)
            buffer_format(&letters, flag->argument ? "%c:" : "%c", flag->letter);
    }
    int code;
    while ((code = getopt_long(argc, argv, buffer_text(&letters), options, NULL)) != -1 &&
           code != 'h') {
        if (code == OPERAND) {
            argv[(*count)++] = optarg;
            continue;
        }
        const struct flag *flag = verb->flags;
        while (flag->name && code_of(verb, flag) != code)
            flag++;
        if (!flag->name)
            refuse_flag(verb, argv[optind - 1], code == ':');
        *flag->value = flag->argument ? optarg : "";
        if (flag->operands_before)
            *flag->operands_before = *count;
    }
    while (optind < argc)
        argv[(*count)++] = argv[optind++];
    argv[*count] = NULL;
    buffer_release(&letters);
    return code != 'h';
}

static void refuse_second_dash(int count, char **files) {
    int dashes = 0;
    for (int i = 0; i < count; i++)
        dashes += is_standard_stream(files[i]);
    if (dashes > 1)
        die("- is given more than once, but standard input holds only one profile");
}

static int run(const struct verb *verb, int argc, char **argv) {
    int count = 0;
    if (!read_flags(verb, argc, argv, &count)) {
        print_help(verb);
        return 0;
    }
    if (count < verb->least_operands || count > verb->most_operands)
        die("too %s operands: the form is tmr %s [OPTIONS] %s",
            count < verb->least_operands ? "few" : "many", verb->name, verb->operands);
    if (!verb->flags_come_first)
        refuse_second_dash(count, argv);
    return verb->run(count, argv);
}

int main(int argc, char **argv) {
    const char *first = argc > 1 ? argv[1] : "";
    bool wants_help =
        strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0 || strcmp(first, "help") == 0;
    int status = argc > 1 ? 0 : EXIT_ERROR;
    if (strcmp(first, "--version") == 0)
        puts("tmr " TMR_VERSION);
    else if (wants_help && argc > 2)
        print_help(find_verb(argv[2]));
    else if (wants_help || argc == 1)
        print_overview(wants_help ? stdout : stderr);
    else
        status = run(find_verb(first), argc - 1, argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout))
        die("cannot write the output: %s", strerror(errno));
    return status;
}
