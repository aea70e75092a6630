/* Finds the graph launch that a record belongs to, for work inside an if, while or switch node.
 *
 * Such a record has no correlation id, only its executable graph and its time. The launches of one
 * executable run one after the other, so it belongs to the last that had begun by then. Successive
 * launches whose work goes to the same place need not be told apart, and are kept as one series. */
#ifndef TMR_GPU_BODIES_H
#define TMR_GPU_BODIES_H

#include "gpu/backend.h"
#include "gpu/launches.h"

/* How many of their kernels a back end traces. */
#define BODY_LIMIT_SETTING "TMR_GPU_BODY_LIMIT"
#define USUAL_BODY_LIMIT 200000

static inline bool record_is_of_body(const struct gpu_record *record) {
    return record->graph && !record->correlation;
}

/* When this holds, flush the records and then forget the old series. */
bool bodies_are_many(void);

/* ---- With the launches locked ---- */

/* Before the launch is added to the others. */
void bodies_add_launch(struct launch *launch, const struct graph_facts *graph);
void bodies_withdraw_launch(const struct launch *launch);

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

/* If the owner is not certain, each series that may be it is doubtful, once. */
struct body_owner bodies_find_owner(const struct gpu_record *record, bool can_wait);

void bodies_doubt_all(void);
void bodies_reset(void);
void bodies_forget_old(void);

#endif
