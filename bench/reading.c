/* What it costs to read a profile: peak memory over the file's size, and time over that of jansson
 * parsing the whole file. Each measurement has a process of its own. */
#include "bench.h"

#include <jansson.h>
#include <sys/mman.h>
#include <tmr/profile.h>

enum shape {
    SMALL_NODES,
    PERCENTILES,
    HISTOGRAMS,
    THREADS,
    METRIC_PER_NODE,
    METRICS_ON_ONE_NODE,
    SHAPE_COUNT
};

static const struct {
    const char *name;
    int items;
} shapes[] = {[SMALL_NODES] = {"1,000,000 nodes, no percentiles", 1000000},
              [PERCENTILES] = {"1,000,000 nodes", 1000000},
              [HISTOGRAMS] = {"100,000 nodes with histograms", 100000},
              [THREADS] = {"100,000 threads of one node", 100000},
              [METRIC_PER_NODE] = {"100,000 metrics, one a node", 100000},
              [METRICS_ON_ONE_NODE] = {"100,000 metrics on one node", 100000}};

#define ONE_LAP "\"count\": 1, \"sum\": 40, \"self\": 40, \"min\": 40, \"max\": 40, \"stddev\": 0"

static char path[64];

static void put_value(FILE *file, enum shape shape, int item) {
    if (shape >= METRIC_PER_NODE) {
        (void)fprintf(file, "\"count_%d\": {" ONE_LAP "}", item);
    } else if (shape == HISTOGRAMS) {
        (void)fputs("\"wall_clock\": {\"count\": 80, \"sum\": 3760, \"self\": 3760, \"min\": 32, "
                    "\"max\": 62, \"stddev\": 9.25, \"p50\": 47, \"p90\": 61, \"p99\": 62, "
                    "\"histogram\": [",
                    file);
        for (int edge = 32; edge < 64; edge += 2)
            (void)fprintf(file, "[%d, 5]%s", edge, edge < 62 ? ", " : "]}");
    } else {
        (void)fprintf(file, "\"wall_clock\": {" ONE_LAP "%s}",
                      shape == PERCENTILES ? ", \"p50\": 40, \"p90\": 40, \"p99\": 40" : "");
    }
}

/* With the values of the items from `first` up to `end`. */
static void put_node(FILE *file, enum shape shape, int first, int end) {
    (void)fprintf(file,
                  "\n  {\"name\": \"r%d\", \"kind\": \"region\", \"laps\": %d, \"metrics\": {",
                  first, shape == HISTOGRAMS ? 80 : 1);
    for (int item = first; item < end; item++) {
        (void)fputs(item > first ? ", " : "", file);
        put_value(file, shape, item);
    }
    (void)fputs("}}", file);
}

/* In the layout that tmr writes. Gives its size. */
static double write_profile(enum shape shape) {
    int items = shapes[shape].items;
    FILE *file = fopen(path, "w");
    if (!file)
        exit(1);
    (void)fputs("{\"format\": \"tmr\", \"version\": 1,\n \"metrics\": {\n"
                "  \"wall_clock\": {\"unit\": \"ns\", \"kind\": \"inclusive\"}",
                file);
    for (int item = 0; shape >= METRIC_PER_NODE && item < items; item++)
        (void)fprintf(file, ",\n  \"count_%d\": {\"unit\": \"\", \"kind\": \"exclusive\"}", item);
    (void)fputs("},\n \"tree\": [", file);
    put_node(file, shape, 0, shape == METRICS_ON_ONE_NODE ? items : 1);
    for (int item = 1; shape != THREADS && shape != METRICS_ON_ONE_NODE && item < items; item++) {
        (void)fputc(',', file);
        put_node(file, shape, item, item + 1);
    }
    (void)fputs("],\n \"threads\": [", file);
    for (int item = 0; shape == THREADS && item < items; item++) {
        (void)fprintf(file,
                      "%s\n  {\"id\": %d, \"name\": \"worker\", \"cpus\": \"0-63\", "
                      "\"numa_nodes\": \"0\", \"tree\": [",
                      item ? "," : "", item);
        put_node(file, shape, 0, 1);
        (void)fputs("]}", file);
    }
    (void)fputs("]}\n", file);
    double size = (double)ftell(file);
    if (fclose(file) != 0)
        exit(1);
    return size;
}

enum result {
    BYTES_LOADED,
    BYTES_PRINTED,
    NS_LOADED,
    NS_PRINTED,
    RESULT_COUNT
};

static void load_and_print(int unused, double *results) {
    tmr_profile *profile = NULL;
    FILE *nowhere = fopen("/dev/null", "w");
    double began = now_ns();
    if (!nowhere || tmr_profile_load(path, &profile, NULL) != TMR_OK)
        exit(1);
    results[NS_LOADED] = now_ns() - began;
    results[BYTES_LOADED] = memory_bytes("VmHWM:");
    if (tmr_profile_print(profile, nowhere) != TMR_OK)
        exit(1);
    results[NS_PRINTED] = now_ns() - began;
    results[BYTES_PRINTED] = memory_bytes("VmHWM:");
    (void)fclose(nowhere);
    tmr_profile_free(profile);
}

static void parse_whole(int unused, double *nanoseconds) {
    FILE *file = fopen(path, "r");
    double began = now_ns();
    if (!file || !json_loadf(file, 0, NULL))
        exit(1);
    *nanoseconds = now_ns() - began;
    (void)fclose(file);
}

int main(void) {
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", memfd_create("profile", 0));
    printf("%-32s %6s %22s %22s\n", "reading a profile", "", "memory over its size",
           "time over jansson's");
    printf("%-32s %6s %10s %11s %10s %11s\n", "", "MB", "to load", "and print", "to load",
           "and print");
    for (enum shape shape = SMALL_NODES; shape < SHAPE_COUNT; shape++) {
        double size = write_profile(shape);
        double results[RESULT_COUNT] = {0};
        double parsing = 0;
        in_child(load_and_print, 0, results, RESULT_COUNT);
        in_child(parse_whole, 0, &parsing, 1);
        printf("%-32s %6.0f %10.1f %11.1f %10.2f %11.2f\n", shapes[shape].name, size / 1e6,
               results[BYTES_LOADED] / size, results[BYTES_PRINTED] / size,
               results[NS_LOADED] / parsing, results[NS_PRINTED] / parsing);
    }
    return 0;
}
