/* When the devices were busy and idle. Thread-safe. Times are by the records' clock.
 *
 * Records come late and in any order, so work waits here until no record that is still to come can
 * start before it. It is then settled: handed to overlap.h, in order. */
#ifndef TMR_COMPONENTS_CUPTI_ACTIVITY_SETTLING_H
#define TMR_COMPONENTS_CUPTI_ACTIVITY_SETTLING_H

#include "components/cupti_activity/overlap.h"

/* May settle earlier work, so not with the launches locked. */
void settling_add(const struct device_work *work);

/* Work may have run from then on of which no record tells. Takes no lock. */
void settling_doubt(uint64_t since);

/* True, once, when much is waiting for records that a flush might bring. */
bool settling_take_flush_request(void);

/* All that can be settled by now; after the tracer has finished, that is everything. */
void settling_advance(void);

/* Work that runs on past this time still keeps its device busy. */
void settling_reset(uint64_t now);

#endif
