/* Reads NVIDIA's images of GPU code, with private copies of elfutils' libraries. Thread-safe. */
#ifndef TMR_GPU_CUDA_CUBIN_H
#define TMR_GPU_CUDA_CUBIN_H

#include "gpu/image.h"

#include <tmr/tool.h>

/* Each comes before its reader, and gives NULL, or why that will read nothing and what to do. They
 * take the dynamic loader's lock the first time, so no callback of CUPTI's may be the first. */
const char *cubin_load_reader(void);
const char *cubin_load_line_reader(void);

/* False, with nothing in the image, if it cannot be read. Release its arena either way. */
bool cubin_read(const tmr_module *module, struct image *image);

/* Changes the bytes. The table has the lines that could be read. */
void cubin_read_lines(void *bytes, size_t size, struct line_table *table);

#endif
