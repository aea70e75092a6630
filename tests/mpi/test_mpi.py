"""Ranks under a real launcher."""

import unittest

from launching import LaunchTest

from support import PROGRAMS, at, names

RANKS = PROGRAMS / "tests" / "mpi" / "ranks"


def without_times(node):
    metrics = {
        name: value
        for name, value in node.get("metrics", {}).items()
        if name not in ("wall_clock", "tool_time")
    }
    for value in metrics.values():
        value.update({key: round(number, 6) for key, number in value.items()})
    return (
        node.get("name"),
        node.get("laps"),
        metrics,
        [without_times(child) for child in node.get("children", [])],
    )


class Ranks(LaunchTest):
    def test_each_rank_writes_its_own_file_and_only_rank_0_prints(self):
        self.assertEqual(self.launch(3, RANKS, "never").count("wrote"), 1)
        self.assertEqual(self.files(), [f"out-rank{rank}.json" for rank in range(3)])
        self.assertEqual(self.read("out-rank2.json")["process"]["rank"], 2)

    def test_an_inherited_job_of_one_rank_hides_no_rank(self):
        printed = self.launch(2, RANKS, "never", RANK="0", WORLD_SIZE="1")
        self.assertEqual(printed.count("wrote"), 1)
        self.assertEqual(self.files(), ["out-rank0.json", "out-rank1.json"])

    def test_a_communicator_that_is_not_one_group_is_refused(self):
        for kind, words in [("null", "MPI_COMM_NULL"), ("inter", "an intercomm")]:
            self.assertIn(f"is {words}", self.launch(2, RANKS, "refused", kind))
            self.assertEqual(self.files(), ["out-rank0.json", "out-rank1.json"])

    def test_the_reduction_gives_what_merging_the_files_gives(self):
        for ranks in (1, 2, 16):
            measuring = [rank for rank in range(ranks) if rank % 4 != 3]
            self.assertEqual(self.launch(ranks, RANKS, "at finalize").count("wrote"), 1)
            self.assertEqual(self.files(), ["out.json"])
            reduced = self.read("out.json")
            self.assertEqual(
                (reduced["process"]["processes"], reduced["process"]["complete"]),
                (ranks, True),
            )
            device = at(reduced, "job")["metrics"]["device_time"]
            self.assertEqual(device["sum"], sum(100 * (rank + 1) for rank in measuring))
            self.assertEqual(
                (device["processes"], device["slowest_process"]),
                (len(measuring), measuring[-1]),
            )

            self.launch(ranks, RANKS, "never")
            files = (
                [f"out-rank{rank}.json" for rank in measuring]
                if ranks > 1
                else ["out.json"]
            )
            self.tmr("merge", "-o", "merged.json", *files)
            self.assertEqual(
                without_times(at(self.read("merged.json"), "job")),
                without_times(at(reduced, "job")),
            )
            for name in self.files():
                (self.folder / name).unlink()

    def test_on_demand_the_run_goes_on(self):
        self.launch(2, RANKS, "on demand")
        self.assertEqual(names(at(self.read("now.json"), "job")), ["even", "odd"])
        self.assertEqual(self.files(), ["now.json", "out-rank0.json", "out-rank1.json"])

    def test_if_the_merge_fails_the_ranks_write_their_own_files(self):
        self.assertIn("cannot be merged", self.launch(2, RANKS, "conflict"))
        self.assertEqual(self.files(), ["out-rank0.json", "out-rank1.json"])

    def test_a_job_that_measured_nothing_writes_nothing(self):
        self.launch(2, RANKS, "nothing")
        self.assertEqual(self.files(), [])

    def test_the_example_shows_its_slow_rank_and_region(self):
        self.assertRegex(
            self.launch(4, PROGRAMS / "examples" / "imbalance"),
            r"chemistry .* ms +2 +\d+%",
        )
        chemistry = at(self.read("out.json"), "step/chemistry")["metrics"]["wall_clock"]
        self.assertEqual((chemistry["threads"], chemistry["processes"]), (8, 4))


if __name__ == "__main__":
    unittest.main()
