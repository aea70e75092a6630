"""The report on one screen."""

import random
import re
import unittest

from trees import TreeTest, function, kernel, node, region

WORDS = [a + b + c for a in "bdfgklmnprst" for b in "aeiou" for c in "lmnrs"]


def row(report, name):
    (line,) = [line for line in report.split("\n\n")[1].splitlines() if name in line]
    return line


def chain(names, *last):
    for name in reversed(names):
        last = (function(name, *last),)
    return last[0]


def random_tree(chance, depth):
    count = chance.randrange(1, 7) if depth else 0
    children = [random_tree(chance, depth - 1) for _ in range(count)]
    if not children:
        children = [
            kernel("k_" + "_".join(chance.sample(WORDS, 20)), chance.random() ** 8)
        ]
    total = sum(
        child["metrics"].get("wall_clock", {}).get("sum", 0) for child in children
    )
    name = " ".join(chance.sample(WORDS, chance.randrange(3, 30)))
    flags = chance.sample(
        ["open", "untimed", "estimated", "idle_in_doubt"], chance.randrange(4)
    )
    return region(name, total / 1e6 + 30 * chance.random(), *children, flags=flags)


class Brief(TreeTest):
    def report(self, *flags, columns=120):
        return self.tmr("report", *flags, "run.json", COLUMNS=str(columns)).stdout

    def test_any_tree_fits_in_one_table(self):
        warnings = [
            {"severity": "warning", "code": word, "count": 1, "message": "long " * 30}
            for word in WORDS[:30]
        ]
        for seed in range(4):
            self.save(random_tree(random.Random(seed), 5), diagnostics=warnings)
            for columns in 60, 70, 80, 120, 200:
                for flags in [], ["--flat"], ["--sort", "name"]:
                    lines = self.report(*flags, columns=columns).splitlines()
                    self.assertLessEqual(len(lines), 60)
                    self.assertLessEqual(max(map(len, lines)), columns)
                    self.assertEqual(
                        sum(line.startswith("region") for line in lines), 1
                    )
                    self.assertIn("tmr report --all", " ".join(lines[-3:]))

    def test_the_largest_come_first_and_the_rest_are_added_up(self):
        small = [kernel(word, 0.1) for word in WORDS[:200]]
        self.save(region("app", 100, *small, kernel("second", 30), kernel("first", 50)))
        report = self.report()
        self.assertRegex(report, r"first +1 +50.0 ms +50.0%\n.*second")
        shown = sum(f" {word} " in report for word in WORDS[:200])
        self.assertRegex(
            row(report, "others"),
            rf"{200 - shown} others +{200 - shown} +{(200 - shown) / 10:.1f} ms",
        )

    def test_the_three_largest_kernels_show_however_deep_and_scattered(self):
        def nest(depth, *last):
            for word in WORDS[:depth]:
                last = (region(word, 1, *last, region("beside", 0.01)),)
            return last[0]

        hosts = [region(word, 50, kernel("scattered", 0.01)) for word in WORDS[100:200]]
        deep = nest(80, kernel("deep", 0.9), kernel("deeper", 0.8))
        self.save(region("app", 6000, *hosts, deep, kernel("near", 0.1)))
        report = self.report()
        self.assertLessEqual(report.count("\n"), 60)
        for name in "scattered", "deep", "deeper":
            self.assertRegex(report, rf" {name} ")

    def test_a_chain_of_single_calls_takes_one_row(self):
        hot = function("hot", sampled_time=900)
        rest = [function(word, sampled_time=1) for word in WORDS[:100]]
        self.save(
            region("app", 1000, chain(["main", *WORDS[100:130], "last"], hot), *rest)
        )
        self.assertRegex(
            row(self.report(), "hot"), r"main > \.\.\. > .*last > hot +900 ms +90.0%"
        )

    def test_a_long_name_leaves_room_to_show_that_it_ends_a_chain(self):
        hot = function("hot_" + "_".join(WORDS[:30]), sampled_time=900)
        rest = [function(word, sampled_time=1) for word in WORDS[:100]]
        self.save(region("app", 1000, chain(["main", "last"], hot), *rest))
        self.assertIn("... > hot_", self.report())

    def test_the_insides_of_cuda_get_no_rows(self):
        insides = [function(word, sampled_time=9, gpu_idle=9) for word in WORDS[:80]]
        own = [function(word, sampled_time=5) for word in WORDS[100:120]]
        launch = function("cudaLaunchKernel", *insides)
        self.save(region("app", 1000, launch, kernel("k", 100), *own))
        report = self.report()
        self.assertRegex(row(report, "cudaLaunchKernel"), "720 ms")
        self.assertEqual([word for word in WORDS[:80] if f" {word} " in report], [])

    def test_a_narrow_report_keeps_the_time_that_is_spent_waiting(self):
        waits = function("wait_for_the_next_batch_of_rows", blocked_time=880)
        works = function("parse", sampled_time=100)
        self.save(region("app", 1000, waits, works, function("log", sampled_time=20)))
        self.assertIn("880 ms", row(self.report(columns=80), "wait_for"))

    def test_a_kernels_lines_show_their_samples_and_what_they_wait_for(self):
        line = node("line", "solve.cu:8", gpu_samples=950, stall_memory=950)
        work = kernel("gather_rows_by_their_scattered_indices", 300, line, laps=200)
        self.save(region("app", 800, work, gpu_idle=100))
        self.assertRegex(
            row(self.report(columns=112), "solve.cu:8"), "950 +waiting for memory"
        )

    def test_numbered_siblings_are_gathered_if_there_is_no_room(self):
        def steps(count):
            parts = [
                region(f"step {i}", 2, region("conv2d", 1), region("conv3d", 1))
                for i in range(count)
            ]
            self.save(region("app", 2 * count, *parts))
            return self.report()

        report = steps(100)
        self.assertRegex(
            report, r"step \* +100 +200 ms.*\n.*conv2d +100.*\n.*conv3d +100"
        )
        self.assertIn("--fold", report)
        self.assertIn("step 99", self.report("--all"))
        self.assertIn("step 11", steps(12))

    def test_a_gathered_row_names_the_one_that_has_most_of_its_time(self):
        layers = [region(f"layer{i}", 900 if i == 3 else 1) for i in range(100)]
        self.save(region("app", 1000, *layers))
        self.assertIn("layer* (mostly layer3)", self.report())

    def test_a_small_tree_is_whole_and_in_its_order(self):
        self.save(region("app", 100, region("tiny", 0.001), region("large", 99)))
        self.assertRegex(self.report(), r"(?s)tiny.*large[^\n]*\n$")

    def test_all_has_every_row_column_and_name(self):
        name = "void " + "::".join(WORDS) + "(int)"
        kernels = [kernel(word, 1, gpu_latency=1) for word in WORDS[:100]]
        self.save(region("app", 200, *kernels, kernel(name, 1)))
        report = self.report("--all", columns=60)
        for text in [*WORDS[:100], name, "gpu_latency"]:
            self.assertIn(f" {text}", report)
        self.assertNotIn("more", report)

    def test_who_chooses_rows_gets_them_all(self):
        self.save(region("app", 200, *(region(word, 1) for word in WORDS[:150])))
        for flags, rows in (["--top", "100"], 101), (["--depth", "2"], 151):
            table = self.report(*flags).split("\n\n")[1]
            self.assertEqual(len(table.splitlines()), 1 + rows)

    def test_siblings_on_other_threads_stay_within_their_parents_share(self):
        parent = region("app", 100, region("reader", 100), region("writer", 100))
        parent["metrics"]["wall_clock"]["self"] = 50e6
        self.save(parent)
        report = self.report()
        shares = [
            re.search(r"[\d.]+%", row(report, name))[0]
            for name in ("app", "reader", "writer")
        ]
        self.assertEqual(shares, ["100.0%", "40.0%", "40.0%"])

    def test_statistics_of_laps(self):
        wall = {"min": 1, "p50": 2, "p90": 3, "p99": 4, "max": 5}
        self.save(region("step", 25, laps=10, wall=wall))
        report = self.report("--statistics", "max,p50")
        self.assertRegex(report, r"lap p50 +lap max\nstep.* 2.00 ms +5.00 ms\n")
        self.assertIn("p99", self.refused("report", "--statistics", "p98", "run.json"))

    def test_a_capture_is_marked_and_adoption_is_no_warning(self):
        capture = node("graph", "warm", kernel("k", 1, flags=["adopted"]))
        self.save(region("steady", 2, capture))
        self.assertIn("warm (captured)", self.report())
        self.assertNotIn("adopted", self.report())
        self.assertIn("adopted", self.report("--all"))


if __name__ == "__main__":
    unittest.main()
