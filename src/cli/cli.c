#include "cli/cli.h"

#include "formats/json.h"
#include "support/parse.h"
#include "support/utf8.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

PRINTF_LIKE(2, 0) static void say(const char *prefix, const char *format, va_list arguments) {
    struct buffer raw = {0};
    struct buffer line = {0};
    buffer_vformat(&raw, format, arguments);
    utf8_add_printable(&line, buffer_text(&raw));
    (void)fprintf(stderr, "tmr: %s: %s\n", prefix, buffer_text(&line));
    buffer_release(&raw);
    buffer_release(&line);
}

void die(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say("error", format, arguments);
    va_end(arguments);
    (void)fflush(stdout);
    _Exit(EXIT_ERROR);
}

void complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say("error", format, arguments);
    va_end(arguments);
}

void caution(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say("warning", format, arguments);
    va_end(arguments);
}

void need_memory(bool succeeded) {
    if (!succeeded)
        die("out of memory");
}

bool is_standard_stream(const char *path) {
    return !path || strcmp(path, "-") == 0;
}

const char *input_name(const char *path) {
    return is_standard_stream(path) ? "standard input" : path;
}

tmr_status try_to_load_profile(const char *path, tmr_profile **profile, tmr_error *error) {
    return is_standard_stream(path) ? json_read(stdin, input_name(path), profile, error)
                                    : tmr_profile_load(path, profile, error);
}

tmr_profile *load_profile(const char *path) {
    tmr_profile *profile = NULL;
    tmr_error error;
    if (try_to_load_profile(path, &profile, &error) != TMR_OK)
        die("%s", error.text);
    return profile;
}

void write_output(const char *path, file_writer *write, const void *subject) {
    tmr_error error;
    if (file_write(is_standard_stream(path) ? "/dev/stdout" : path, write, subject, &error) !=
        TMR_OK)
        die("%s", error.text);
}

void refuse_to_overwrite(const char *output, const char *input) {
    struct stat a;
    struct stat b;
    if (!is_standard_stream(output) && stat(output, &a) == 0 && S_ISREG(a.st_mode) &&
        (is_standard_stream(input) ? fstat(STDIN_FILENO, &b) : stat(input, &b)) == 0 &&
        a.st_dev == b.st_dev && a.st_ino == b.st_ino)
        die("%s is both an input and the output; name another output", output);
}

void warn_of_repeated_files(int count, char **files) {
    json_t *seen = json_object();
    for (int i = 0; i < count; i++) {
        struct stat status;
        char key[64];
        if (is_standard_stream(files[i]) || stat(files[i], &status) != 0)
            continue;
        (void)snprintf(key, sizeof key, "%jx:%jx", (uintmax_t)status.st_dev,
                       (uintmax_t)status.st_ino);
        const json_t *is_repeated = json_object_get(seen, key);
        if (json_is_false(is_repeated))
            caution("%s is given more than once, and counts each time", files[i]);
        json_object_set_new(seen, key, json_boolean(is_repeated));
    }
    json_decref(seen);
}

const struct profile_metric *metric_named(const tmr_profile *profile, const char *name) {
    struct guess guess = {.typed = word_trimmed(name)};
    for (size_t i = 0; i < profile->listed_count; i++)
        guess_consider(&guess, profile->metrics[i]->name);
    if (!guess.nearest)
        die("the profile has no metrics");
    if (guess.edits > 0)
        die("the profile has no metric \"%s\" (the nearest is %s)", name, guess.nearest);
    return profile_find_metric(profile, profile_find_metric(profile, name) ? name : guess.nearest);
}

size_t choose(const char *what, const char *word, const char *const *choices) {
    struct buffer all = {0};
    for (size_t i = 0; choices[i]; i++)
        if (word && word_is(word_trimmed(word), choices[i]))
            return i;
    for (size_t i = 0; choices[i]; i++)
        buffer_format(&all, "%s%s", i ? ", " : "", choices[i]);
    if (!word)
        die("name the %s, one of: %s", what, buffer_text(&all));
    die("there is no %s \"%s\"; choose one of: %s", what, word, buffer_text(&all));
}

size_t read_count(const char *flag, const char *text, size_t by_default) {
    uint64_t count = by_default;
    if (text && (!parse_count(word_trimmed(text), &count) || count == 0))
        die("%s takes a whole number from 1, not \"%s\"", flag, text);
    return count;
}

double read_share(const char *flag, const char *text, double by_default) {
    if (!text)
        return by_default;
    char *end = NULL;
    double percent = strtod(text, &end);
    struct word rest = word_trimmed(end);
    if (end == text || !isfinite(percent) || percent < 0 ||
        !(rest.length == 0 || word_is(rest, "%")))
        die("%s takes a percentage such as 2.5%%, not \"%s\"", flag, text);
    return percent / 100;
}
