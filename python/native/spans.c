/* Begins and ends the Span objects of tmr/_nesting.py. Each keeps libtmr's struct in its `handle`,
 * which is None unless the span is open. */
#include "native.h"

/* False unless the span is open. */
static bool get_handle(PyObject *span, tmr_span *handle) {
    PyObject *bytes = PyObject_GetAttrString(span, "handle");
    bool is_open = bytes && PyBytes_CheckExact(bytes) && PyBytes_Size(bytes) == sizeof *handle;
    if (is_open)
        memcpy(handle, PyBytes_AsString(bytes), sizeof *handle);
    Py_XDECREF(bytes);
    PyErr_Clear();
    return is_open;
}

static bool begin(PyObject *span, const char *label) {
    tmr_span handle;
    (void)tmr_span_begin(&handle, label);
    PyObject *bytes = PyBytes_FromStringAndSize((const char *)&handle, sizeof handle);
    bool is_kept = bytes && PyObject_SetAttrString(span, "handle", bytes) == 0;
    Py_XDECREF(bytes);
    return is_kept;
}

bool span_begin(PyObject *span, const struct region *region) {
    if (region->bundle)
        (void)tmr_diagnose(TMR_WARNING, "components_across_yield",
                           "\"%.80s\" holds a yield or an await, so it measures wall time only; "
                           "name the components on a region that holds none",
                           region->label.bytes);
    return begin(span, region->label.bytes);
}

bool span_end(PyObject *span) {
    tmr_span handle;
    if (!get_handle(span, &handle))
        return false;
    (void)tmr_span_end(&handle);
    return PyObject_SetAttrString(span, "handle", Py_None) == 0;
}

bool span_adopt(PyObject *span) {
    tmr_span handle;
    if (!get_handle(span, &handle) || !handle.node)
        return false;
    (void)tmr_adopt(handle.node);
    return true;
}

static PyObject *begin_span_again(PyObject *module, PyObject *span) {
    tmr_span handle;
    if (!get_handle(span, &handle) || !handle.node)
        return none();
    (void)tmr_adopt(tmr_node_parent(handle.node));
    bool has_begun = begin(span, tmr_node_label(handle.node));
    (void)tmr_unadopt();
    return has_begun ? none() : NULL;
}

PyMethodDef span_functions[] = {{"begin_span_again", begin_span_again, METH_O}, {NULL}};
