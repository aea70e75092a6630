#include "formats/reader/values.h"

#include "profile/percentiles.h"

#include <stdlib.h>

static bool refuse_undeclared(struct reader *in, const struct profile_metric *metric) {
    return reader_refuse(in, "metric \"%.60s\" is not among the file's \"metrics\"", metric->name);
}

static struct value *add_value(struct reader *in, tmr_profile_node *node,
                               const struct profile_metric *metric, unsigned statistics) {
    if (value_find(node, metric)) {
        reader_refuse(in, "duplicate metric \"%.60s\"", metric->name);
        return NULL;
    }
    json_input_note_progress(in->input);
    struct value *value = value_add(in->profile, node, metric, statistics);
    return reader_allocated(in, value) ? value : NULL;
}

/* Gives what is wrong with them, or NULL. */
static const char *read_buckets(const json_t *pairs, struct bucket *buckets) {
    size_t i;
    const json_t *pair;
    json_array_foreach(pairs, i, pair) {
        const json_t *edge = json_array_get(pair, 0);
        double count = json_number_value(json_array_get(pair, 1));
        if (json_array_size(pair) != 2 || !json_is_number(edge) || count < 1 ||
            !is_exact_integer(count))
            return "has an item that is not a pair of an edge and a count from 1";
        buckets[i] = (struct bucket){bucket_of(json_number_value(edge)), (uint64_t)count};
        if (bucket_edge(buckets[i].key) != json_number_value(edge))
            return "has a number that is no bucket's edge";
    }
    return json_is_array(pairs) ? NULL : "is not an array";
}

static bool read_histogram(struct reader *in, const json_t *pairs, struct value *value) {
    size_t count = json_array_size(pairs);
    struct bucket *buckets = calloc(count + 1, sizeof *buckets);
    if (!buckets)
        return reader_allocated(in, false);
    const char *fault = read_buckets(pairs, buckets);
    bool is_set = !fault && percentiles_set(value, buckets, count, &in->profile->arena);
    free(buckets);
    if (is_set && !value_has(value, TMR_STAT_P50))
        fault = "does not add up to its \"count\", or lacks \"min\" and \"max\"";
    return fault ? reader_refuse(in, "\"histogram\" of \"%.60s\" %s", value->metric->name, fault)
                 : reader_allocated(in, is_set);
}

/* STATISTIC_COUNT if it is none. */
static unsigned statistic_named(const char *key) {
    unsigned statistic = 0;
    while (statistic < STATISTIC_COUNT && strcmp(key, STATISTIC_KEYS[statistic]) != 0)
        statistic++;
    return statistic;
}

static bool read_value(struct reader *in, tmr_profile_node *node,
                       const struct profile_metric *metric, json_t *json) {
    if (in->has_all_metrics && !profile_lists(in->profile, metric))
        return refuse_undeclared(in, metric);
    if (!json_is_object(json))
        return reader_refuse(in, "metric \"%.60s\" is not an object", metric->name);
    double numbers[STATISTIC_COUNT];
    unsigned present = 0;
    const char *key;
    json_t *member;
    json_object_foreach(json, key, member) {
        unsigned statistic = statistic_named(key);
        if (statistic == STATISTIC_COUNT || json_is_null(member))
            continue;
        if (!json_is_number(member))
            return reader_refuse(in, "\"%s\" of \"%.60s\" is not a number", key, metric->name);
        numbers[statistic] = json_number_value(member);
        present |= STATISTIC_BIT(statistic);
    }
    const json_t *histogram = json_object_get(json, "histogram");
    histogram = json_is_null(histogram) ? NULL : histogram;
    struct value *value = add_value(in, node, metric, histogram ? present | PERCENTILES : present);
    if (!value)
        return false;
    for (tmr_statistic statistic = TMR_STAT_COUNT; statistic <= STAT_WEIGHT; statistic++)
        if (present & STATISTIC_BIT(statistic))
            value_set(value, statistic, numbers[statistic]);
    value->partial = json_is_true(json_object_get(json, "partial"));
    return !histogram || read_histogram(in, histogram, value);
}

bool read_values(struct reader *in, tmr_profile_node *node) {
    size_t depth = reader_enter(in, "metrics", '{');
    while (depth && json_input_next(in->input, depth)) {
        const struct profile_metric *metric = reader_metric(in, buffer_text(&in->input->key));
        if (!metric || !read_value(in, node, metric, json_input_value(in->input)))
            return false;
    }
    return reader_is_fine(in);
}

bool read_gaps(struct reader *in, tmr_profile_node *node) {
    size_t depth = reader_enter(in, "gaps", '[');
    while (depth && json_input_next(in->input, depth)) {
        const char *name = json_string_value(json_input_value(in->input));
        if (!name)
            return reader_refuse(in, "a gap is not a string");
        const struct profile_metric *metric = reader_metric(in, name);
        struct value *value = metric ? add_value(in, node, metric, 0) : NULL;
        if (!value)
            return false;
        value->partial = true;
    }
    return reader_is_fine(in);
}

bool complete_values(struct reader *in, tmr_profile_node *root) {
    for (tmr_profile_node *node = root; (node = next_parents_first(node));) {
        for (struct value *value = node->values; value; value = value->next) {
            const struct profile_metric *metric = value->metric;
            if (value->present ? !profile_lists(in->profile, metric) : !metric->unit) {
                in->node = node;
                refuse_undeclared(in, metric);
                in->position.line = 0; /* the value is long past */
                return false;
            }
            value_complete(value);
        }
    }
    return true;
}
