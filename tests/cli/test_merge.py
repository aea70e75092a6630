"""tmr merge."""

import json
import os
import subprocess
import unittest

from support import COMMAND, METRICS, MS, WARNING, CommandTest, at, names, region


class Merge(CommandTest):
    def ranks(self, count):
        return [
            self.write(
                f"{rank}.json",
                region("main", 40 if rank == 2 else 10, region(f"only {rank % 3}", 1)),
                rank=rank,
                diagnostics=WARNING,
            )
            for rank in range(count)
        ]

    def test_the_union_has_statistics_over_processes(self):
        self.tmr("merge", "-o", "all.json", *self.ranks(4))
        merged = self.read("all.json")
        wall = at(merged, "main")["metrics"]["wall_clock"]
        expected = {
            "processes": 4,
            "process_min": 10 * MS,
            "process_mean": 17.5 * MS,
            "process_max": 40 * MS,
        }
        self.assertEqual({key: wall[key] for key in expected}, expected)
        self.assertEqual(wall["slowest_process"], 2)
        self.assertEqual(names(at(merged, "main")), ["only 0", "only 1", "only 2"])
        self.assertEqual(
            at(merged, "main/only 0")["metrics"]["wall_clock"]["processes"], 2
        )
        self.assertEqual(merged["diagnostics"][0]["count"], 8)
        self.assertRegex(
            self.tmr("report", "all.json").stdout,
            r"main +4 +100.0% +4 +10.0 ms +17.5 ms +40.0 ms +2 +129%",
        )

    def test_merging_merged_profiles_gives_the_same(self):
        files = self.ranks(4)
        self.tmr("merge", "-o", "left", *files[:2])
        self.tmr("merge", "-o", "right", *files[2:])
        self.assertEqual(
            self.tmr("merge", "left", "right").stdout, self.tmr("merge", *files).stdout
        )

    def test_a_bad_file_is_named_and_nothing_is_overwritten(self):
        files = self.ranks(2)
        odd = self.write(
            "odd.json",
            metrics={**METRICS, "gpu_time": {"unit": "s", "kind": "exclusive"}},
        )
        self.assertIn(
            'odd.json: metric "gpu_time"',
            self.refused("merge", "-o", "all.json", *files, odd),
        )
        self.assertIn(
            "both an input and the output",
            self.refused("merge", "-o", files[0], *files),
        )
        self.assertEqual(self.files(), [*files, odd])

    def test_a_file_given_twice_gets_one_warning(self):
        files = self.ranks(2)
        self.assertEqual(self.tmr("merge", *files).stderr, "")
        printed = self.tmr("merge", *files, "./0.json", "0.json").stderr
        self.assertEqual(printed.count("is given more than once"), 1)

    def peak_kilobytes(self, count):
        process = subprocess.Popen(
            [COMMAND, "merge", "-o", "all", *["part"] * count], cwd=self.folder
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        self.assertEqual(self.read("all")["process"]["processes"], count)
        return usage.ru_maxrss

    def test_memory_does_not_follow_the_number_of_files(self):
        self.write(
            "part", region("main", 99, *(region(f"part {i}", 1) for i in range(20)))
        )
        self.assertLess(self.peak_kilobytes(10_000), self.peak_kilobytes(10) + 4096)


class RankTimes(CommandTest):
    def merged(self, *files):
        return json.loads(self.tmr("merge", *files).stdout)

    def test_each_ranks_time_is_kept_in_the_order_of_the_ranks(self):
        files = [
            self.write(f"r{r}", region("main", 10 + r), rank=r)
            for r in (5, 0, 1, 100_000)
        ]
        self.assertEqual(
            at(self.merged(*files), "main")["rank_times"],
            [[0, 10 * MS, 11 * MS], [5, 15 * MS]],
        )

    def test_a_hundred_thousand_ranks_keep_ten_nodes(self):
        parts = [region(f"part {i}", 1 + i) for i in range(12)]
        halves = []
        for first in (0, 50_000):
            times = {"rank_times": [[first, *[1] * 50_000]]}
            tree = region("main", 999, *(part | times for part in parts)) | times
            halves.append(
                self.write(f"from{first}", tree, process={"processes": 50_000})
            )
        main = at(self.merged(*halves), "main")
        kept = [part["name"] for part in main["children"] if "rank_times" in part]
        self.assertEqual(kept, [f"part {i}" for i in range(3, 12)])
        self.assertEqual([len(run) for run in main["rank_times"]], [1 + 100_000])

    def test_bad_times_are_refused(self):
        for times in ([[]], [[0, -1]], [[1, 5], [0, 5]], [[100_000, 5]], [[0, "x"]], 7):
            self.write("bad", region("main", 1) | {"rank_times": times})
            self.assertIn("rank_times", self.refused("report", "bad"))

    def test_balanced_ranks_and_one_that_leaves_early_name_no_late_rank(self):
        for ranks, share in (
            ([(100, 40), (100, 45)], 42.5),
            ([(100, 40), (100, 40), (20, 0)], 36.4),
        ):
            files = [
                self.write(
                    f"r{rank}", region("main", run, region("MPI_Wait", wait)), rank=rank
                )
                for rank, (run, wait) in enumerate(ranks)
            ]
            self.tmr("merge", "-o", "job", *files)
            report = self.tmr("report", "job").stdout
            self.assertIn(f"MPI's calls take {share}% of the time", report)
            self.assertNotIn("is late", report)


class Timelines(CommandTest):
    def timeline(self, name, day, end="]"):
        head = {
            "ph": "M",
            "name": "process_name",
            "pid": 7,
            "args": {"name": name, "day": day},
        }
        slice_ = {"ph": "X", "name": name, "pid": 7, "tid": 7, "ts": 1.5, "dur": 2}
        (self.folder / name).write_text(
            f"[{json.dumps(head)},\n{json.dumps(slice_)}{end}"
        )
        return name

    def test_they_are_joined_across_hosts_midnight_and_a_cut(self):
        files = self.timeline("a", 100), self.timeline("b", 101, end=',\n{"ph":"X","na')
        events = json.loads(self.tmr("merge", *files).stdout)
        slices = [event for event in events if event["ph"] == "X"]
        self.assertEqual([event["ts"] for event in slices], [1.5, 86400e6 + 1.5])
        self.assertEqual(len({event["pid"] for event in events}), 2)
        self.assertEqual(events[2]["pid"], slices[1]["pid"])

    def test_they_do_not_mix_with_profiles(self):
        files = self.timeline("a", 1), self.write("profile", region("main", 1))
        self.assertIn(
            "profile is not a timeline", self.refused("merge", "-o", "all", *files)
        )
        self.assertEqual(self.files(), ["a", "profile"])


if __name__ == "__main__":
    unittest.main()
