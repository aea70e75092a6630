// Call paths through the real runtime and driver.
#include "kernels.h"

#include <string>

#define APART static __attribute__((noinline))
#define WITH_STACKS TRACED ", gpu_call_paths, cpu_sampling"

static __global__ void plain() {}

template <class Number> static __global__ void generic(Number) {}

// The checks keep each call from being a jump, which would leave no frame.
APART void launch() {
    plain<<<1, 1>>>();
    generic<<<1, 1>>>(1.0f);
    CUDA(cudaGetLastError());
}

APART void fetch() {
    CUDA(cudaDeviceSynchronize());
}

APART void tokenize() {
    spin(40 * MS);
    CUDA(cudaGetLastError());
}

SCENARIO(steps) {
    traced("warm up", [] { launch(), fetch(); });
    start_bundle("run", WITH_STACKS);
    for (int i = 0; i < 10; i++) {
        launch();
        launch_busy(20 * MS);
        fetch();
        tokenize();
    }
    launch();
    fetch();
    tmr_pop("run");
}

// The one place of a function's calls is a line if the build has debug information.
static const tmr_profile_node *find_kernel(const tmr_profile_node *function, const char *name) {
    const tmr_profile_node *found = find_below(function, name);
    for (auto *node = tmr_profile_first_child(function); node && !found;
         node = tmr_profile_next_sibling(node))
        if (tmr_profile_kind(node) == std::string("line"))
            found = find_below(node, name);
    return found;
}

TEST(launches_waits_and_gaps_go_to_their_functions_with_no_frames_of_cuda) {
    const tmr_profile *profile = RUN(steps)->profile;
    for (const char *name : {"plain()", "void generic<float>(float)"}) {
        const tmr_profile_node *kernel = find_kernel(at(profile, "run/launch()"), name);
        assert_non_null(kernel);
        assert_int_equal(tmr_profile_laps(kernel), 11);
    }
    assert_near(sum(profile, "run/fetch()", "gpu_wait"), 200 * MS, 0.1);
    assert_near(sum(profile, "run/tokenize()", "gpu_idle"), 400 * MS, 0.15);
}
