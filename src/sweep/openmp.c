#include "sweep/openmp.h"

#include "gpu/kernel_names.h"
#include "support/words.h"
#include "sweep/space.h"

#define PREFIX "__omp_offloading_"
#define DIGITS "0123456789"

/* A symbol reads PREFIX, two hexadecimal numbers, the function and l<line>, all joined by '_'. A
 * line's second region has one more number. */
static const char *function_in(const char *symbol) {
    const char *rest = text_begins(symbol, PREFIX) ? symbol + strlen(PREFIX) : NULL;
    for (int i = 0; i < 2 && rest; i++)
        rest = strchr(rest, '_') ? strchr(rest, '_') + 1 : NULL;
    return rest;
}

bool openmp_add_name(struct buffer *text, const char *symbol) {
    const char *function = function_in(symbol);
    const char *mark = NULL;
    for (const char *each = function; each && (each = strstr(each, "_l")); each++)
        if (strspn(each + 2, DIGITS))
            mark = each;
    if (!mark)
        return false;
    struct buffer mangled = {0};
    buffer_add_bytes(&mangled, function, (size_t)(mark - function));
    buffer_format(text, "%s:%.*s", kernel_name_of(buffer_text(&mangled))->readable,
                  (int)strspn(mark + 2, DIGITS), mark + 2);
    buffer_release(&mangled);
    return true;
}

/* How a variable begins that Clang puts beside each kernel, for the runtime. */
struct environment {
    uint8_t has_state_machine, may_nest, mode;
    int32_t least_threads, most_threads, least_teams, most_teams; /* 0 with no clause */
};

enum {
    MODE_ALL_THREADS_WORK = 2 /* a bit, which LLVM calls SPMD */
};

struct openmp_facts openmp_learn_facts(const struct gpu_call *call, const char *symbol) {
    struct environment environment;
    struct memory_span span = {0};
    struct buffer name = {0};
    buffer_format(&name, "%s_kernel_environment", symbol);
    bool is_known =
        function_in(symbol) && repeats()->find_variable(call, buffer_text(&name), &span) &&
        span.bytes >= sizeof environment &&
        repeats()->read((struct memory_span){span.address, sizeof environment}, &environment);
    buffer_release(&name);
    if (!is_known || !(environment.mode & MODE_ALL_THREADS_WORK))
        return (struct openmp_facts){0};
    return (struct openmp_facts){true, environment.most_teams == 0};
}
