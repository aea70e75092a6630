/* The text tree. */
#include "harness.h"

#include <fcntl.h>
#include <unistd.h>

#define FIXTURE SOURCE_FOLDER "/tests/data/version_1.json"

static char *printed(const char *path, const char *locale) {
    FILE *file = fopen("report.txt", "w");
    setenv("LC_ALL", locale, 1);
    assert_int_equal(tmr_profile_print(load(path), file), TMR_OK);
    assert_int_equal(fclose(file), 0);
    return read_text("report.txt");
}

static char *printed_nodes(const char *metrics, const char *nodes) {
    write_text("made.json",
               text_of("{\"format\": \"tmr\", \"version\": 1, \"metrics\": {%s}, \"tree\": [%s]}",
                       metrics, nodes));
    return printed("made.json", "C.UTF-8");
}

TEST(the_report_reads_as_intended) {
    assert_string_equal(printed(FIXTURE, "C.UTF-8"),
                        read_text(SOURCE_FOLDER "/tests/data/version_1.txt"));
}

TEST(without_a_utf8_locale_the_branches_are_ascii) {
    const char *report = printed(FIXTURE, "C");
    assert_contains(report, "`- ");
    assert_null(strstr(report, "─"));
    assert_null(strstr(report, "µ"));
}

TEST(a_long_title_takes_several_lines) {
    const char *name = "smsp__warp_issue_stalled_long_scoreboard_per_warp_active.pct";
    assert_contains(
        printed_nodes(text_of("\"%s\": {\"unit\": \"%%\", \"kind\": \"gauge\"}", name), ""),
        "                 smsp__warp_issue_\n"
        "                     stalled_long_\n"
        "              scoreboard_per_warp_\n"
        "region  laps            active.pct\n");
}

TEST(numbers_get_three_digits_and_a_unit) {
    const struct {
        const char *unit, *number, *shown;
    } cases[] = {{"ns", "0", " 0 ns"},
                 {"ns", "999", " 999 ns"},
                 {"ns", "999.7", " 1.00 µs"},
                 {"ns", "9996000", " 10.0 ms"},
                 {"ns", "7.2e12", " 7200 s"},
                 {"bytes", "1073741824", " 1.00 GiB"},
                 {"bytes/s", "3.3e12", " 3.30 TB/s"},
                 {"%", "87.54", " 87.5 %"},
                 {"", "1234567", " 1.23 M"},
                 {"", "-0.0001", " -1.00e-04"}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        const char *report = printed_nodes(
            text_of("\"m\": {\"unit\": \"%s\", \"kind\": \"exclusive\"}", cases[i].unit),
            text_of("{\"name\": \"x\", \"kind\": \"region\", \"laps\": 1234567, \"metrics\": "
                    "{\"m\": {\"sum\": %s}}}",
                    cases[i].number));
        assert_contains(report, text_of("1,234,567 %s\n", cases[i].shown));
    }
}

TEST(long_kernel_names_keep_what_tells_them_apart) {
    const char *const cases[][2] = {
        {"void ns::short_one<int>(int*)", "\nns::short_one<int>(int*) "},
        {"solver::advect(float*, float const*, float const*, unsigned long, unsigned long)",
         "\nsolver::advect "},
        {"void at::native::vectorized_elementwise_kernel<4, at::native::(anonymous "
         "namespace)::AddFunctor<float, "
         "c10::Half>, std::array<char*, 3ul> >(int, std::array<char*, 3ul>)",
         "\nvectorized_elementwise_kernel<4, AddFunctor<>, array<>> "},
        {"sm90_xmma_gemm_f32f32_tf32f32_f32_tn_n_tilesize128x128x32_warpgroupsize1x1x1_execute_"
         "kernel",
         "\nsm90_xmma_gemm_f32f32_tf32f32_f32_tn...x1_execute_kernel "}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        assert_contains(
            printed_nodes(
                "", text_of("{\"name\": \"%s\", \"kind\": \"kernel\", \"laps\": 1}", cases[i][0])),
            cases[i][1]);
}

/* Prints the fixture on a terminal, and copies what that shows to stdout. */
SCENARIO(print_on_terminal) {
    int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
    CHECK(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    FILE *screen = fopen(ptsname(terminal), "w");
    CHECK(screen && tmr_profile_print(load(FIXTURE), screen) == TMR_OK && fclose(screen) == 0);
    char shown[4096];
    for (ssize_t length; (length = read(terminal, shown, sizeof shown)) > 0;)
        printf("%.*s", (int)length, shown);
}

TEST(colour_is_for_terminals_that_want_it) {
    assert_null(strchr(printed(FIXTURE, "C"), '\033'));
    assert_contains(RUN(print_on_terminal, "NO_COLOR", "TERM=xterm")->out, "\033[1mregion\033[0m");
    const char *plain = RUN(print_on_terminal, "NO_COLOR=1", "TERM=xterm")->out;
    assert_contains(plain, "region");
    assert_null(strchr(plain, '\033'));
}

SCENARIO(many_siblings) {
    for (int i = 0; i < 1000; i++) {
        tmr_push(text_of("sibling_%d%s", i, getenv("UNNUMBERED") ? "x" : ""));
        spin(i == 777 ? 100 * MS : 0);
        tmr_pop(NULL);
    }
}

TEST(the_report_at_exit_fits_a_screen_and_has_the_longest) {
    const char *report = RUN(many_siblings, "UNNUMBERED=1")->err;
    assert_true(occurrences(report, "\n") <= 60);
    assert_contains(report, "\nsibling_777x ");
    assert_contains(report, " others ");
}

TEST(very_many_siblings_are_abridged_only_when_the_profile_has_them_all) {
    const char *abridged = RUN(many_siblings)->err;
    assert_int_equal(occurrences(abridged, "\nsibling_"), 1);
    assert_contains(abridged, "\nsibling_* (mostly sibling_777)  1,000  ");
    assert_contains(abridged, "999 more rows");
    assert_int_equal(occurrences(RUN(many_siblings, "TMR_OUTPUT=none")->err, "sibling_"), 1000);
    RUN(many_siblings, "TMR_REPORT=tree.txt");
    assert_int_equal(occurrences(read_text("tree.txt"), "sibling_"), 1000);
}
