#include "sweep/footprint.h"

#include "gpu/ledger.h"
#include "sweep/space.h"

static void add_span(void *list, uint64_t address, uint64_t bytes) {
    struct memory_span span = {address, bytes};
    buffer_add_bytes(list, (const char *)&span, sizeof span);
}

/* An array's end is a fair argument too. */
static bool is_within(void *context, uint64_t address) {
    const struct footprint *footprint = context;
    for (size_t i = 0; i < footprint->count; i++)
        if (address - footprint->spans[i].address <= footprint->spans[i].bytes)
            return true;
    return false;
}

const char *footprint_find(struct footprint *footprint, const struct gpu_call *call,
                           const struct module *module) {
    struct buffer *list = &footprint->list;
    ledger_visit(call->context, call->device, add_span, list);
    for (size_t i = 0; i < module->image.symbol_count; i++) {
        const struct image_symbol *symbol = &module->image.symbols[i];
        struct memory_span span;
        if (symbol->kind == SYMBOL_VARIABLE && repeats()->find_variable(call, symbol->name, &span))
            add_span(list, span.address, span.bytes);
    }
    if (list->failed)
        return "memory ran out";
    footprint->spans = (const void *)list->bytes;
    footprint->count = list->length / sizeof *footprint->spans;
    if (ledger_has_exports())
        return "other processes may be writing to the GPU's memory";
    if (!repeats()->pointers_pass(call, is_within, footprint))
        return "it is given memory that could not be compared or put back";
    return footprint->count > 0 ? NULL : "no memory is known that it could change";
}
