/* Starts and stops regions directly while that is sure to nest them rightly. Otherwise it asks
 * tmr/_nesting.py, which explains the matter. */
#include "native.h"

enum {
    KNOWN_CODES = 1021
};

static struct { PyObject *is_plain, *enter_block, *enter_call, *leave, *adopt_span; } hooks;

/* How many spans and laps tmr/_nesting.py keeps track of, over all threads. */
static Py_ssize_t tracked;

/* Each holds a reference, so that no other code gets its address. */
static struct known_code {
    PyObject *code;
    bool is_plain;
} known_codes[KNOWN_CODES];

static PyObject *current_frame(void) {
    PyObject *frame = (PyObject *)PyEval_GetFrame();
    return frame ? frame : Py_None;
}

/* 1 or 0, or -1 with an exception. */
static int ask(PyObject *hook, PyObject *first, void *second) {
    PyObject *answer = PyObject_CallFunctionObjArgs(hook, first, second, NULL);
    if (!answer && !Py_IsInitialized()) { /* at shutdown, the hook's module may be gone */
        PyErr_Clear();
        return 1;
    }
    int truth = answer ? answer == Py_True : -1;
    Py_XDECREF(answer);
    return truth;
}

static int caller_is_plain(void) {
    PyFrameObject *frame = PyEval_GetFrame();
    if (!frame)
        return 1;
    PyObject *code = (PyObject *)PyFrame_GetCode(frame);
    Py_DECREF(code); /* the frame holds it */
    struct known_code *known = &known_codes[(uintptr_t)code % KNOWN_CODES];
    if (known->code == code)
        return known->is_plain;
    int is_plain = ask(hooks.is_plain, code, NULL);
    if (is_plain >= 0) {
        PyObject *replaced = known->code;
        *known = (struct known_code){Py_NewRef(code), is_plain};
        Py_XDECREF(replaced);
    }
    return is_plain;
}

static bool start_if(int starts, const struct region *region) {
    if (starts > 0)
        region_start(region);
    return starts >= 0;
}

bool nesting_enter_block(struct region *region) {
    int starts = tracked == 0 ? caller_is_plain() : 0;
    return start_if(starts ? starts : ask(hooks.enter_block, current_frame(), region), region);
}

bool nesting_enter_call(struct region *region) {
    return start_if(tracked == 0 ? 1 : ask(hooks.enter_call, current_frame(), region), region);
}

bool nesting_leave(struct region *region) {
    if (tracked == 0) {
        region_stop(region);
        return true;
    }
    /* A decorated function may have raised. Python code cannot run while that is pending. */
    PyObject *type = NULL;
    PyObject *value = NULL;
    PyObject *traceback = NULL;
    PyErr_Fetch(&type, &value, &traceback);
    bool has_left = ask(hooks.leave, current_frame(), region) >= 0;
    if (type)
        PyErr_Restore(type, value, traceback);
    return has_left;
}

bool nesting_adopt_span(bool *adopted) {
    int answer = tracked == 0 ? 0 : ask(hooks.adopt_span, current_frame(), NULL);
    *adopted = answer > 0;
    return answer >= 0;
}

/* ---- For tmr/_nesting.py ---- */

static PyObject *set_hooks(PyObject *module, PyObject *arguments) {
    if (!PyArg_ParseTuple(arguments, "OOOOO", &hooks.is_plain, &hooks.enter_block,
                          &hooks.enter_call, &hooks.leave, &hooks.adopt_span))
        return NULL;
    Py_INCREF(arguments); /* for ever: regions may end while the interpreter shuts down */
    return none();
}

static PyObject *track(PyObject *module, PyObject *change) {
    Py_ssize_t amount = PyLong_AsSsize_t(change);
    if (amount == -1 && PyErr_Occurred())
        return NULL;
    tracked += amount;
    return PyLong_FromSsize_t(tracked);
}

static PyObject *stop(PyObject *module, PyObject *object) {
    const struct region *region = region_from(object);
    if (region)
        region_stop(region);
    return region ? none() : NULL;
}

PyMethodDef nesting_functions[] = {{"set_hooks", set_hooks, METH_VARARGS},
                                   {"track", track, METH_O},
                                   {"stop", stop, METH_O},
                                   {NULL}};
