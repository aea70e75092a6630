#include "native.h"

static bool refuse_type(PyObject *object, const char *what) {
    PyObject *name = PyObject_GetAttrString((PyObject *)Py_TYPE(object), "__name__");
    if (name)
        PyErr_Format(PyExc_TypeError, "%s must be a str, not %S", what, name);
    Py_XDECREF(name);
    return false;
}

bool text_from(PyObject *object, const char *what, struct text *text) {
    if (!PyUnicode_CheckExact(object) && !PyUnicode_Check(object))
        return refuse_type(object, what);
    Py_ssize_t size = 0;
    if ((text->bytes = PyUnicode_AsUTF8AndSize(object, &size))) {
        text->owner = Py_NewRef(object);
    } else { /* such as the name of a file that is not in UTF-8 */
        PyErr_Clear();
        if (!(text->owner = PyUnicode_AsEncodedString(object, "utf-8", "surrogateescape")))
            return false;
        text->bytes = PyBytes_AsString(text->owner);
        size = PyBytes_Size(text->owner);
    }
    if (strlen(text->bytes) == (size_t)size)
        return true;
    Py_CLEAR(text->owner);
    PyErr_Format(PyExc_ValueError, "%s must not hold a null character", what);
    return false;
}
