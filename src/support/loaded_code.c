#include "support/loaded_code.h"

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>

void keep_loaded(code_address code) {
    void *address;
    memcpy(&address, &code, sizeof address);
    Dl_info symbol;
    struct link_map *object = NULL;
    bool found = address && dladdr1(address, &symbol, (void **)&object, RTLD_DL_LINKMAP);
    bool is_program = found && !*object->l_name;
    if (found && !is_program)
        (void)dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

bool find_function(void *library, const char *name, void *pointer) {
    void *address = dlsym(library, name);
    memcpy(pointer, &address, sizeof address);
    return address != NULL;
}
