/* tmr's own copies of jansson and hwloc, and of the libraries that name functions.
 *
 * The dynamic loader keeps one library of each name, and binds each symbol to the first library
 * that has it. If tmr linked them, a program with other versions of them, or with json-c,
 * would get tmr's, or tmr the program's. So tmr loads them into a namespace of its own (see
 * dlmopen), where they see only each other and a second instance of the C library. */
#ifndef TMR_PRIVATE_LIBRARIES_H
#define TMR_PRIVATE_LIBRARIES_H

#include <stdbool.h>

/* Each is NULL if all is well, and otherwise the loader's reason. */
struct private_problems {
    const char *no_jansson, *no_hwloc;
    const char *no_namespace; /* the libraries are then loaded among the program's */
};

/* Loads the libraries if need be, which takes the dynamic loader's lock. */
const struct private_problems *private_libraries_load(void);

/* One more library, for dlsym(); NULL if it cannot be loaded. Takes the dynamic loader's lock. */
void *private_library_open(const char *path);

/* The same, and fills in the pointers to its functions, from a list that ends with a NULL name.
 * False if the library or one of them is missing. */
struct private_function {
    const char *name;
    void *pointer;
};
bool private_library_bind(const char *path, const struct private_function *wanted);

/* Before a thread calls such a library. */
void private_libraries_ready_thread(void);

/* Frees what such a library has allocated. */
void private_free(void *memory);

/* What getenv() reads in the namespace from now on; NULL for nothing. The program's environment is
 * left alone. */
void private_libraries_set_environment(char **variables);

#endif
