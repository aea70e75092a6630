/* Spans, which Python holds as bytes, and the adoptions that put regions below them. */
#include "native.h"

enum {
    MOST_ADOPTIONS = 256
};

/* What tmr_here() gave at the start of each adoption that is still open. */
static _Thread_local struct {
    size_t count;
    const tmr_node *nodes[MOST_ADOPTIONS];
} adoptions;

static bool span_from(PyObject *object, tmr_span *span) {
    if (!PyBytes_CheckExact(object) || PyBytes_Size(object) != sizeof *span) {
        PyErr_SetString(PyExc_TypeError, "expected a span");
        return false;
    }
    memcpy(span, PyBytes_AsString(object), sizeof *span);
    return true;
}

static PyObject *begin(const char *label) {
    tmr_span span;
    any_region_started = true;
    (void)tmr_span_begin(&span, label);
    return PyBytes_FromStringAndSize((const char *)&span, sizeof span);
}

static PyObject *begin_span(PyObject *module, PyObject *object) {
    const struct region *region = region_from(object);
    if (region && region->bundle)
        (void)tmr_diagnose(TMR_WARNING, "components_across_yield",
                           "\"%.80s\" holds a yield or an await, so it measures wall time only; "
                           "name the components on a region that holds none",
                           region->label.bytes);
    return region ? begin(region->label.bytes) : NULL;
}

static PyObject *begin_span_again(PyObject *module, PyObject *object) {
    tmr_span span;
    if (!span_from(object, &span))
        return NULL;
    if (!span.node)
        return Py_NewRef(object);
    (void)tmr_adopt(tmr_node_parent(span.node));
    PyObject *again = begin(tmr_node_label(span.node));
    (void)tmr_unadopt();
    return again;
}

static PyObject *end_span(PyObject *module, PyObject *object) {
    tmr_span span;
    if (!span_from(object, &span))
        return NULL;
    (void)tmr_span_end(&span);
    return none();
}

static PyObject *adopt(PyObject *module, PyObject *object) {
    tmr_span span;
    if (!span_from(object, &span))
        return NULL;
    if (!span.node || adoptions.count == MOST_ADOPTIONS)
        return PyBool_FromLong(false);
    (void)tmr_adopt(span.node);
    adoptions.nodes[adoptions.count++] = tmr_here();
    return PyBool_FromLong(true);
}

void span_unadopt(void) {
    adoptions.count -= adoptions.count > 0;
    (void)tmr_unadopt();
}

static PyObject *unadopt(PyObject *module, PyObject *unused) {
    span_unadopt();
    return none();
}

static PyObject *stop_open_regions(PyObject *module, PyObject *keeps_outermost) {
    for (const tmr_node *here; (here = tmr_here());) {
        if (adoptions.count > 0 && adoptions.nodes[adoptions.count - 1] == here)
            span_unadopt();
        else if ((keeps_outermost == Py_True && !tmr_node_parent(here)) ||
                 tmr_pop(NULL) != TMR_OK || tmr_here() == here)
            break;
    }
    return none();
}

PyMethodDef span_functions[] = {{"begin_span", begin_span, METH_O},
                                {"begin_span_again", begin_span_again, METH_O},
                                {"end_span", end_span, METH_O},
                                {"adopt", adopt, METH_O},
                                {"unadopt", unadopt, METH_NOARGS},
                                {"stop_open_regions", stop_open_regions, METH_O},
                                {NULL}};
