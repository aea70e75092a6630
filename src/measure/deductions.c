#include "measure/deductions.h"

#include "support/guard.h"

static struct deduction *find(struct deduction *list, const tmr_metric *metric) {
    while (list && list->metric != metric)
        list = list->next;
    return list;
}

void deductions_apply(const struct frame *frame, struct reading *reading) {
    struct deduction *deduction = find(load_relaxed(&frame->deductions), reading->metric);
    if (deduction)
        deduction->amount = deduction->amount - reading_deduct(reading, deduction->amount);
}

struct deduction *deduction_get(struct frame *frame, const tmr_metric *metric) {
    struct deduction *list = load_relaxed(&frame->deductions);
    struct deduction *deduction = find(list, metric);
    if (!deduction && (deduction = tree_allocate(frame_node(frame)->tree, sizeof *deduction,
                                                 _Alignof(struct deduction)))) {
        *deduction = (struct deduction){list, metric, NAN};
        store_release(&frame->deductions, deduction);
    }
    return deduction;
}

void deductions_settle(struct frame *frame) {
    for (struct deduction *each = load_relaxed(&frame->deductions); each; each = each->next) {
        if (each->amount == 0)
            continue;
        GUARD_THREAD();
        (void)node_record_shared(
            frame_node(frame),
            &(struct reading){each->metric, {.sum = -each->amount}, {.summed = true}});
        each->amount = 0;
    }
}

void deductions_drop(struct frame *frame) {
    for (struct deduction *each = load_relaxed(&frame->deductions); each; each = each->next) {
        each->mark = isnan(each->mark) ? NAN : 0;
        each->amount = 0;
    }
}
