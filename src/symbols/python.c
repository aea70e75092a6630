#include "symbols/python.h"

#include "support/loaded_code.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

// clang-format off
static const struct python_layout layouts[] = {
    {10, {24, 0, 176},       {24, 32, 96},     {0, 40, 104, 112, 120},   {48, 72}},
    {11, {56, 8, 152, true}, {48, 32, 56, 69}, {184, 72, 112, 128, 136}, {48, 72}},
    {12, {56, 0, 136, true}, {8, 0, 56, 70},   {192, 68, 112, 128, 136}, {40, 56}},
    {13, {72, 0, 152},       {8, 0, 56, 70},   {200, 68, 112, 128, 136}, {40, 56}},
    {14, {72, 0, 152},       {8, 0, 56, 74},   {208, 68, 112, 128, 136}, {40, 56}},
};
// clang-format on

enum {
    OBJECT_TYPE = 8,
    THREAD_NEXT = 8,
    MOST_THREADS = 4096
};

const struct python_layout *python_layout;
uintptr_t python_code_type;

/* None of these takes a lock. */
static int (*is_initialized)(void);
static void *(*own_thread)(void);
static void *(*main_interpreter)(void);
static void *(*first_thread)(void *interpreter);

/* Free-threaded builds, and some debugging ones, begin each object with other fields. */
static bool has_usual_objects(void) {
    python_code_type = (uintptr_t)dlsym(RTLD_DEFAULT, "PyCode_Type");
    void *const *type = memory_at(python_code_type + OBJECT_TYPE);
    return python_code_type && *type == dlsym(RTLD_DEFAULT, "PyType_Type");
}

static const struct python_layout *layout_of(const char *version) {
    unsigned long minor = strncmp(version, "3.", 2) == 0 ? strtoul(version + 2, NULL, 10) : 0;
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (layouts[i].minor_version == minor)
            return &layouts[i];
    return NULL;
}

const char *python_init(void) {
    const char *(*get_version)(void) = NULL;
    if (!find_function(RTLD_DEFAULT, "Py_GetVersion", &get_version))
        return dlsym(RTLD_DEFAULT, "PyPy_GetVersion") ? "PyPy" : NULL;
    const char *version = get_version();
    if (has_usual_objects() && find_function(RTLD_DEFAULT, "Py_IsInitialized", &is_initialized) &&
        find_function(RTLD_DEFAULT, "PyGILState_GetThisThreadState", &own_thread) &&
        find_function(RTLD_DEFAULT, "PyInterpreterState_Main", &main_interpreter) &&
        find_function(RTLD_DEFAULT, "PyInterpreterState_ThreadHead", &first_thread) &&
        (python_layout = layout_of(version))) {
        keep_loaded((code_address)own_thread);
        return NULL;
    }
    static char name[64];
    (void)snprintf(name, sizeof name, "%sPython %.*s", layout_of(version) ? "this build of " : "",
                   (int)strcspn(version, " "), version);
    return name;
}

HOT uintptr_t python_own_thread(void) {
    return python_layout && is_initialized() ? (uintptr_t)own_thread() : 0;
}

/* The thread may have ended, and its structure be gone, so the C library is shown a copy. A clock's
 * id holds the thread's. */
static pid_t id_of(struct memory_reader *reader, uintptr_t pthread) {
    _Alignas(64) unsigned char copy[1024];
    clockid_t clock = 0;
    if (!memory_copy(reader, pthread, copy, sizeof copy) ||
        pthread_getcpuclockid((pthread_t)copy, &clock) != 0)
        return 0;
    return ~(clock >> 3);
}

void python_visit_threads(struct memory_reader *reader,
                          void (*visit)(void *context, pid_t thread, uintptr_t state),
                          void *context) {
    void *interpreter = python_layout && is_initialized() ? main_interpreter() : NULL;
    uintptr_t state = interpreter ? (uintptr_t)first_thread(interpreter) : 0;
    uintptr_t pthread = 0;
    for (size_t count = 0; state && count < MOST_THREADS; count++) {
        uintptr_t next = 0;
        if (!memory_read_word(reader, state + python_layout->thread.pthread, &pthread) ||
            !memory_read_word(reader, state + THREAD_NEXT, &next))
            break;
        pid_t thread = id_of(reader, pthread);
        if (thread > 0)
            visit(context, thread, state);
        state = next;
    }
}

bool python_is_interpreter(struct address_range file) {
    return python_layout && range_holds(file, (uintptr_t)own_thread);
}
