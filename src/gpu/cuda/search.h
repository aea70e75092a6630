/* Where CUPTI may be installed. */
#ifndef TMR_GPU_CUDA_SEARCH_H
#define TMR_GPU_CUDA_SEARCH_H

#include <stdbool.h>

/* Gives true to end the search. `folder` ends with '/', or is empty for the loader's own path. */
typedef bool folder_visitor(const char *folder, void *context);

/* Offers the folders in turn, the likeliest to suit this program first. */
bool search_cupti_folders(folder_visitor *visit, void *context);

/* The path of the first loaded object whose path holds this text, valid while it stays loaded; or
 * NULL. */
const char *search_loaded_objects(const char *part);

#endif
