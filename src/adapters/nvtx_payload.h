/* NVTX's payload extension lets a range carry a struct, whose layout the program has registered as
 * a schema. From that struct tmr wants only the range's name, which may be one of the members. */
#ifndef TMR_ADAPTERS_NVTX_PAYLOAD_H
#define TMR_ADAPTERS_NVTX_PAYLOAD_H

#include "support/buffer.h"

#include <stdint.h>

struct nvtx_payload {
    uint64_t schema;
    size_t size;
    const char *bytes;
};

struct nvtx_schema;

/* Gives the schema's id, or 0. */
uint64_t nvtx_register_schema(const void *domain, const struct nvtx_schema *schema);

/* Adds the name in the last payload that has one. False if none has. */
bool nvtx_add_payload_name(struct buffer *label, const void *domain,
                           const struct nvtx_payload *payloads, size_t count);

#endif
