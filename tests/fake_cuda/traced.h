/* Shorthands for the tests of cupti_activity. */
#ifndef TMR_TESTS_FAKE_CUDA_TRACED_H
#define TMR_TESTS_FAKE_CUDA_TRACED_H

#include "fake.h"

#define TRACED "wall_clock, cupti_activity"
#define IN_REGION(label, statement) (start_bundle(label, TRACED), (statement), tmr_pop(label))

#endif
