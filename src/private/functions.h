/* The functions of jansson and hwloc that tmr uses. tmr links neither library: forward.c defines
 * each of these, hidden, to call the copy that libraries.c has loaded. So a function that is
 * missing here is an undefined reference.
 *
 * A row is F(result, name, parameters, arguments, what it gives if the library is absent). None may
 * take a FILE or give memory to free(), since the copies have a C library of their own. */
#ifndef TMR_PRIVATE_FUNCTIONS_H
#define TMR_PRIVATE_FUNCTIONS_H

#include <hwloc.h>
#include <jansson.h>

// clang-format off
#define JANSSON_FUNCTIONS(F) \
    F(json_t *, json_array, (void), (), NULL) \
    F(int, json_array_append_new, (json_t *array, json_t *value), (array, value), -1) \
    F(json_t *, json_array_get, (const json_t *array, size_t index), (array, index), NULL) \
    F(size_t, json_array_size, (const json_t *array), (array), 0) \
    F(json_t *, json_deep_copy, (const json_t *value), (value), NULL) \
    F(int, json_dump_callback, (const json_t *json, json_dump_callback_t callback, void *data, size_t flags), \
      (json, callback, data, flags), -1) \
    F(int, json_equal, (const json_t *value1, const json_t *value2), (value1, value2), 0) \
    F(json_t *, json_false, (void), (), NULL) \
    F(json_t *, json_integer, (json_int_t value), (value), NULL) \
    F(json_int_t, json_integer_value, (const json_t *integer), (integer), 0) \
    F(json_t *, json_load_callback, (json_load_callback_t callback, void *data, size_t flags, json_error_t *error), \
      (callback, data, flags, error), NULL) \
    F(json_t *, json_null, (void), (), NULL) \
    F(double, json_number_value, (const json_t *json), (json), 0) \
    F(json_t *, json_object, (void), (), NULL) \
    F(int, json_object_del, (json_t *object, const char *key), (object, key), -1) \
    F(json_t *, json_object_get, (const json_t *object, const char *key), (object, key), NULL) \
    F(void *, json_object_iter, (json_t *object), (object), NULL) \
    F(const char *, json_object_iter_key, (void *iter), (iter), NULL) \
    F(void *, json_object_iter_next, (json_t *object, void *iter), (object, iter), NULL) \
    F(json_t *, json_object_iter_value, (void *iter), (iter), NULL) \
    F(void *, json_object_key_to_iter, (const char *key), (key), NULL) \
    F(int, json_object_set_new, (json_t *object, const char *key, json_t *value), (object, key, value), -1) \
    F(size_t, json_object_size, (const json_t *object), (object), 0) \
    F(json_t *, json_real, (double value), (value), NULL) \
    F(double, json_real_value, (const json_t *real), (real), 0) \
    F(json_t *, json_string, (const char *value), (value), NULL) \
    F(json_t *, json_string_nocheck, (const char *value), (value), NULL) \
    F(const char *, json_string_value, (const json_t *string), (string), NULL) \
    F(json_t *, json_true, (void), (), NULL) \
    F(json_t *, json_vpack_ex, (json_error_t *error, size_t flags, const char *fmt, va_list ap), \
      (error, flags, fmt, ap), NULL)

#define HWLOC_FUNCTIONS(F) \
    F(hwloc_bitmap_t, hwloc_bitmap_alloc, (void), (), NULL) \
    F(int, hwloc_bitmap_first, (hwloc_const_bitmap_t bitmap), (bitmap), -1) \
    F(int, hwloc_bitmap_intersects, (hwloc_const_bitmap_t bitmap1, hwloc_const_bitmap_t bitmap2), \
      (bitmap1, bitmap2), 0) \
    F(int, hwloc_bitmap_last, (hwloc_const_bitmap_t bitmap), (bitmap), -1) \
    F(int, hwloc_bitmap_list_snprintf, (char *buf, size_t buflen, hwloc_const_bitmap_t bitmap), \
      (buf, buflen, bitmap), -1) \
    F(int, hwloc_bitmap_list_sscanf, (hwloc_bitmap_t bitmap, const char *string), (bitmap, string), -1) \
    F(int, hwloc_bitmap_set, (hwloc_bitmap_t bitmap, unsigned id), (bitmap, id), -1) \
    F(unsigned, hwloc_get_nbobjs_by_depth, (hwloc_topology_t topology, int depth), (topology, depth), 0) \
    F(hwloc_obj_t, hwloc_get_obj_by_depth, (hwloc_topology_t topology, int depth, unsigned idx), \
      (topology, depth, idx), NULL) \
    F(int, hwloc_get_type_depth, (hwloc_topology_t topology, hwloc_obj_type_t type), (topology, type), -1) \
    F(hwloc_const_cpuset_t, hwloc_topology_get_topology_cpuset, (hwloc_topology_t topology), (topology), NULL) \
    F(int, hwloc_topology_init, (hwloc_topology_t *topologyp), (topologyp), -1) \
    F(int, hwloc_topology_load, (hwloc_topology_t topology), (topology), -1) \
    F(int, hwloc_topology_set_components, (hwloc_topology_t topology, unsigned long flags, const char *name), \
      (topology, flags, name), -1) \
    F(int, hwloc_topology_set_flags, (hwloc_topology_t topology, unsigned long flags), (topology, flags), -1)

/* Those with no result: P(name, parameters, arguments). */
#define JANSSON_PROCEDURES(P) \
    P(json_delete, (json_t *json), (json))

#define HWLOC_PROCEDURES(P) \
    P(hwloc_bitmap_zero, (hwloc_bitmap_t bitmap), (bitmap)) \
    P(hwloc_topology_destroy, (hwloc_topology_t topology), (topology))

#define FUNCTION_POINTER(result, name, ...) __typeof__(name) *name;
#define PROCEDURE_POINTER(name, ...) __typeof__(name) *name;

/* Either all of a library's pointers are set, or none is. */
struct private_functions {
    JANSSON_FUNCTIONS(FUNCTION_POINTER) JANSSON_PROCEDURES(PROCEDURE_POINTER)
    HWLOC_FUNCTIONS(FUNCTION_POINTER) HWLOC_PROCEDURES(PROCEDURE_POINTER)
};
// clang-format on

/* Loads the libraries if need be, and readies the calling thread for them. */
const struct private_functions *private_functions(void);

#endif
