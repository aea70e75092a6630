/* The module, with the calls that record numbers or act on the run as a whole. */
#include "native.h"

#include <math.h>

static PyObject *record(PyObject *arguments, const char *format,
                        tmr_status (*function)(const char *, double)) {
    PyObject *name = NULL;
    double number = 0;
    struct text metric;
    if (!PyArg_ParseTuple(arguments, format, &name, &number) ||
        !text_from(name, "a metric's name", &metric))
        return NULL;
    bool adopted = false;
    bool is_placed = nesting_adopt_span(&adopted);
    tmr_status status = is_placed ? function(metric.bytes, number) : TMR_OK;
    if (adopted)
        (void)tmr_unadopt();
    Py_DECREF(metric.owner);
    /* A loss that has become NaN gets tmr's warning, and must not end the program. */
    if (status == TMR_INVALID && isfinite(number))
        return PyErr_Format(PyExc_ValueError,
                            "the name %R is empty, or belongs to another kind of metric", name);
    return is_placed ? none() : NULL;
}

static PyObject *count(PyObject *module, PyObject *arguments) {
    return record(arguments, "Od:count", tmr_count);
}

static PyObject *gauge(PyObject *module, PyObject *arguments) {
    return record(arguments, "Od:gauge", tmr_gauge);
}

/* Answers whether tmr took the two as valid. */
static PyObject *assign(PyObject *arguments, const char *what,
                        tmr_status (*function)(const char *, const char *)) {
    PyObject *objects[2];
    struct text name = {0};
    struct text value = {0};
    PyObject *answer = NULL;
    if (PyArg_ParseTuple(arguments, "OO", &objects[0], &objects[1]) &&
        text_from(objects[0], what, &name) && text_from(objects[1], "the value", &value))
        answer = PyBool_FromLong(function(name.bytes, value.bytes) != TMR_INVALID);
    Py_XDECREF(name.owner);
    Py_XDECREF(value.owner);
    return answer;
}

static PyObject *set(PyObject *module, PyObject *arguments) {
    return assign(arguments, "a setting's name", tmr_set);
}

static PyObject *metadata(PyObject *module, PyObject *arguments) {
    return assign(arguments, "a key of metadata", tmr_metadata);
}

static PyObject *call_without_gil(tmr_status (*function)(void)) {
    PyThreadState *thread = PyEval_SaveThread();
    (void)function();
    PyEval_RestoreThread(thread);
    return none();
}

static PyObject *reset(PyObject *module, PyObject *unused) {
    return call_without_gil(tmr_reset);
}

static PyObject *finalize(PyObject *module, PyObject *unused) {
    return call_without_gil(tmr_finalize);
}

static PyMethodDef functions[] = {
    {"count", count, METH_VARARGS,
     "count($module, metric, amount, /)\n--\n\n"
     "Records an amount that adds up the tree, such as iterations, on the innermost region."},
    {"gauge", gauge, METH_VARARGS,
     "gauge($module, metric, value, /)\n--\n\n"
     "Records a value that does not add up, such as a residual, on the innermost region."},
    {"set", set, METH_VARARGS},
    {"metadata", metadata, METH_VARARGS},
    {"reset", reset, METH_NOARGS},
    {"finalize", finalize, METH_NOARGS},
    {NULL}};

PyMODINIT_FUNC PyInit__native(void);
PyMODINIT_FUNC PyInit__native(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "tmr._native", NULL, -1, functions};
    PyObject *module = PyModule_Create(&definition);
    if (module && region_add_type(module) && PyModule_AddFunctions(module, region_functions) == 0 &&
        PyModule_AddFunctions(module, nesting_functions) == 0 &&
        PyModule_AddFunctions(module, span_functions) == 0 &&
        PyModule_AddFunctions(module, profile_functions) == 0 &&
        PyModule_AddStringConstant(module, "version", TMR_VERSION) == 0)
        return module;
    Py_XDECREF(module);
    return NULL;
}
