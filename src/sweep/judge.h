/* Tells whether a launch has left the same memory as the program's own shape does. */
#ifndef TMR_SWEEP_JUDGE_H
#define TMR_SWEEP_JUDGE_H

#include "gpu/repeats.h"

struct judge;

/* With memory as it is before the launch. It keeps the spans. NULL if they cannot be digested. */
struct judge *judge_open(const struct memory_span *spans, size_t count);
void judge_close(struct judge *judge);

/* A lesson is a launch with the program's shape, and then judge_learn(), which can fail. */
bool judge_wants_lesson(const struct judge *judge);
bool judge_learn(struct judge *judge);

/* What the lessons have shown: the kernel changes memory; it differs from itself somewhere. */
bool judge_saw_change(const struct judge *judge);
bool judge_allows_rounding(const struct judge *judge);

/* After a launch with any shape. */
bool judge_accepts(struct judge *judge);

/* Whether memory is as it was before the first launch. */
bool judge_finds_restored(struct judge *judge);

#endif
