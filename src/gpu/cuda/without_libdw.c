/* In a build without elfutils, no cubin can be read. */
#include "gpu/cuda/cubin.h"

const char *cubin_load_reader(void) {
    return "tmr was built without elfutils; install libdw-dev and build it again";
}

const char *cubin_load_line_reader(void) {
    return cubin_load_reader();
}

bool cubin_read(const tmr_module *module, struct image *image) {
    *image = (struct image){0};
    return false;
}

void cubin_read_lines(void *bytes, size_t size, struct line_table *table) {}
