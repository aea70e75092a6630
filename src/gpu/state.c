#include "gpu/state.h"

_Atomic enum gpu_phase gpu_phase;
_Atomic int gpu_open_captures;
THREAD_LOCAL bool gpu_calls_are_own;

bool gpu_begin_own_calls(void) {
    bool before = gpu_calls_are_own;
    gpu_calls_are_own = true;
    return before;
}

void gpu_end_own_calls(const bool *own_before) {
    gpu_calls_are_own = *own_before;
}
