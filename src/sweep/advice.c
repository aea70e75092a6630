#include "sweep/advice.h"

#include "gpu/hardware.h"
#include "measure/stack.h"
#include "sweep/choice.h"
#include "sweep/openmp.h"
#include "sweep/solitude.h"
#include "sweep/space.h"
#include "sweep/unmodified.h"

static const char *objection_to_moment(const struct gpu_call *call) {
    if (solitude_is_shared(call->context))
        return "other threads use its CUDA context";
    if (hardware_is_claimed())
        return "counters or samples of instructions would take in the trials";
    return repeats()->settle() ? NULL : "the work before it does not end";
}

static tmr_node *make_node(tmr_node *parent, const char *name, const tmr_kernel *kernel) {
    struct buffer label = {0};
    buffer_format(&label, "%s [%u x %u]", name, kernel->grid[0], kernel->block[0]);
    tmr_node *node = tmr_node_child(parent, "sweep", buffer_text(&label));
    buffer_release(&label);
    if (node) {
        tmr_node_annotate_text(node, "mangled_name", kernel->mangled_name);
        tmr_node_annotate_number(node, "own_blocks", kernel->grid[0]);
        tmr_node_annotate_number(node, "own_threads", kernel->block[0]);
    }
    return node;
}

static void record_advice(tmr_node *node, const struct verdict *verdict, bool is_for_openmp) {
    struct buffer text = {0};
    buffer_format(&text,
                  is_for_openmp ? "num_teams(%u) thread_limit(%u)" : "%u blocks of %u threads",
                  verdict->best.blocks, verdict->best.threads);
    tmr_node_annotate_text(node, "advice", buffer_text(&text));
    tmr_node_annotate_number(node, "saved_share", verdict->saved_share);
    buffer_release(&text);
}

/* The wait for the work before it has been the program's own time. */
static struct verdict search_muted(const struct gpu_call *call, const tmr_kernel *kernel,
                                   const char *name, tmr_node *node) {
    struct decoded_call decoded;
    call_decode(call, &decoded);
    HOLD_MODULE(module, module_of_launch(&decoded.call));
    const char *objection = objection_to_kernel(kernel, module);
    if (objection || (objection = objection_to_moment(call)))
        return (struct verdict){objection, .is_refusal = true};
    bool is_muted = tmr_mute() == TMR_OK;
    struct verdict verdict = search_unmodified(call, kernel, module, name, node);
    if (is_muted)
        (void)mute_end(node);
    return verdict;
}

struct advice advise(const struct gpu_call *call, const tmr_kernel *kernel, tmr_node *parent,
                     const char *objection) {
    struct buffer name = {0};
    if (!openmp_add_name(&name, kernel->mangled_name))
        buffer_add(&name, kernel->name);
    tmr_node *node = make_node(parent, buffer_text(&name), kernel);
    struct verdict verdict = {objection, .is_refusal = true};
    if (node && !objection)
        verdict = search_muted(call, kernel, buffer_text(&name), node);
    if (node && verdict.is_refusal)
        tmr_diagnose(TMR_WARNING, "not_swept", "%.80s is not swept: %s", buffer_text(&name),
                     verdict.no_advice);
    if (node && verdict.no_advice)
        tmr_node_annotate_text(node, "no_advice", verdict.no_advice);
    else if (node)
        record_advice(node, &verdict,
                      openmp_learn_facts(call, kernel->mangled_name).blocks_are_teams);
    buffer_release(&name);
    return (struct advice){node, verdict.saved_share};
}
