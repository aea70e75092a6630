"""tmr diff, on numbered and on long labels."""

import json
import unittest

from support import CommandTest, kernel, region


def steps(numbers, milliseconds=10):
    inside = (
        region(f"step {i}", milliseconds, region(f"add, id = {i}", 1)) for i in numbers
    )
    return region("main", 1000, *inside)


class NumberedSiblings(CommandTest):
    def diff(self, old, new, *options, status=0):
        self.write("old", old)
        self.write("new", new)
        return self.tmr("diff", *options, "old", "new", status=status).stdout

    def test_other_numbers_of_steps_compare(self):
        out = self.diff(steps(range(10)), steps(range(12)))
        self.assertRegex(out, r"step \* +100 ms +120 ms .* 10 laps before and 12 now")
        self.assertRegex(out, r"add, id = \* +10.0 ms +12.0 ms")
        self.assertNotIn("step 1", out)

    def test_one_run_with_many_decides_for_all(self):
        for old, new in ((3, 9), (9, 3)):
            out = self.diff(steps(range(old)), steps(range(new)))
            self.assertRegex(out, rf"step \* +{old}0.0 ms +{new}0.0 ms")

    def test_a_folded_run_compares_with_one_that_is_not(self):
        folded = region("main", 1000, region("step *", 200, laps=10))
        self.assertRegex(
            self.diff(steps(range(10)), folded), r"step \* +100 ms +200 ms"
        )

    def test_small_trees_stay_however_many_labels_they_have_together(self):
        out = self.diff(steps(range(7)), steps(range(7, 14)))
        self.assertRegex(out, r"step 0 .* gone")
        self.assertNotIn("*", out)

    def test_they_are_compared_one_by_one_on_request(self):
        for options in (["--all"], ["--filter", "step 3"]):
            out = self.diff(steps(range(10)), steps(range(10), 20), *options)
            self.assertRegex(out, r"step 3 +10.0 ms +20.0 ms")

    def test_merged_runs_add_up_the_slowest_ranks(self):
        for side, slow in (("old", 6), ("new", 9)):
            self.write("fast", steps(range(100), 2))
            self.write("slow", steps(range(100), slow))
            self.tmr("merge", "fast", "slow", "-o", f"{side}.json")
        out = self.tmr("diff", "--fail-above", "20", "old.json", "new.json", status=1)
        self.assertRegex(out.stdout, r"step \* +600 ms +900 ms .* FAIL")

    def test_json_has_the_gathered_path(self):
        out = self.diff(steps(range(10)), steps(range(12)), "--format", "json")
        paths = [node["path"] for node in json.loads(out)["nodes"]]
        self.assertEqual(
            paths[1:], [["main", "step *"], ["main", "step *", "add, id = *"]]
        )


class LongLabels(CommandTest):
    def test_rows_and_causes_tell_similar_kernels_apart(self):
        name = "sm90_xmma_gemm_f32f32_tf32f32_f32_tn_n_tile_{}_warpgroupsize1x1x1_execute_kernel"
        for side, time in (("old", 10), ("new", 30)):
            self.write(
                side,
                kernel(name.format("64x64"), 10),
                kernel(name.format("128x64"), time),
            )
        out = self.tmr("diff", "old", "new").stdout
        self.assertRegex(out, r"64x64\S* +10.0 ms +10.0 ms")
        self.assertRegex(out, r"128x64\S* +10.0 ms +30.0 ms")
        self.assertRegex(out, r"cause: sm90\S*128x64")


if __name__ == "__main__":
    unittest.main()
