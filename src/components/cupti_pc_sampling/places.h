/* Where in the GPU's code the samples fell: for each function, by source line, or by instruction if
 * it has no lines. Not thread-safe. */
#ifndef TMR_COMPONENTS_CUPTI_PC_SAMPLING_PLACES_H
#define TMR_COMPONENTS_CUPTI_PC_SAMPLING_PLACES_H

#include "gpu/samples.h"

struct place {
    struct place *next;
    struct sampled_function *function;
    const char *file; /* NULL for an instruction */
    uint64_t number;  /* of the line, or the instruction's offset */
    const char *shown_file;

    uint64_t total;                     /* ever */
    uint64_t unrecorded[STALL_REASONS]; /* not yet in the tree */
    bool is_shown;                      /* it gets nodes of its own */
};

struct kernel_list {
    struct kernel_list *next;
    const struct kernel_name *kernel;
};

/* Functions of one name count as one, since a kernel's record does not name its module. */
struct sampled_function {
    struct sampled_function *next;
    const struct kernel_name *name;
    struct kernel_list *kernels; /* in which it can run: itself, or those that call it */
    bool is_kernel;
    struct place *places;
    struct place elsewhere; /* for the samples that get no place of their own */
    uint64_t total, unrecorded;
};

/* False if memory runs out. */
bool places_add(const struct instruction_samples *samples);

/* The first of a list. */
struct sampled_function *places_functions(void);

/* Shows its hottest instructions too. Lines are always shown. */
void places_show_hottest(struct sampled_function *function);

void places_forget(void);

#endif
