#include "paths/outline.h"

#include "support/words.h"
#include "symbols/python.h"

#include <stdio.h>

#define LAUNCH_STUB "__device_stub_"

enum {
    LONGEST_CYCLE = 16
};

static const struct named_frame CALLERS_UNKNOWN = {&(struct function){"(callers unknown)"}};
static const struct named_frame MORE_CALLS = {&(struct function){"(more calls)"}};

/* ---- Frames that say nothing ---- */

static bool is_in(const struct named_frame *frame, const char *library) {
    return frame->library && text_begins(frame->library, library);
}

/* What lies between `import` and a module's code, and between a PyTorch module and its forward().
 */
static bool is_python_plumbing(const struct named_frame *frame) {
    const struct function *function = frame->function;
    if (frame->library || !function->file)
        return false;
    return text_begins(function->file, "<frozen importlib") ||
           (strstr(function->name, "_call_impl") && strstr(function->file, "/torch/nn/modules/"));
}

/* Outside Python code, as when it starts, the first of the interpreter's functions says enough. */
static bool is_within_interpreter(const struct outline *outline, const struct named_frame *frame) {
    const struct named_frame *caller =
        outline->count > 0 ? outline->frames[outline->count - 1] : NULL;
    return python_layout && caller && caller->library && caller->library == frame->library &&
           text_begins(caller->function->name, "Py_");
}

static bool is_of_cuda(const struct named_frame *frame) {
    return is_in(frame, "libcuda.") || is_in(frame, "libcudart.") || is_in(frame, "libcupti.");
}

/* nvcc links the runtime into the program, so its functions are known only by their names. */
static bool is_of_cuda_runtime(const struct named_frame *frame) {
    const char *name = frame->function->name;
    const char *file = frame->function->file;
    return strstr(name, LAUNCH_STUB) || (file && strstr(file, "/cuda_runtime")) ||
           text_begins(name, "__cuda") || text_begins(name, "libcudart_static") ||
           (!file && text_begins(name, "cuda") && !strchr(name, '(')) ||
           text_begins(name, "cudaError cudaLaunch");
}

/* For each kernel nvcc makes a function of the same name, which calls a stub whose name has the
 * kernel's, mangled. */
static bool is_kernel_of(const char *name, const char *stub) {
    const char *end = name + strcspn(name, "(<");
    const char *start = end;
    while (start > name && start[-1] != ':' && start[-1] != ' ')
        start--;
    char mangled[128];
    (void)snprintf(mangled, sizeof mangled, "%d%.*s", (int)(end - start), (int)(end - start),
                   start);
    return start < end && strstr(stub, mangled);
}

/* ---- Recursion ---- */

static bool ends_with_repeat(const struct outline *outline, size_t length) {
    const struct named_frame *const *last = outline->frames + outline->count - length;
    const struct named_frame *const *before = last - length;
    for (size_t i = length; i-- > 0;)
        if (last[i]->function != before[i]->function)
            return false;
    return true;
}

static void add_frame(struct outline *outline, const struct named_frame *frame) {
    if (is_in(frame, "libtmr-mpi.") || is_python_plumbing(frame) ||
        is_within_interpreter(outline, frame))
        return;
    if (outline->count == DEEPEST_OUTLINE)
        outline->frames[--outline->count - 1] = &MORE_CALLS;
    outline->frames[outline->count++] = frame;
    for (size_t length = 1; length <= LONGEST_CYCLE && 2 * length <= outline->count; length++) {
        if (ends_with_repeat(outline, length)) {
            outline->count -= length;
            outline->frames[outline->count - 1] = frame;
            break;
        }
    }
}

/* ---- The two ends ---- */

static void add_site(struct outline *outline, const struct site_name *name, size_t first) {
    for (size_t i = first; name && i < name->count; i++)
        add_frame(outline, &name->frames[i]);
}

/* Only what was inlined into the region's frame since it began is inside it. */
static void add_opener(struct outline *outline, struct call_site now, struct call_site then) {
    const struct site_name *name = name_site(now);
    const struct site_name *opened_at = name_site(then);
    if (!name || !opened_at)
        return;
    size_t shared = 1;
    while (shared < name->count && shared < opened_at->count &&
           name->frames[shared].function == opened_at->frames[shared].function)
        shared++;
    outline->opener = &name->frames[shared - 1];
    add_site(outline, name, shared);
}

static bool site_is(struct call_site site, bool (*test)(const struct named_frame *frame)) {
    const struct site_name *name = name_site(site);
    return name && test(&name->frames[0]);
}

static bool is_native(const struct named_frame *frame) {
    return frame->library != NULL;
}

static bool is_of_c_library(const struct named_frame *frame) {
    return is_in(frame, "libc.so") || is_in(frame, "libpthread.so");
}

/* Of the sites from `innermost` on. */
static void draw(struct outline *outline, const struct call_path *path, size_t innermost) {
    *outline = (struct outline){0};
    size_t end = path->count;
    if (path->start == STARTS_UNKNOWN) {
        add_frame(outline, &CALLERS_UNKNOWN);
    } else if (path->start == STARTS_IN_OPENER && end > innermost) {
        add_opener(outline, path->sites[--end], path->opened_at);
    } else if (end > innermost + 1 && site_is(path->sites[end - 1], is_native)) {
        do /* _start, and what the C library runs before main() or a thread's function */
            end--;
        while (end > innermost + 1 && site_is(path->sites[end - 1], is_of_c_library));
    }
    while (end-- > innermost) {
        add_site(outline, name_site(path->sites[end]), 0);
        if (end == path->gap && end > innermost)
            add_frame(outline, &MORE_CALLS);
    }
}

void outline_of_sample(struct outline *outline, const struct call_path *path) {
    draw(outline, path, 0);
}

void outline_of_gpu_call(struct outline *outline, const struct call_path *path) {
    size_t innermost = path->count;
    while (innermost > 0 && !site_is(path->sites[innermost - 1], is_of_cuda))
        innermost--;
    if (innermost == 0 && path->count > 0 && site_is(path->sites[0], is_native))
        innermost = path->count; /* the walk did not get out of tmr */
    draw(outline, path, innermost);
    for (const char *stub = NULL; outline->count > 0; outline->count--) {
        const struct named_frame *last = outline->frames[outline->count - 1];
        const char *name = last->function->name;
        if (!stub && strstr(name, LAUNCH_STUB))
            stub = name;
        if (!is_native(last) || !(is_of_cuda_runtime(last) || (stub && is_kernel_of(name, stub))))
            break;
    }
}
