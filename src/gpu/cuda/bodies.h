/* Finds the launch behind the record of a conditional node's body. The tracer's lock covers all
 * this.
 *
 * Such a record has no correlation id, only its executable graph and its time. The launches of one
 * executable run one after the other, so it belongs to the last that had begun by then. Successive
 * launches whose work goes to the same place need not be told apart, and make one series. */
#ifndef TMR_GPU_CUDA_BODIES_H
#define TMR_GPU_CUDA_BODIES_H

#include "gpu/cuda/graphs.h"
#include "gpu/cuda/tracer.h"

void bodies_add_launch(const struct launch *launch, const struct graph_facts *graph,
                       bool others_have_ended);

/* False if the graph has had none. */
bool bodies_latest_launch(uint32_t graph, uint32_t *correlation);

/* The latest launch has failed. */
void bodies_withdraw_launch(uint32_t graph, uint32_t correlation);

/* For a record that has a correlation id: it may tell when a series began. */
void bodies_note_record(const struct launch *launch, const struct gpu_record *record);

struct body_owner {
    enum {
        BODY_UNKNOWN,
        BODY_OWNED,
        BODY_MUST_WAIT /* for the record that tells when a series began */
    } state;
    const struct launch *launch; /* the first of its series */
};

/* `doubt` hears once of each series that may have such a record's work, if that is not certain. */
struct body_owner bodies_find_owner(const struct gpu_record *record, bool can_wait,
                                    void (*doubt)(const struct launch *launch));

void bodies_visit_launches(void (*visit)(struct launch *launch));

/* When they are many, flush the records and then forget the old series. */
bool bodies_are_many(void);
void bodies_forget_old(void);

#endif
