/* tmr.region() and the object that it gives. That holds no state of a lap, so threads may share it,
 * and it may be entered inside itself. */
#include "native.h"

static PyTypeObject *region_type;

/* ---- Making one ---- */

static bool choose_components(struct region *region, PyObject *components) {
    struct text list;
    if (!text_from(components, "components, such as \"wall_clock, memory\",", &list))
        return false;
    region->bundle = tmr_bundle_get(region->label.bytes, list.bytes);
    region->components = Py_NewRef(components);
    Py_DECREF(list.owner);
    return region->bundle || PyErr_NoMemory();
}

static PyObject *new_region(PyObject *label, PyObject *components) {
    if (!PyUnicode_CheckExact(label) && PyCallable_Check(label))
        return PyErr_Format(PyExc_TypeError, "a region needs a label: @tmr.region(\"label\")");
    struct region *region = PyObject_New(struct region, region_type);
    if (!region)
        return NULL;
    region->label.owner = region->components = NULL;
    region->bundle = NULL;
    if (text_from(label, "a region's label", &region->label) &&
        (components == Py_None || choose_components(region, components)))
        return &region->head;
    Py_DECREF(region);
    return NULL;
}

static PyObject *region_from_arguments(PyObject *module, PyObject *const *arguments,
                                       Py_ssize_t count, PyObject *keywords) {
    static const char *const names[] = {"label", "components"};
    if (count == 1 && !keywords)
        return new_region(arguments[0], Py_None);
    Py_ssize_t total = count + (keywords ? PyTuple_Size(keywords) : 0);
    PyObject *given[2] = {NULL, NULL};
    bool fits = total <= 2;
    for (Py_ssize_t i = 0; fits && i < total; i++) {
        Py_ssize_t place = i < count ? i : 0;
        PyObject *keyword = i < count ? NULL : PyTuple_GetItem(keywords, i - count);
        while (keyword && place < 2 && PyUnicode_CompareWithASCIIString(keyword, names[place]) != 0)
            place++;
        if ((fits = place < 2 && !given[place]))
            given[place] = arguments[i];
    }
    if (!fits || !given[0])
        return PyErr_Format(PyExc_TypeError, "the arguments are region(label, components=None)");
    return new_region(given[0], given[1] ? given[1] : Py_None);
}

static void deallocate(struct region *region) {
    Py_XDECREF(region->label.owner);
    Py_XDECREF(region->components);
    PyObject_Free(region);
    Py_DECREF(region_type);
}

/* ---- Using it ---- */

static PyObject *enter(struct region *region, PyObject *unused) {
    if (!nesting_enter(region))
        return NULL;
    /* Python 3.14 runs signal handlers as this returns, and skips __exit__ if one raises. */
    if (PyErr_CheckSignals() == 0)
        return none();
    struct exception raised;
    PyErr_Fetch(&raised.type, &raised.value, &raised.traceback);
    (void)nesting_leave(region);
    PyErr_Restore(raised.type, raised.value, raised.traceback);
    return NULL;
}

static PyObject *leave(struct region *region, PyObject *const *exception, Py_ssize_t count) {
    return nesting_leave(region) ? none() : NULL;
}

static PyObject *decorate(PyObject *region, PyObject *arguments, PyObject *keywords) {
    PyObject *function = NULL;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O:region", (char *[]){"", NULL},
                                     &function))
        return NULL;
    PyObject *module = PyImport_ImportModule("tmr._decorator");
    PyObject *timed =
        module ? PyObject_CallMethod(module, "decorate", "OO", region, function) : NULL;
    Py_XDECREF(module);
    return timed;
}

/* So that an object which keeps a region can be copied, or sent to a worker. */
static PyObject *pickle(struct region *region, PyObject *unused) {
    PyObject *module = PyImport_ImportModule("tmr");
    PyObject *function = module ? PyObject_GetAttrString(module, "region") : NULL;
    Py_XDECREF(module);
    if (!function)
        return NULL;
    const char *label = region->label.bytes;
    return Py_BuildValue("N(NO)", function,
                         PyUnicode_DecodeUTF8(label, (Py_ssize_t)strlen(label), "surrogateescape"),
                         region->components ? region->components : Py_None);
}

static PyMethodDef methods[] = {{"__reduce__", AS_METHOD(pickle), METH_NOARGS},
                                {"__enter__", AS_METHOD(enter), METH_NOARGS},
                                {"__exit__", AS_METHOD(leave), METH_FASTCALL},
                                {NULL}};

static PyType_Slot slots[] = {{Py_tp_dealloc, AS_SLOT(deallocate)},
                              {Py_tp_call, AS_SLOT(decorate)},
                              {Py_tp_methods, methods},
                              {0}};

bool region_add_type(PyObject *module) {
    static PyType_Spec spec = {"tmr.Region", sizeof(struct region), 0,
                               Py_TPFLAGS_DISALLOW_INSTANTIATION | Py_TPFLAGS_IMMUTABLETYPE, slots};
    region_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return region_type && PyModule_AddType(module, region_type) == 0;
}

PyMethodDef region_functions[] = {
    {"region", AS_METHOD(region_from_arguments), METH_FASTCALL | METH_KEYWORDS,
     "region($module, /, label, components=None)\n--\n\n"
     "Measures a `with` block, or as a decorator each call of a function.\n\n"
     "`components` is a list such as \"wall_clock, memory\", in place of TMR_COMPONENTS."},
    {NULL}};
