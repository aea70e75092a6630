/* Digests the current context's memory on the GPU, as gpu/repeats.h says. To copy it all to the
 * host would take a hundred times as long. */
#ifndef TMR_GPU_CUDA_DIGESTER_H
#define TMR_GPU_CUDA_DIGESTER_H

#include "gpu/repeats.h"

/* The driver loads its compiler when it first needs it. */
void digester_load_compiler(void);

struct digester *digester_open(const struct memory_span *spans, size_t count);
bool digester_run(struct digester *digester, uint64_t *digests);
void digester_close(struct digester *digester);

#endif
