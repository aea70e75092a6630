/* A decorated function. Written in C, it adds no frame to tracebacks and call paths. */
#include "native.h"

#include <structmember.h>

struct timed_function {
    PyObject head;
    struct region *region;
    PyObject *function, *attributes, *weak_references;
};

static PyObject *method_type;

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    PyObject *region = NULL;
    PyObject *function = NULL;
    if (!PyArg_ParseTuple(arguments, "OO", &region, &function) || !region_from(region))
        return NULL;
    struct timed_function *timed = (struct timed_function *)PyType_GenericAlloc(type, 0);
    if (timed) {
        timed->region = (struct region *)Py_NewRef(region);
        timed->function = Py_NewRef(function);
    }
    return (PyObject *)timed;
}

static int traverse(struct timed_function *timed, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE(&timed->head));
    Py_VISIT(timed->function);
    Py_VISIT(timed->attributes);
    return 0;
}

static void deallocate(struct timed_function *timed) {
    PyTypeObject *type = Py_TYPE(&timed->head);
    PyObject_GC_UnTrack(timed);
    if (timed->weak_references)
        PyObject_ClearWeakRefs(&timed->head);
    Py_DECREF(timed->region);
    Py_DECREF(timed->function);
    Py_XDECREF(timed->attributes);
    PyObject_GC_Del(timed);
    Py_DECREF(type);
}

static PyObject *call(struct timed_function *timed, PyObject *arguments, PyObject *keywords) {
    if (!nesting_enter_call(timed->region))
        return NULL;
    PyObject *result = PyObject_Call(timed->function, arguments, keywords);
    if (!nesting_leave(timed->region))
        Py_CLEAR(result);
    return result;
}

static PyObject *bind(PyObject *timed, PyObject *instance, PyObject *owner) {
    return instance && instance != Py_None
               ? PyObject_CallFunctionObjArgs(method_type, timed, instance, NULL)
               : Py_NewRef(timed);
}

static PyObject *represent(struct timed_function *timed) {
    return PyUnicode_FromFormat("<%R in the region %R>", timed->function,
                                timed->region->label.owner);
}

/* As a function is. */
static PyObject *pickle_by_name(PyObject *timed, PyObject *unused) {
    return PyObject_GetAttrString(timed, "__qualname__");
}

static PyMethodDef methods[] = {{"__reduce__", pickle_by_name, METH_NOARGS}, {NULL}};

static PyMemberDef members[] = {
    {"__dictoffset__", T_PYSSIZET, offsetof(struct timed_function, attributes), READONLY},
    {"__weaklistoffset__", T_PYSSIZET, offsetof(struct timed_function, weak_references), READONLY},
    {NULL}};

static PyGetSetDef properties[] = {{"__dict__", PyObject_GenericGetDict, PyObject_GenericSetDict},
                                   {NULL}};

static PyType_Slot slots[] = {{Py_tp_new, AS_SLOT(create)},
                              {Py_tp_traverse, AS_SLOT(traverse)},
                              {Py_tp_dealloc, AS_SLOT(deallocate)},
                              {Py_tp_call, AS_SLOT(call)},
                              {Py_tp_descr_get, AS_SLOT(bind)},
                              {Py_tp_repr, AS_SLOT(represent)},
                              {Py_tp_methods, methods},
                              {Py_tp_members, members},
                              {Py_tp_getset, properties},
                              {0}};

bool timed_function_add_type(PyObject *module) {
    static PyType_Spec spec = {"tmr._native.TimedFunction", sizeof(struct timed_function), 0,
                               Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_IMMUTABLETYPE, slots};
    PyObject *types = PyImport_ImportModule("types");
    method_type = types ? PyObject_GetAttrString(types, "MethodType") : NULL;
    Py_XDECREF(types);
    PyObject *type = method_type ? PyType_FromSpec(&spec) : NULL;
    bool is_added = type && PyModule_AddType(module, (PyTypeObject *)type) == 0;
    Py_XDECREF(type);
    return is_added;
}
