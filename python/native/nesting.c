/* Starts and stops regions, directly while that is sure to nest them rightly. Otherwise it asks
 * tmr/_nesting.py, which explains the matter.
 *
 * A KeyboardInterrupt can cut Python code short anywhere. So the hooks only answer questions, and
 * each start and stop is then made here, in one piece.
 */
#include "native.h"

enum {
    KNOWN_CODES = 1021
};

static struct { PyObject *is_plain, *span_around, *prepare, *span_to_end, *forget; } hooks;

/* Each holds a reference, so that no other code gets its address. */
static struct known_code {
    PyObject *code;
    bool is_plain;
} known_codes[KNOWN_CODES];

/* A region that began while some span was open, or else one step of a decorated span. */
struct lap {
    struct lap *outer;
    size_t depth;
    PyObject *region; /* None for a step */
    PyObject *frame;  /* that runs its block */
    PyObject *span;   /* that it is in, or None */
    bool has_adopted;
};

static const struct lap NO_LAP = {NULL, 0, Py_None, Py_None, Py_None};
static _Thread_local struct lap *top;
static size_t open_spans; /* of all threads */

/* ---- Laps ---- */

static const struct lap *innermost(void) {
    return top ? top : &NO_LAP;
}

static bool follows_spans(void) {
    return open_spans > 0 || top;
}

/* False if there is no need, as when the thread is below the span already. */
static bool adopt(PyObject *span) {
    return span != Py_None && span != innermost()->span && span_adopt(span);
}

static bool push_lap(PyObject *region, PyObject *frame, PyObject *span) {
    struct lap *lap = malloc(sizeof *lap);
    if (!lap)
        return PyErr_NoMemory();
    *lap = (struct lap){
        top,        innermost()->depth + 1, Py_NewRef(region), Py_NewRef(frame), Py_NewRef(span),
        adopt(span)};
    top = lap;
    return true;
}

static void pop_laps_above(size_t depth) {
    while (top && top->depth > depth) {
        struct lap lap = *top;
        free(top);
        top = lap.outer;
        if (lap.has_adopted)
            (void)tmr_unadopt();
        Py_DECREF(lap.region);
        Py_DECREF(lap.frame);
        Py_DECREF(lap.span);
    }
}

/* As libtmr does, this also ends the laps that were left open inside it. */
static void stop_lap(struct region *region) {
    const struct lap *lap = top;
    while (lap && lap->region != &region->head)
        lap = lap->region == Py_None ? NULL : lap->outer;
    size_t depth = lap ? lap->depth : 0;
    if (depth)
        pop_laps_above(depth);
    region_stop(region);
    if (depth)
        pop_laps_above(depth - 1);
}

/* ---- Asking ---- */

static PyObject *current_frame(void) {
    PyObject *frame = (PyObject *)PyEval_GetFrame();
    return frame ? frame : Py_None;
}

/* At shutdown a hook fails because its module is gone, which is no error of the program's. */
static bool is_excused(void) {
    if (Py_IsInitialized())
        return false;
    PyErr_Clear();
    return true;
}

/* 1 or 0, or -1 with an exception. */
static int caller_is_plain(void) {
    PyFrameObject *frame = PyEval_GetFrame();
    if (!frame)
        return 1;
    PyObject *code = (PyObject *)PyFrame_GetCode(frame);
    Py_DECREF(code); /* the frame holds it */
    struct known_code *known = &known_codes[(uintptr_t)code % KNOWN_CODES];
    if (known->code == code)
        return known->is_plain;
    PyObject *answer = PyObject_CallFunctionObjArgs(hooks.is_plain, code, NULL);
    if (!answer)
        return is_excused() ? 1 : -1;
    bool is_plain = answer == Py_True;
    PyObject *replaced = known->code;
    *known = (struct known_code){Py_NewRef(code), is_plain};
    Py_DECREF(answer);
    Py_XDECREF(replaced);
    return is_plain;
}

/* Calls a hook, and tries once more if that raises: a stop must happen even if it is interrupted.
 * The first exception is kept for later. */
static PyObject *insist(struct exception *kept, PyObject *hook, PyObject *first, PyObject *second,
                        PyObject *third) {
    PyObject *answer = NULL;
    for (int tries = 0; !answer && tries < 2; tries++) {
        answer = PyObject_CallFunctionObjArgs(hook, first, second, third, NULL);
        if (!answer && !kept->type)
            PyErr_Fetch(&kept->type, &kept->value, &kept->traceback);
        PyErr_Clear();
    }
    return answer;
}

/* ---- Starting and stopping ---- */

static bool begin_span(struct region *region, PyObject *span, PyObject *around) {
    bool has_adopted = adopt(around);
    bool has_begun = span_begin(span, region);
    if (has_adopted)
        (void)tmr_unadopt();
    open_spans += has_begun;
    return has_begun;
}

static bool start_lap(struct region *region, PyObject *frame, PyObject *around) {
    if (follows_spans() && !push_lap(&region->head, frame, around))
        return false;
    region_start(region);
    return true;
}

bool nesting_enter(struct region *region) {
    int is_plain = follows_spans() ? 0 : caller_is_plain();
    if (is_plain > 0)
        region_start(region);
    if (is_plain != 0)
        return is_plain > 0;
    PyObject *plan = PyObject_CallFunctionObjArgs(hooks.prepare, current_frame(), region,
                                                  innermost()->frame, innermost()->span, NULL);
    if (!plan)
        return is_excused() && start_lap(region, current_frame(), Py_None);
    PyObject *around = PyTuple_GetItem(plan, 0);
    PyObject *owner = PyTuple_GetItem(plan, 1);
    PyObject *span = PyTuple_GetItem(plan, 2);
    bool has_entered =
        span == Py_None ? start_lap(region, owner, around) : begin_span(region, span, around);
    Py_DECREF(plan);
    return has_entered;
}

bool nesting_leave(struct region *region) {
    if (!follows_spans()) {
        region_stop(region);
        return true;
    }
    PyObject *lap_frame = innermost()->region == &region->head ? innermost()->frame : Py_None;
    struct exception kept = {0};
    PyObject *span =
        lap_frame == current_frame()
            ? none()
            : insist(&kept, hooks.span_to_end, current_frame(), &region->head, lap_frame);
    if (span == Py_None || (!span && lap_frame != Py_None)) {
        stop_lap(region);
    } else if (span) {
        open_spans -= span_end(span);
        Py_XDECREF(insist(&kept, hooks.forget, span, NULL, NULL));
    }
    Py_XDECREF(span);
    PyErr_Restore(kept.type, kept.value, kept.traceback);
    return !kept.type || is_excused();
}

bool nesting_adopt_span(bool *has_adopted) {
    if (!follows_spans())
        return true;
    PyObject *span = PyObject_CallFunctionObjArgs(hooks.span_around, current_frame(),
                                                  innermost()->frame, innermost()->span, NULL);
    if (!span)
        return is_excused();
    *has_adopted = adopt(span);
    Py_DECREF(span);
    return true;
}

/* ---- For the package ---- */

static PyObject *set_hooks(PyObject *module, PyObject *arguments) {
    if (!PyArg_ParseTuple(arguments, "OOOOO", &hooks.is_plain, &hooks.span_around, &hooks.prepare,
                          &hooks.span_to_end, &hooks.forget))
        return NULL;
    Py_INCREF(arguments); /* for ever: regions may end while the interpreter shuts down */
    return none();
}

static PyObject *call_below(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    PyObject *given[5] = {NULL}; /* the span, the function, and as many as throw() takes */
    if (count < 2 || count > 5)
        return PyErr_Format(PyExc_TypeError, "expected at most 3 arguments");
    for (Py_ssize_t i = 0; i < count; i++)
        given[i] = arguments[i];
    size_t depth = innermost()->depth;
    if (!push_lap(Py_None, current_frame(), given[0]))
        return NULL;
    PyObject *result = PyObject_CallFunctionObjArgs(given[1], given[2], given[3], given[4], NULL);
    pop_laps_above(depth);
    return result;
}

/* Their frames stay alive, as all else does that a forked worker inherits. */
static PyObject *abandon_laps_and_spans(PyObject *module, PyObject *unused) {
    top = NULL;
    open_spans = 0;
    return none();
}

PyMethodDef nesting_functions[] = {{"set_hooks", set_hooks, METH_VARARGS},
                                   {"call_below", AS_METHOD(call_below), METH_FASTCALL},
                                   {"abandon_laps_and_spans", abandon_laps_and_spans, METH_NOARGS},
                                   {NULL}};
