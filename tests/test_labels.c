/* Short labels, which keep what tells them from others. */
#include "harness.h"

#include "formats/label.h"

#define ELEMENTWISE(functor)                                                                       \
    "void at::native::vectorized_elementwise_kernel<4, at::native::" functor                       \
    ", std::array<char*, 3ul> >(int, at::native::" functor ", std::array<char*, 3ul>)"
#define BINARY(name)                                                                               \
    "BinaryFunctor<float, float, float, at::native::binary_internal::" name "<float> >"
#define IN_LAMBDAS(name)                                                                           \
    name "(at::TensorIteratorBase&)::{lambda()#2}::operator()() const::{lambda(float)#1}"
#define MESH(name)                                                                                 \
    "void amrex::launch_global<256, amrex::ParallelFor<256, " name                                 \
    "(amrex::MultiFab&)::{lambda(int, int, int)#1}>(amrex::Box const&)::{lambda()#1}>(int)"

static const char *shortened(const char *label, bool is_signature, size_t width) {
    struct buffer text = {0};
    label_add(&text, label, is_signature, width);
    assert_in_range(label_width(buffer_text(&text)), 0, width);
    const char *copy = text_of("%s", buffer_text(&text));
    buffer_release(&text);
    return copy;
}

TEST(a_signature_keeps_its_functor_or_the_function_around_its_lambda) {
    static const char *const cases[][3] = {
        {ELEMENTWISE(BINARY("MulFunctor")), "vectori", "MulFunctor"},
        {ELEMENTWISE(IN_LAMBDAS("sin_kernel_cuda")), "vectori", "sin_kernel_cuda"},
        {MESH("advect"), "launch_global", "advect"},
        {"void "
         "Kokkos::Impl::cuda_parallel_launch_local_memory<Kokkos::Impl::ParallelFor<md::Force, "
         "Kokkos::RangePolicy<Kokkos::Cuda>, Kokkos::Cuda> >(int)",
         "cuda_para", "Force"},
        {"void grid::for_each<grid::Tiles<grid::Shape<128, 128, 1>, unsigned long long, true>, "
         "&grid::relax>(float*)",
         "for_each", "relax"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (size_t width = 30; width <= 80; width++) {
            assert_contains(shortened(cases[i][0], true, width), cases[i][1]);
            assert_contains(shortened(cases[i][0], true, width), cases[i][2]);
        }
    }
    assert_string_equal(shortened(cases[0][0], true, 50),
                        "vectorized_elementwise_kernel<MulFunctor>");
    assert_string_equal(
        shortened(
            "physics::Solver::step(int, double) const::{lambda(int)#1}::operator()(int) const",
            true, 40),
        "step::{lambda}::operator() const");
}

TEST(any_part_of_a_signature_fits_any_width) {
    const char *whole = ELEMENTWISE(IN_LAMBDAS("größe_計算"));
    for (int length = 0; whole[length]; length++) {
        for (size_t width = 0; width < 40; width += 3) {
            (void)shortened(text_of("%.*s", length, whole), true, width);
            (void)shortened(whole + length, true, width);
        }
    }
}

static int by_text(const void *left, const void *right) {
    return strcmp(((const struct short_label *)left)->text,
                  ((const struct short_label *)right)->text);
}

static struct arena arena;

static void assert_told_apart(struct short_label *labels, size_t count) {
    assert_true(labels_shorten(labels, count, &arena));
    struct short_label *sorted = calloc(count, sizeof *sorted);
    qsort(memcpy(sorted, labels, count * sizeof *sorted), count, sizeof *sorted, by_text);
    for (size_t i = 0; i < count; i++) {
        assert_in_range(label_width(sorted[i].text), 1, sorted[i].width);
        if (i > 0 && strcmp(sorted[i - 1].label, sorted[i].label) != 0)
            assert_string_not_equal(sorted[i - 1].text, sorted[i].text);
    }
    free(sorted);
}

TEST(lookalikes_show_where_they_differ) {
    static const char *const cases[][2] = {
        {ELEMENTWISE("AUnary" BINARY("MulFunctor")), "AUnary"},
        {ELEMENTWISE(BINARY("MulFunctor")), "Binary"},
        {"void lib::apply_to_all_the_cells_of_a_mesh<float, 16, 16, 1>(float*)", "float"},
        {"void lib::apply_to_all_the_cells_of_a_mesh<c10::Half, 16, 16, 1>(c10::Half*)", "Half"},
        {"void east::exchange_halos_with_all_of_the_neighbours(int)", "east"},
        {"void west::exchange_halos_with_all_of_the_neighbours(int)", "west"},
        {"sm90_xmma_gemm_f32f32_tf32f32_f32_tn_n_tilesize128x128x32_warpgroupsize1x1x1_execute_"
         "kernel",
         "128x128"},
        {"sm90_xmma_gemm_f32f32_tf32f32_f32_tn_n_tilesize128x256x32_warpgroupsize1x1x1_execute_"
         "kernel",
         "128x256"},
        {"TSL: XlaPass:#name=dce,module=計算の名前_jit_multiply,program_id=0,of_the_first_device#",
         "multiply"},
        {"TSL: XlaPass:#name=dce,module=計算の名前_jit_divide,program_id=0,of_the_first_device#",
         "divide"}};
    struct short_label labels[2 * COUNT_OF(cases)];
    for (size_t width = 8; width <= 48; width++) {
        for (size_t i = 0; i < COUNT_OF(labels); i++)
            labels[i] = (struct short_label){cases[i / 2][0], *cases[i / 2][0] != 'T', width};
        assert_told_apart(labels, COUNT_OF(labels));
        for (size_t i = 0; i < COUNT_OF(labels); i += 2) {
            assert_string_equal(labels[i].text, labels[i + 1].text);
            if (width >= 40)
                assert_contains(labels[i].text, cases[i / 2][1]);
        }
    }
    arena_release(&arena);
}

TEST(labels_that_print_alike_are_numbered) {
    struct short_label labels[] = {{"a\n", false, 20}, {"a\\n", false, 20}, {"a\\n~2", false, 20}};
    assert_told_apart(labels, COUNT_OF(labels));
    assert_string_equal(labels[2].text, "a\\n~2");
    arena_release(&arena);
}

TEST(a_hundred_thousand_lookalikes_are_told_apart) {
    enum {
        COUNT = 100000
    };
    struct short_label *labels = calloc(COUNT, sizeof *labels);
    for (int i = 0; i < COUNT; i++) {
        char label[200];
        (void)snprintf(label, sizeof label,
                       i % 2 ? "void run<Shape<%d, %d, long, long, long>, AddFunctor>(int)"
                             : "the outer part of the work, number %d, with its inner part, number "
                               "%d, and a long ending",
                       i / 300, i % 300);
        labels[i] = (struct short_label){arena_copy_text(&arena, label), i % 2, 36};
    }
    assert_told_apart(labels, COUNT);
    free(labels);
    arena_release(&arena);
}
