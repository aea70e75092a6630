/* What the files of tmr._native share. tmr/_native.pyi lists what they offer to Python.
 *
 * They call only functions that libtmr 0.1.0 has, since the process may have loaded that copy of
 * libtmr.so.0 already. The GIL guards their static variables.
 */
#ifndef TMR_PYTHON_NATIVE_H
#define TMR_PYTHON_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdbool.h>
#include <tmr/profile.h>

/* Python's tables hold functions under other types than their own. */
#define AS_SLOT(function) (__extension__(void *)(function))
#define AS_METHOD(function) ((PyCFunction)(void (*)(void))(function))

/* In some headers, Py_RETURN_NONE forgets that None is mortal before Python 3.12. */
static inline PyObject *none(void) {
    return Py_NewRef(Py_None);
}

struct exception {
    PyObject *type, *value, *traceback;
};

/* ---- text.c ---- */

struct text {
    PyObject *owner; /* a reference that keeps the bytes alive */
    const char *bytes;
};

/* False, with an exception that names `what`, unless the object is a str that C can hold. */
bool text_from(PyObject *object, const char *what, struct text *text);

/* ---- region.c ---- */

struct region {
    PyObject head;
    struct text label;
    PyObject *components; /* as given, or NULL for the default ones */
    tmr_bundle *bundle;   /* only with components, since bundles are never freed */
};

extern PyMethodDef region_functions[];

bool region_add_type(PyObject *module);

static inline void region_start(const struct region *region) {
    (void)(region->bundle ? tmr_bundle_start(region->bundle) : tmr_push(region->label.bytes));
}

static inline void region_stop(const struct region *region) {
    (void)(region->bundle ? tmr_bundle_stop(region->bundle) : tmr_pop(region->label.bytes));
}

/* ---- nesting.c: each gives false with an exception ---- */

extern PyMethodDef nesting_functions[];

bool nesting_enter(struct region *region);
bool nesting_leave(struct region *region);

/* Adopts the span that the caller is in, if that is not the thread's innermost region. */
bool nesting_adopt_span(bool *has_adopted);

/* ---- spans.c ---- */

extern PyMethodDef span_functions[];

/* False with an exception. */
bool span_begin(PyObject *span, const struct region *region);

/* Each answers whether it has done so. */
bool span_end(PyObject *span);
bool span_adopt(PyObject *span);

/* ---- profiles.c ---- */

extern PyMethodDef profile_functions[];

#endif
