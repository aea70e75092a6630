"""tmr diff."""

import json
import random
import statistics
import subprocess
import unittest

from support import MS, PROGRAMS, CommandTest, environment, kernel, region


class OneRunASide(CommandTest):
    def setUp(self):
        super().setUp()
        for name, noisy, steady, tiny, other in (
            ("old", 20, 50, 0.1, "gone"),
            ("new", 26, 60, 0.2, "fresh"),
        ):
            children = (
                region("noisy", noisy, laps=10, stddev=1),
                region("steady", steady, laps=10, stddev=0.01),
            )
            self.write(
                name,
                region(
                    "main",
                    100,
                    *children,
                    region("tiny", tiny),
                    region(other, 1),
                    kernel("k", 5),
                ),
            )

    def test_changes_are_told_from_noise(self):
        out = self.tmr("diff", "old", "new").stdout
        self.assertRegex(out, r"noisy .* \+30.0% .* within noise")
        self.assertRegex(out, r"steady +50.0 ms +60.0 ms +\+20.0% .* slower")
        self.assertRegex(out, r"fresh +1.00 ms +new\n")
        self.assertRegex(out, r"gone +1.00 ms +gone\n")
        self.assertRegex(out, r"k +5.00 ms +5.00 ms .* same")

    def test_only_growth_beyond_the_limit_and_the_noise_fails(self):
        self.assertEqual(
            self.tmr(
                "diff", "--fail-above", "10%", "old", "new", status=1
            ).stdout.count("FAIL"),
            1,
        )
        self.assertIn(
            "too small to fail",
            self.tmr("diff", "--fail-above", "25", "old", "new").stdout,
        )
        self.tmr(
            "diff", "--fail-above", "25", "--min-share", "0", "old", "new", status=1
        )
        self.tmr("diff", "--fail-above", "10%", "new", "old")

    def gate(self, old, new, status):
        for name, laps in (("old", old), ("new", new)):
            step = region(
                "step", sum(laps), laps=len(laps), stddev=statistics.pstdev(laps)
            )
            step["metrics"]["wall_clock"]["max"] = max(laps) * MS
            self.write(name, step)
        return self.tmr(
            "diff", "--fail-above", "10%", "old", "new", status=status
        ).stdout

    def test_a_warm_up_lap_hides_no_regression(self):
        self.gate([500, *[1] * 99], [500, *[15] * 99], status=1)
        self.gate([2000, *[0.1] * 9], [2300, *[1] * 9], status=1)

    def test_a_gain_in_total_never_fails_but_slower_laps_are_shown(self):
        out = self.gate([500, *[1] * 99], [400, *[1.5] * 99], status=0)
        self.assertRegex(out, r"-8.4% .* \+50.0% without each side's slowest lap")

    def test_one_stall_is_no_regression(self):
        self.gate([1] * 100, [30, *[1.002] * 99], status=0)
        self.assertIn("within noise", self.gate([1] * 100, [30, *[1] * 99], status=0))

    def test_threads_add_up_only_if_they_can_have_taken_turns(self):
        def write(name, threads, each, run):
            task = region("task", threads * each, laps=threads)
            task["metrics"]["wall_clock"] |= {
                "threads": threads,
                "thread_max": each * MS,
            }
            span = {
                "began": "2026-01-01T23:59:59.9Z",
                "ended": f"2026-01-02T00:00:00.{run - 100:03}Z",
            }
            return self.write(name, task, process=span)

        old = write("old", 5, 20, 110)
        more_tasks = self.tmr("diff", old, write("new", 15, 20, 310)).stdout
        self.assertRegex(more_tasks, "task +100 ms +300 ms .* slower")
        side_by_side = self.tmr("diff", old, write("new", 15, 10, 110)).stdout
        self.assertRegex(side_by_side, "task +20.0 ms +10.0 ms .* faster")

    def test_nodes_without_the_chosen_metric_are_left_out(self):
        out = self.tmr("diff", "-m", "gpu_time", "old", "new").stdout
        self.assertRegex(out, "k +5.00 ms")
        self.assertNotIn("steady", out)

    def test_errors_exit_with_2(self):
        self.refused("diff", "old", "absent")
        self.refused("diff", "--fail-above", "lots", "old", "new")
        self.assertIn(
            "nothing to judge",
            self.refused(
                "diff", "--fail-above=1", "old", self.write("x", region("y", 1))
            ),
        )


class RecordedRuns(CommandTest):
    def record(self, name, laps, **settings):
        subprocess.run(
            [PROGRAMS / "laps", *map(str, laps)],
            env=environment(TMR_OUTPUT=str(self.folder / name), **settings),
            capture_output=True,
            check=False,
        )
        return name

    def merged(self, name, processes, laps):
        parts = [self.record(f"{name}{i}", laps) for i in range(processes)]
        self.tmr("merge", "-o", name, *parts)
        return name

    def gate(self, old, new, status):
        """Only "work" is large enough to fail."""
        return self.tmr("diff", "--fail-above=10%", old, new, status=status)

    def test_merged_runs_are_compared_by_elapsed_time(self):
        old, new = self.merged("old", 5, [10] * 20), self.record("new", [30] * 20)
        self.assertRegex(
            self.gate(old, new, 1).stdout, r"work .* \+200.0% .* slower  FAIL"
        )

    def test_more_ranks_that_finish_sooner_are_faster(self):
        old, new = self.record("old", [10] * 20), self.merged("new", 4, [6] * 20)
        out = self.tmr("diff", old, new).stdout
        self.assertRegex(out, r"work +200 ms +120 ms +-40.0% .* faster\n")
        self.assertRegex(out, r"processes +1 +4\n")

    def test_laps_that_differ_by_design_are_not_noise(self):
        old = self.record("old", [2, 4, 8, 64] * 5)
        for laps in ([4, 8, 16, 128], [2, 4, 8, 128]):
            out = self.gate(old, self.record("new", laps * 5), 1).stdout
            self.assertRegex(out, r"work .* slower, \+100.0% lap for lap  FAIL")

    def test_laps_that_differ_by_chance_are_noise(self):
        chance = random.Random(1)
        for _ in range(20):
            for name in ("old", "new"):
                self.record(name, [chance.expovariate(1) for _ in range(20)])
            self.assertRegex(
                self.tmr("diff", "old", "new").stdout, "work .* within noise"
            )

    def test_a_run_that_was_killed_is_never_faster_and_cannot_be_gated(self):
        old = self.record("old", [10] * 20)
        new = self.record("new", [*[20] * 7, "kill"], TMR_SIGNALS="on")
        result = self.tmr("diff", old, new)
        self.assertIn("new is of a run that had not ended", result.stderr)
        self.assertRegex(result.stdout, "work .* not fully measured")
        self.assertIn("needs whole runs", self.gate(old, new, 2).stderr)


def program(solve, halo=10, **more):
    inner = [region(name, time) for name, time in {"halo": halo, **more}.items()]
    return region("main", solve + 100, region("solve", solve, *inner))


class SeveralRuns(CommandTest):
    def sides(self, old, new):
        return [
            *(self.write(f"old{i}", tree) for i, tree in enumerate(old)),
            "--vs",
            *(self.write(f"new{i}", tree) for i, tree in enumerate(new)),
        ]

    def nodes(self, old, new, *flags, status=0):
        result = self.tmr(
            "diff", *self.sides(old, new), "-fjson", *flags, status=status
        )
        return {node["path"][-1]: node for node in json.loads(result.stdout)["nodes"]}

    def test_the_interval_is_students(self):
        """The factors are those of a table of t at 0.975, for 8, 4 and 1 degrees of freedom."""
        five = [98, 99, 100, 101, 102]
        for old, new, noise in [
            (five, [time + 10 for time in five], 2.306),
            ([100], five, 2.776 * 3**0.5),
            ([99, 101], [100, 100], 12.706),
        ]:
            sides = [[region("a", time) for time in side] for side in (old, new)]
            self.assertAlmostEqual(100 * self.nodes(*sides)["a"]["noise"], noise, 2)

    def test_many_unchanged_nodes_seldom_give_any_verdict(self):
        chance = random.Random(2)

        def runs():
            return [
                region(
                    "main",
                    999,
                    *(region(f"n{i}", chance.gauss(10, 1)) for i in range(50)),
                )
                for _ in range(5)
            ]

        alarms = sum(
            any(
                n["verdict"] in ("slower", "faster")
                for n in self.nodes(runs(), runs()).values()
            )
            for _ in range(60)
        )
        self.assertLessEqual(alarms, 6)

    def test_an_unsettled_change_is_settled_by_the_runs_that_it_asks_for(self):
        def compare(runs, status):
            sides = [
                [region("a", mean + 10 * (-1) ** i) for i in range(runs)]
                for mean in (100, 115)
            ]
            return self.nodes(*sides, "--fail-above=10", status=status)["a"]

        node = compare(4, 0)
        self.assertEqual(node["verdict"], "unsettled")
        self.assertIn(node["runs_needed"], range(5, 10))
        self.assertEqual(compare(node["runs_needed"], 1)["verdict"], "slower")

    def test_the_cause_is_the_innermost_node_with_most_of_the_change(self):
        old = [program(100 + i, 10 + i / 10) for i in range(3)]
        for new, causes in [
            (lambda i: program(150 + i, 60 + i / 10), ["halo"]),
            (lambda i: program(150 + i, 10 + i / 10), ["solve"]),
            (lambda i: program(150 + i, 10 + i / 10, added=50), ["added"]),
            (lambda i: program(150 + i, 40 + i / 10, added=20), ["halo", "added"]),
            (lambda i: program(150 + i, 30 + 30 * i), ["halo"]),
        ]:
            nodes = self.nodes(old, map(new, range(3)), "--fail-above=10", status=1)
            self.assertEqual([name for name in nodes if nodes[name]["cause"]], causes)
        sides = self.sides(old, [program(150 + i, 60 + i / 10) for i in range(3)])
        self.assertIn(
            "cause: main/solve/halo, +50.0 ms", self.tmr("diff", *sides).stdout
        )

    def test_a_machine_of_changing_pace_hides_no_change_to_one_part(self):
        def runs(*parts):
            for run, pace in enumerate([1, 1.9, 1.2, 1.6, 1.4]):
                times = [
                    pace * time * (1 + (run * i % 3) / 100)
                    for i, time in enumerate(parts)
                ]
                yield region("main", sum(times), *map(region, "abcd", times))

        def compare(*parts, status=0):
            return self.nodes(
                runs(50, 20, 20, 10), runs(*parts), "--fail-above=10", status=status
            )

        nodes = compare(62.5, 20, 20, 10, status=1)
        self.assertEqual([name for name in nodes if nodes[name]["cause"]], ["a"])
        self.assertAlmostEqual(nodes["a"]["change_at_equal_pace"], 0.25, delta=0.02)
        self.assertEqual(compare(30, 20, 20, 10)["b"]["verdict"], "unsettled")
        verdicts = {node["verdict"] for node in compare(60, 24, 24, 12).values()}
        self.assertEqual(verdicts, {"unsettled"})

    def test_a_few_samples_are_noise_even_if_no_old_run_has_any(self):
        def write(name, samples):
            def function(label, count, *children):
                metrics = {"sampled_time": {"sum": 4 * MS * count}}
                return {
                    "name": label,
                    "kind": "function",
                    "laps": 0,
                    "metrics": metrics,
                    "children": children,
                }

            rare = [function("rare", samples)] if samples else []
            metrics = {"sampled_time": {"unit": "ns", "kind": "exclusive"}}
            return self.write(
                name,
                function("main", 100, *rare),
                metrics=metrics,
                tallies={"cpu_samples": 100},
            )

        old = [write(f"old{i}", 0) for i in range(5)]
        for samples, status in ((2, 0), (60, 1)):
            self.tmr(
                "diff",
                "--fail-above=10",
                *old,
                "--vs",
                write("new", samples),
                status=status,
            )

    def test_each_side_needs_a_run_and_a_repeated_one_is_warned_of(self):
        a, b = self.write("a", program(20)), self.write("b", program(30))
        self.assertIn("each side", self.refused("diff", a, b, "--vs"))
        self.assertIn("--vs", self.refused("diff", a, b, b))
        self.assertIn("more than once", self.tmr("diff", a, "./a", "--vs", b).stderr)


class Output(CommandTest):
    ODD = "<b>|*x*`\x1b[2J"

    def setUp(self):
        super().setUp()
        for name, halo, share, cores in (("old", 10, "100%", 8), ("new", 40, "10%", 8)):
            self.write(
                name,
                program(90 + halo, halo, **{"big": 50, self.ODD: 1}),
                settings={"TMR_GPU_TIMED_SHARE": share, "TMR_OUTPUT": name},
                metadata={"same": "x", **({"mesh": self.ODD} if name == "new" else {})},
                hardware={"cores": cores, "gpus": [{"name": f"{name} card"}]},
            )

    def shown(self, *flags):
        out = self.tmr("diff", "old", "new", "--format=json", *flags).stdout
        return [node["path"][-1] for node in json.loads(out)["nodes"]][2:]

    def test_only_the_circumstances_that_differ_are_shown(self):
        self.tmr("diff", "old", "new", "-o", "d.json")
        self.assertEqual(
            self.read("d.json")["differences"],
            {
                "settings.TMR_GPU_TIMED_SHARE": {"old": ["100%"], "new": ["10%"]},
                "metadata.mesh": {"old": [], "new": [self.ODD]},
                "hardware.gpus[0].name": {"old": ["old card"], "new": ["new card"]},
            },
        )
        out = self.tmr("diff", "old", "new").stdout
        self.assertRegex(out, r"hardware.gpus\[0\].name +old card +new card\n")
        self.assertIn("one run a side cannot show", out)
        self.assertNotIn("\x1b", out)

    def test_nodes_are_sorted_and_cut_but_all_are_gated(self):
        self.assertEqual(self.shown("--sort=total"), ["big", "halo", self.ODD])
        self.assertEqual(self.shown("--top=1"), ["halo"])
        self.assertEqual(self.shown("--filter=b?g"), ["big"])
        self.assertEqual(self.shown("--depth=2"), [])
        self.tmr("diff", "old", "new", "--filter=big", "--fail-above=100", status=1)

    def test_markdown_keeps_labels_as_text(self):
        result = self.tmr(
            "diff", "old", "new", "--fail-above=10", "-o", "d.md", status=1
        )
        self.assertIn("cause: main/solve/halo", result.stdout)
        text = (self.folder / "d.md").read_text()
        self.assertTrue(text.startswith("- 3 nodes have grown by more than 10%\n"))
        self.assertIn(r"| &emsp;&emsp;\<b\>\|\*x\*\`", text)
        self.assertIn(
            "both an input and the output",
            self.refused("diff", "old", "new", "-o", "new"),
        )


class Scaling(CommandTest):
    def job(self, ranks):
        parts = [region("parallel", 80 / ranks), region("serial", 20)]
        if ranks > 1:
            parts.append(region("exchange", ranks))
        total = 80 / ranks + 20 + ranks * (ranks > 1)
        files = [
            self.write(f"r{r}", region("main", total, *parts), rank=r)
            for r in range(ranks)
        ]
        self.tmr("merge", "-o", f"job{ranks}", *files)
        return f"job{ranks}"

    def test_the_region_that_loses_most_comes_first(self):
        jobs = [self.job(ranks) for ranks in (4, 1, 2)]
        rows = self.tmr("diff", "--scaling", *jobs).stdout.splitlines()
        self.assertRegex(rows[0], "1 rank +2 ranks +4 ranks")
        self.assertRegex(rows[1], r"main/serial( +20.0 ms){3} +25% +15.0 ms +15.0 ms")
        self.assertRegex(rows[2], r"main/exchange +2.00 ms( +4.00 ms){3}")
        weak = json.loads(self.tmr("diff", "--weak", "-fjson", *jobs).stdout)
        self.assertEqual(weak["ranks"], [1, 2, 4])
        self.assertEqual(weak["nodes"][0]["figures"], [None, 2 * MS, 4 * MS])

    def test_one_number_of_ranks_is_refused(self):
        self.job(2)
        self.assertIn(
            "two numbers of ranks", self.refused("diff", "--scaling", "r0", "r1")
        )


if __name__ == "__main__":
    unittest.main()
