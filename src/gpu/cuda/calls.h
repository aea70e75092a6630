/* The driver calls that matter to us, and what they say. */
#ifndef TMR_GPU_CUDA_CALLS_H
#define TMR_GPU_CUDA_CALLS_H

#include "gpu/calls.h"
#include "gpu/cuda/library.h"

enum {
    MOST_CALLBACK_IDS = 2048
};

/* NULL if no function of the driver has this id. */
const char *call_name(CUpti_CallbackId id);

/* A pattern that ends in '*' is a prefix. Any other also fits with a suffix that begins with '_'.
 */
bool call_name_fits(const char *function, const char *pattern);

/* Finds the calls by name, so that the variants of a newer driver are covered too. */
CUptiResult calls_enable(CUpti_SubscriberHandle subscriber);

enum gpu_call_kind call_kind(CUpti_CallbackId id);

/* For a call whose callback is enabled. Only the subscriber knows if it was captured. */
struct gpu_call call_from_callback(CUpti_CallbackId id, const CUpti_CallbackData *data);

/* Asks the driver, which also knows of captures that began before we subscribed. */
bool call_stream_is_capturing(const struct gpu_call *call);

#endif
