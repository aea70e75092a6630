/* Symbols of any length. */
#include "harness.h"

#include "support/buffer.h"
#include "symbols/demangle.h"

#include <dlfcn.h>
#include <glob.h>

enum {
    SMALL_STACK = (SANITIZED ? 2048 : 128) * 1024
};

const char *reason_to_skip(void) {
    glob_t files = {0};
    (void)glob("/usr/lib/*/libbfd-*.so", 0, NULL, &files);
    bool has_libbfd = files.gl_pathc > 0 && !EMULATED;
    globfree(&files);
    return has_libbfd ? NULL : "there is no libbfd";
}

static void *demangle_there(void *symbol) {
    return demangle(symbol);
}

static char *demangle_on_small_stack(const struct buffer *symbol) {
    pthread_attr_t attributes;
    pthread_t thread;
    void *text = NULL;
    CHECK(pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstacksize(&attributes, SMALL_STACK) == 0);
    CHECK(pthread_create(&thread, &attributes, demangle_there, symbol->bytes) == 0);
    CHECK(pthread_join(thread, &text) == 0);
    (void)pthread_attr_destroy(&attributes);
    return text;
}

static void check_kernel_with_arguments(int count) {
    struct buffer symbol = {0};
    struct buffer expected = {0};
    buffer_add(&symbol, "_Z6kernelI");
    buffer_add(&expected, "void kernel<");
    for (int i = 0; i < count; i++) {
        buffer_format(&symbol, "N4tile5ShapeILi%dEEE", 1000 + i);
        buffer_format(&expected, "%stile::Shape<%d>", i ? ", " : "", 1000 + i);
    }
    buffer_add(&symbol, "EvPf");
    buffer_add(&expected, " >(float*)");
    char *text = demangle_on_small_stack(&symbol);
    CHECK(text && strcmp(text, buffer_text(&expected)) == 0);
    free(text);
    buffer_release(&symbol);
    buffer_release(&expected);
}

SCENARIO(demangle_long_symbols) {
    check_kernel_with_arguments(45); /* 1,004 bytes */
    check_kernel_with_arguments(46);
    check_kernel_with_arguments(900);
    CHECK(!dlsym(RTLD_DEFAULT, "bfd_init"));
}

TEST(long_symbols_read_as_short_ones_do_even_on_a_small_stack) {
    assert_string_equal(RUN(demangle_long_symbols)->err, "");
}

SCENARIO(demangle_deep_symbols) {
    static const char *const levels[] = {"P", "1aI", "PFv", "?"};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        for (size_t length = 2000; length < 100000; length *= 4) {
            struct buffer symbol = {0};
            buffer_add(&symbol, "_Z1f");
            while (symbol.length < length)
                buffer_add(&symbol, levels[i]);
            CHECK(!demangle_on_small_stack(&symbol));
            buffer_release(&symbol);
        }
    }
}

TEST(a_symbol_that_nests_without_end_stays_mangled) {
    assert_string_equal(RUN(demangle_deep_symbols)->err, "");
}
