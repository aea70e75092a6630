/* Loading profiles: those of every version, those that tools have rewritten, and what is none. */
#include "harness.h"

#include <jansson.h>

#define VERSION_1 SOURCE_FOLDER "/tests/data/version_1.json"

/* Whole means that saving it again gives the same JSON. */
static void assert_loads_whole(const char *path) {
    assert_int_equal(tmr_profile_save(load(path), "saved.json", NULL), TMR_OK);
    json_t *original = json_load_file(VERSION_1, 0, NULL);
    json_t *saved = json_load_file("saved.json", 0, NULL);
    assert_true(json_equal(original, saved));
    json_decref(original);
    json_decref(saved);
}

static void assert_refused(const char *text, const char *cause) {
    tmr_profile *profile = NULL;
    tmr_error error;
    write_text("bad.json", text);
    assert_int_equal(tmr_profile_load("bad.json", &profile, &error), TMR_BAD_PROFILE);
    assert_null(profile);
    assert_contains(error.text, "bad.json: ");
    assert_contains(error.text, cause);
}

static char *replaced(const char *text, const char *old, const char *new) {
    const char *at = strstr(text, old);
    assert_non_null(at);
    return text_of("%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
}

TEST(version_1_loads_whole) {
    assert_loads_whole(VERSION_1);
    const tmr_profile *profile = load(VERSION_1);
    const char *unit = NULL;
    tmr_metric_kind kind = TMR_INCLUSIVE;
    assert_laps(profile, "caf\xe9", 1);
    assert_exactly(value(at(profile, "solve"), "wall_clock", TMR_STAT_MEAN), 91000);
    assert_string_equal(tmr_profile_metric(profile, 3, &unit, &kind), "lts__t_sector_hit_rate.pct");
    assert_true(strcmp(unit, "%") == 0 && kind == TMR_GAUGE &&
                !tmr_profile_metric(profile, 5, NULL, NULL));
    assert_int_equal(problems(profile, "stop_without_start"), 3);
}

TEST(a_bom_crlf_and_other_layouts_make_no_difference) {
    json_t *original = json_load_file(VERSION_1, 0, NULL);
    char *sorted = json_dumps(original, JSON_SORT_KEYS | JSON_INDENT(4) | JSON_ENSURE_ASCII);
    FILE *file = fopen("windows.json", "w");
    (void)fputs("\xef\xbb\xbf\r\n", file);
    for (const char *byte = sorted; *byte; byte++)
        (void)fprintf(file, *byte == '\n' ? "\r%c" : "%c", *byte);
    assert_int_equal(fclose(file), 0);
    free(sorted);
    json_decref(original);
    assert_loads_whole("windows.json");

    const char *text = read_text(VERSION_1);
    text = replaced(text, "\"laps\": 100,", "\"laps\": 1.0e2, \"from the future\": [{}],");
    text = replaced(text, "\"sum\": 1e19", "\"sum\": 10000000000000000000"); /* as jq prints it */
    write_text("edited.json", text);
    assert_loads_whole("edited.json");
}

TEST(what_is_no_profile_is_refused_with_the_cause) {
    const char *text = read_text(VERSION_1);
    assert_refused("", "empty");
    assert_refused("region,laps\n", "not a tmr profile");
    assert_refused("[{\"frame\": {}}]", "not a tmr profile");
    assert_refused("{\"traceEvents\": []}", "not a tmr profile");
    assert_refused("\xff\xfe{", "UTF-16");
    assert_refused("{\"format\": \"tmr\",, \"version\": 1}", "invalid JSON in line 1");
    assert_refused(replaced(text, "\"version\": 1", "\"version\": 2"), "version 2 is newer");
    assert_refused(replaced(text, "\"laps\": 100", "\"laps\": -1"), "node \"solve\": \"laps\"");
    assert_refused(replaced(text, "\"sum\": 9100000", "\"sum\": \"9.1 ms\""),
                   "\"sum\" of \"wall_clock\"");
    assert_refused(replaced(text, "\"gpu_time\": {\"unit", "\"other\": {\"unit"),
                   "\"gpu_time\" is not among");
    for (int length = 1; length < (int)strlen(text) - 1; length += 7)
        assert_refused(text_of("%.*s", length, text), "truncated");
}

static char *sorted(const char *text) {
    json_t *json = json_loads(text, 0, NULL);
    assert_int_equal(json_dump_file(json, "sorted.json", JSON_SORT_KEYS | JSON_INDENT(1)), 0);
    json_decref(json);
    return read_text("sorted.json");
}

TEST(the_cause_is_the_same_in_any_order_of_keys) {
    static const char *const edits[][3] = {
        {"\"laps\": 200", "\"laps\": 0.5", "node \"halo 境界\": \"laps\" is missing or"},
        {"\"laps\": 200,", "", "node \"halo 境界\": \"laps\" is missing"},
        {"[\"partial\"]", "[7]", "node \"solve\": a flag is not a string"},
        {"\"flags\": [\"partial\"]", "\"gaps\": [\"lost\"]",
         "node \"solve\": metric \"lost\" is not"},
        {"\"flags\": [\"partial\"]", "\"gaps\": [\"gpu_time\"]", "duplicate metric \"gpu_time\""},
        {"\"children\": [", "\"children\": [5, ", "a node is not an object"},
        {"\"threads\": [", "\"threads\": [{}, ", "a thread's \"tree\" is missing"},
        {"\"tree\": [", "\"forest\": [", "\"tree\" is missing"},
        {"\"kind\": \"gauge\"", "\"kind\": \"ratio\"", "\"kind\" is missing or is not one"},
        {"\"format\": \"tmr\"", "\"format\": \"other\"", "not a tmr profile"}};
    for (size_t i = 0; i < sizeof edits / sizeof edits[0]; i++) {
        const char *text = replaced(read_text(VERSION_1), edits[i][0], edits[i][1]);
        assert_refused(text, edits[i][2]);
        assert_refused(sorted(text), edits[i][2]);
    }
    assert_refused("{\"tree\": [{\"children\": 1}], \"version\": 2, \"format\": \"tmr\"}",
                   "version 2 is newer");
    assert_refused("{\"metrics\": [1], \"version\": 2}", "not a tmr profile");
}

#define HEAD "{\"format\": \"tmr\", \"version\": 1, "
#define NODE "{\"name\": \"n\", \"kind\": \"region\", \"laps\": 1"

TEST(metrics_may_be_declared_after_their_values) {
    const char *text =
        HEAD "\"tree\": [" NODE ", \"metrics\": {\"a\": {\"count\": 2, \"sum\": 9, "
             "\"self\": 4}, \"b\": {}}}], \"metrics\": {\"b\": {\"unit\": \"\", \"kind\": "
             "\"gauge\"}, \"a\": {\"unit\": \"\", \"kind\": \"exclusive\"}}}";
    write_text("late.json", text);
    assert_exactly(value(at(load("late.json"), "n"), "a", TMR_STAT_MEAN), 2);
    assert_string_equal(tmr_profile_metric(load("late.json"), 0, NULL, NULL), "b");
    assert_refused(replaced(text, "\"a\": {\"unit", "\"c\": {\"unit"),
                   "node \"n\": metric \"a\" is not among");
}

/* In the structure, which tmr walks, in a value, which jansson parses, and in what is skipped. */
TEST(bad_json_is_found_at_the_line_and_column_that_jansson_gives) {
    static const char *const faults[] = {"\"tree\": [" NODE "},]}", "\"tree\": [" NODE ",}]}",
                                         "\"tree\": [" NODE "]}",   "\"tree\" []}",
                                         "\"tree\": [] 5}",         "\"tree\": []} x",
                                         "\"x\": [\"境界\", tru]}", "\"x\": {\"a\": [1 2]}}",
                                         "\"x\": [\"\\q\"]}",       "\"process\": {\n\"a\": ,}}",
                                         "\"x\": [1e999]}",         "\"x\": {5: 1}}"};
    for (size_t i = 0; i < 2 * sizeof faults / sizeof faults[0]; i++) {
        json_error_t error;
        const char *text = text_of(HEAD "\r\n%*s%s\n", i % 2 ? 200000 : 0, "", faults[i / 2]);
        assert_null(json_loads(text, 0, &error));
        assert_refused(text,
                       text_of("invalid JSON in line %d, column %d: ", error.line, error.column));
    }
    assert_refused(HEAD "\n\"tree\": [{\"laps\": -1, \"name\": \"n\"}]}",
                   "is not a count (line 2, column 20)");
    assert_refused(HEAD "\"tree\": [" NODE ", \"laps\": 2}]}", "duplicate key \"laps\"");
    assert_refused(HEAD "\"tree\": [" NODE ", \"attributes\": {\"a\": 1, \"a\": 2}}]}",
                   "duplicate attribute \"a\"");
}

/* The reader takes 64 KiB at a time. */
TEST(a_file_may_be_cut_into_pieces_anywhere) {
    const char *text = read_text(VERSION_1);
    for (int shift = 0; shift < (int)strlen(text); shift += 5) {
        write_text("shifted.json", text_of("%*s%s", 65536 - shift, "", text));
        assert_loads_whole("shifted.json");
    }
}

TEST(a_long_label_and_many_notes_load) {
    FILE *file = fopen("long.json", "w");
    (void)fprintf(file, HEAD "\"tree\": [{\"name\": \"%*s\", \"flags\": [", 3000000, "");
    for (int i = 0; i < 200000; i++)
        (void)fprintf(file, "\"%d\", ", i);
    (void)fputs("\"7\"], \"attributes\": {\"7\": 8}, \"kind\": \"k\", \"laps\": 1}]}", file);
    assert_int_equal(fclose(file), 0);
    const tmr_profile_node *node = tmr_profile_first_child(tmr_profile_root(load("long.json")));
    assert_int_equal(strlen(tmr_profile_label(node)), 3000000);
    assert_true(tmr_profile_has_flag(node, "199999"));
    assert_exactly(attribute(node, "7"), 8);
}

static char *nested(size_t levels) {
    const char *node = "{\"name\": \"n\", \"kind\": \"region\", \"laps\": 1, \"children\": [";
    FILE *file = fopen("deep.json", "w");
    (void)fputs("{\"format\": \"tmr\", \"version\": 1, \"tree\": [", file);
    for (size_t i = 0; i < 2 * levels + 1; i++)
        (void)fputs(i < levels ? node : "]}", file);
    assert_int_equal(fclose(file), 0);
    return read_text("deep.json");
}

TEST(depth_is_bounded) {
    nested(1000);
    assert_laps(load("deep.json"), "n/n/n", 1);
    assert_refused(nested(100000), "too deep");
}

TEST(a_path_that_cannot_be_read_is_named) {
    tmr_profile *profile = NULL;
    tmr_error error;
    assert_int_equal(tmr_profile_load("missing\033.json", &profile, &error), TMR_IO_ERROR);
    assert_string_equal(error.text, "cannot read missing\\x1b.json: No such file or directory");
    assert_int_equal(tmr_profile_load(".", &profile, &error), TMR_IO_ERROR);
    assert_contains(error.text, "Is a directory");
}
