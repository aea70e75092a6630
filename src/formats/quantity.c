#include "formats/quantity.h"

#include <math.h>
#include <string.h>

struct scale {
    const char *unit;
    double step;
    const char *names[8];
};

static const struct scale scales[] = {
    {"ns", 1000, {"ns", "us", "ms", "s "}},
    {"bytes", 1024, {"B  ", "KiB", "MiB", "GiB", "TiB", "PiB"}},
    {"bytes/s", 1000, {"B/s ", "kB/s", "MB/s", "GB/s", "TB/s"}},
    {"%", 1, {"%"}},
    {NULL, 1000, {" ", "k", "M", "G", "T", "P", "E"}},
};

static const struct scale *scale_for(const char *unit) {
    const struct scale *scale = scales;
    while (scale->unit && strcmp(scale->unit, unit) != 0)
        scale++;
    return scale;
}

bool quantity_shows_unit(const char *unit) {
    return scale_for(unit)->unit != NULL;
}

static void add_digits(struct buffer *text, double number, bool exact) {
    double size = fabs(number);
    if (size >= 1e7 || (size > 0 && size < 0.01))
        buffer_format(text, "%.2e", number);
    else if (size >= 99.95 || exact)
        buffer_format(text, "%.0f", number);
    else
        buffer_format(text, size >= 9.995 ? "%.1f" : "%.2f", number);
}

void quantity_add(struct buffer *text, double number, const char *unit, bool unicode) {
    const struct scale *scale = scale_for(unit);
    size_t steps = 0;
    for (; fabs(number) >= scale->step - 0.5 && scale->names[steps + 1]; steps++)
        number /= scale->step;
    add_digits(text, number, steps == 0 && number == floor(number));
    const char *name = scale->names[steps];
    buffer_format(text, " %s", unicode && strcmp(name, "us") == 0 ? "µs" : name);
}

void quantity_add_in_prose(struct buffer *text, double number, const char *unit, bool unicode) {
    quantity_add(text, number, unit, unicode);
    buffer_drop_trailing_spaces(text);
}

void quantity_add_count(struct buffer *text, uint64_t count) {
    uint64_t group = 1;
    while (count / group >= 1000)
        group *= 1000;
    buffer_format(text, "%u", (unsigned)(count / group));
    while ((group /= 1000) > 0)
        buffer_format(text, ",%03u", (unsigned)(count / group % 1000));
}
