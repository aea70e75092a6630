/* Profiles, which Python holds as capsules. Other threads run during the slow calls. */
#include "native.h"

static const char CAPSULE[] = "tmr.profile";

static PyObject *raise_status(tmr_status status, const char *message) {
    if (status == TMR_NO_MEMORY)
        return PyErr_NoMemory();
    PyObject *type = status == TMR_IO_ERROR      ? PyExc_OSError
                     : status == TMR_UNAVAILABLE ? PyExc_RuntimeError
                                                 : PyExc_ValueError;
    return PyErr_Format(type, "%s", message);
}

static void free_profile(PyObject *capsule) {
    tmr_profile_free(PyCapsule_GetPointer(capsule, CAPSULE));
}

static PyObject *wrap(tmr_profile *profile) {
    PyObject *capsule = PyCapsule_New(profile, CAPSULE, free_profile);
    if (!capsule)
        tmr_profile_free(profile);
    return capsule;
}

static PyObject *snapshot(PyObject *module, PyObject *unused) {
    tmr_profile *profile = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    tmr_status status = tmr_profile_snapshot(&profile);
    PyEval_RestoreThread(thread);
    return status == TMR_OK ? wrap(profile) : raise_status(status, tmr_status_text(status));
}

static PyObject *load(PyObject *module, PyObject *arguments) {
    const char *path = NULL;
    if (!PyArg_ParseTuple(arguments, "y", &path))
        return NULL;
    tmr_profile *profile = NULL;
    tmr_error error = {""};
    PyThreadState *thread = PyEval_SaveThread();
    tmr_status status = tmr_profile_load(path, &profile, &error);
    PyEval_RestoreThread(thread);
    return status == TMR_OK ? wrap(profile) : raise_status(status, error.text);
}

static PyObject *save(PyObject *module, PyObject *arguments) {
    PyObject *capsule = NULL;
    const char *path = NULL;
    if (!PyArg_ParseTuple(arguments, "Oy", &capsule, &path))
        return NULL;
    const tmr_profile *profile = PyCapsule_GetPointer(capsule, CAPSULE);
    if (!profile)
        return NULL;
    tmr_error error = {""};
    PyThreadState *thread = PyEval_SaveThread();
    tmr_status status = tmr_profile_save(profile, path, &error);
    PyEval_RestoreThread(thread);
    return status == TMR_OK ? none() : raise_status(status, error.text);
}

static PyObject *write_snapshot(PyObject *module, PyObject *arguments) {
    const char *path = NULL;
    if (!PyArg_ParseTuple(arguments, "y", &path))
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    tmr_status status = tmr_write(path);
    PyEval_RestoreThread(thread);
    return PyBool_FromLong(status == TMR_OK);
}

static PyObject *report(PyObject *module, PyObject *capsule) {
    const tmr_profile *profile = PyCapsule_GetPointer(capsule, CAPSULE);
    if (!profile)
        return NULL;
    char *bytes = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&bytes, &size);
    if (!stream)
        return PyErr_NoMemory();
    tmr_status status = tmr_profile_print(profile, stream);
    if (fclose(stream) != 0)
        status = TMR_NO_MEMORY;
    PyObject *text = status == TMR_OK ? PyUnicode_DecodeUTF8(bytes, (Py_ssize_t)size, "replace")
                                      : raise_status(status, tmr_status_text(status));
    free(bytes);
    return text;
}

PyMethodDef profile_functions[] = {
    {"snapshot", snapshot, METH_NOARGS}, {"load", load, METH_VARARGS},
    {"save", save, METH_VARARGS},        {"write", write_snapshot, METH_VARARGS},
    {"report", report, METH_O},          {NULL}};
