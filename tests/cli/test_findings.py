"""Each rule, on a profile that has its problem and on the nearest that have not."""

import json
import unittest

from trees import TreeTest, function, kernel, node, region

from support import MS


class FindingsTest(TreeTest):
    def findings_in(self, name):
        return json.loads(self.tmr("report", "--json", name).stdout)["findings"]

    def findings(self, *tree):
        return self.findings_in(self.save(*tree))

    def assert_finds(self, tree, code, path, milliseconds):
        (finding,) = self.findings(tree)
        self.assertEqual((finding["code"], "/".join(finding["path"])), (code, path))
        self.assertAlmostEqual(finding["at_stake"] / MS, milliseconds, delta=1)
        return finding

    def assert_healthy(self, *trees):
        for tree in trees:
            self.assertEqual(self.findings(tree), [])
            self.assertNotIn("finding", self.tmr("report", "run.json").stdout)


class IdleGpu(FindingsTest):
    def training(self, idle, busy=2700, time="sampled_time", **more):
        source = {"file": "/src/train.py", "line": 10}
        inner = function("split", gpu_idle=idle / 2, **{time: idle / 2}, **more)
        slow = function(
            "tokenize",
            inner,
            attributes=source,
            gpu_idle=idle / 2,
            **{time: idle / 2},
            **more,
        )
        forward = function("forward", kernel("gemm", busy, laps=100), sampled_time=busy)
        return region("app", busy + idle, function("train", slow, forward))

    def test_the_function_that_ran_meanwhile_is_named(self):
        finding = self.assert_finds(
            self.training(600), "gpu_idle", "app/train/tokenize", 600
        )
        self.assertEqual(
            finding["evidence"],
            "The GPU was idle for 600 ms, 18% of its span, while tokenize (train.py:10) ran.",
        )
        self.assertIn("loader process", finding["advice"])

    def test_a_function_that_waited_gets_other_advice(self):
        (finding,) = self.findings(self.training(600, time="blocked_time"))
        self.assertIn("waited", finding["evidence"])
        self.assertIn("prefetch", finding["advice"])

    def test_imports_and_compilers_are_said_to_run_once(self):
        idle = {"gpu_idle": 600, "sampled_time": 600}
        imports = function("SGD.__init__", function("<module> sympy.py", **idle))
        compiles = function("build", attributes={"library": "libnvrtc.so.13"}, **idle)
        for cause, words in (imports, "That imports"), (compiles, "That compiles"):
            train = function("train", cause, kernel("gemm", 2700, laps=100))
            (finding,) = self.findings(region("app", 3300, train))
            self.assertIn(words, finding["advice"])

    def test_a_kernels_stub_is_no_work_between_launches(self):
        stub = function(
            "k", function("cudaLaunchKernel", gpu_idle=500, sampled_time=500)
        )
        self.assert_healthy(
            region("app", 1000, function("main", stub, kernel("k", 500)))
        )

    def test_without_samples_the_flag_for_them_is_named(self):
        tree = region("app", 3000, kernel("gemm", 1000, laps=10), gpu_idle=2000)
        self.assertIn(
            "--stacks", self.assert_finds(tree, "gpu_idle", "app", 2000)["advice"]
        )

    def test_not_for_a_busy_gpu_a_tiny_run_or_doubtful_time(self):
        self.assert_healthy(
            self.training(150),
            self.training(6, busy=27),
            self.training(600, flags=["idle_in_doubt"]),
        )


class Loops(FindingsTest):
    def launches(self, latency, idle):
        short = kernel("axpy", 60, laps=20_000, gpu_latency=latency)
        return region(
            "app", 60 + idle, region("solve", 60 + idle, short, gpu_idle=idle)
        )

    def test_short_kernels_that_wait_for_their_launches(self):
        self.assert_finds(self.launches(0.005, 140), "short_kernels", "app/solve", 140)
        self.assert_healthy(self.launches(0.005, 3), self.launches(4, 3))

    def test_short_kernels_with_a_queue_before_them_are_not_the_cause(self):
        self.assertEqual(
            [f["code"] for f in self.findings(self.launches(4, 140))], ["gpu_idle"]
        )

    def syncs(self, laps, idle):
        launch = region("launch", idle, kernel("step", 500, laps=laps), gpu_idle=idle)
        waited_in = {"waited_in": "cuStreamSynchronize"}
        sync = region("check", 500, laps=laps, gpu_wait=500, attributes=waited_in)
        return region("app", 500 + idle, launch, sync)

    def test_a_sync_in_a_loop(self):
        found = {f["code"]: f for f in self.findings(self.syncs(5000, 100))}
        self.assertEqual(found["sync_in_loop"]["path"], ["app", "check"])
        self.assertIn("5,000 times", found["sync_in_loop"]["evidence"])
        self.assertNotIn(
            "sync_in_loop", [f["code"] for f in self.findings(self.syncs(5, 100))]
        )
        self.assert_healthy(self.syncs(5000, 10))

    def allocations(self, laps, time):
        step = region(
            "step", 1000, kernel("k", 700), laps=laps, gpu_allocation_time=time
        )
        return region("app", 1000, step)

    def test_allocations_in_a_loop(self):
        self.assert_finds(
            self.allocations(500, 300), "allocation_in_loop", "app/step", 300
        )
        self.assert_healthy(self.allocations(3, 300), self.allocations(500, 10))

    def copies(self, memory, laps):
        attributes = {"host_memory": memory}
        copy = node(
            "memcpy",
            "memcpy host to device",
            laps=laps,
            gpu_time=400,
            attributes=attributes,
        )
        return region("app", 1000, region("step", 1000, copy, kernel("k", 600)))

    def test_pageable_copies_in_a_loop(self):
        path = "app/step/memcpy host to device"
        self.assert_finds(self.copies("pageable", 200), "pageable_copies", path, 400)
        self.assert_healthy(self.copies("pinned", 200), self.copies("pageable", 2))


class Kernels(FindingsTest):
    def counted(self, memory, flops, others=100, **more):
        shares = {"dram_peak_share": memory, "flop_peak_share": flops}
        total = 500 + others
        work = kernel("gather", 500, **shares, **more), kernel("rest", others)
        return region("app", total, *work)

    def test_a_top_kernel_far_from_the_roofline(self):
        self.assert_finds(self.counted(10, 2), "far_from_roofline", "app/gather", 450)
        self.assert_healthy(
            self.counted(85, 2),
            self.counted(10, 70),
            self.counted(10, 2, others=20_000),
            self.counted(10, 2, flags=["uneven"]),
        )

    def sampled(self, reason, samples=9000, **more):
        hot = node("line", "a.cu:26", gpu_samples=samples, **{reason: samples})
        rest = node("line", "a.cu:27", gpu_samples=samples / 9, stall_none=samples / 9)
        return region("app", 500, kernel("gather", 500, hot, rest, **more))

    def test_a_top_kernel_stalled_on_one_line(self):
        tree = self.sampled("stall_memory")
        finding = self.assert_finds(tree, "stalled_line", "app/gather/a.cu:26", 450)
        self.assertIn(
            "90% of a top kernel's samples are waiting for memory", finding["evidence"]
        )
        self.assert_healthy(
            self.sampled("stall_pipeline"),
            self.sampled("stall_memory", samples=45),
            self.sampled("stall_memory", dram_peak_share=90),
        )


class Balance(FindingsTest):
    def job(self, *computing, wait="MPI_Barrier", total=None):
        total = total or max(computing)
        parts = [
            self.save(
                region(
                    "app", total, region("compute", time), region(wait, total - time)
                ),
                name=f"{rank}.json",
                rank=rank,
            )
            for rank, time in enumerate(computing)
        ]
        self.tmr("merge", *parts, "-o", "all.json")
        return {finding["code"]: finding for finding in self.findings_in("all.json")}

    def test_a_late_rank_and_the_work_that_makes_it_late(self):
        found = self.job(400, 400, 1000, 400)
        self.assertEqual(list(found), ["late_rank", "rank_imbalance"])
        self.assertIn("rank 2 is late", found["late_rank"]["evidence"])
        self.assertEqual(
            found["rank_imbalance"]["evidence"],
            '"compute" takes 1.00 s on rank 2, and 550 ms on average.',
        )
        self.assertEqual(self.job(950, 1000, 980, 990), {})

    def test_processes_that_are_no_ranks_may_live_for_different_times(self):
        for pid, life in (1, 1000), (2, 300):
            process = {"command": ["app"], "pid": pid, "host": "n1", "complete": True}
            self.save(region("app", life), name=f"{pid}.json", process=process)
        self.tmr("merge", "1.json", "2.json", "-o", "all.json")
        codes = [finding["code"] for finding in self.findings_in("all.json")]
        self.assertNotIn("rank_imbalance", codes)

    def test_ranks_that_all_wait(self):
        self.assertEqual(list(self.job(400, 410, total=1000)), ["communication"])
        self.assertEqual(self.job(900, 910, total=1000), {})
        self.assertEqual(self.job(400, 410, wait="MPI_Init", total=1000), {})

    def team(self, slowest, laps=40):
        wall = {"threads": 4, "thread_max": slowest}
        return region("app", slowest, region("loop", 2000, laps=laps, wall=wall))

    def test_threads(self):
        self.assert_finds(self.team(900), "thread_imbalance", "app/loop", 400)
        self.assert_healthy(self.team(540), self.team(900, laps=41))


class Time(FindingsTest):
    def steps(self, total, laps=1000, **wall):
        wall = {"min": 1, "p50": 1, "p90": 1, **wall}
        return region("app", total, region("step", total, laps=laps, wall=wall))

    def test_a_heavy_tail(self):
        self.assert_finds(
            self.steps(2000, p99=20, max=21), "heavy_tail", "app/step", 940
        )
        self.assert_healthy(
            self.steps(1100, p99=1.5, max=2),
            self.steps(3000, p99=1.5, max=2000),  # one lap that warms up
            self.steps(298, laps=100, p99=100, max=100),  # and two
            self.steps(300, laps=20, p99=100, max=100),
        )

    def test_levels_of_different_cost_have_no_tail(self):
        def level(cost):
            wall = dict.fromkeys(["min", "p50", "p90", "p99", "max"], cost)
            return region(f"level {cost}", 2 * cost, laps=2, wall=wall)

        levels = [level(1 + i / 100) for i in range(40)] + [
            level(100 + i) for i in range(8)
        ]
        self.assert_healthy(region("app", 1760, *levels))

    def test_the_regions_of_other_threads_explain_a_wait_for_them(self):
        self.assertEqual(self.findings(region("app", 400), region("work", 399)), [])

    def test_time_that_nothing_explains(self):
        finding = self.assert_finds(
            region("app", 5000), "unexplained_time", "app", 5000
        )
        self.assertIn("--stacks", finding["advice"])
        tree = region("main", 5000, region("read", 1000))
        self.assert_finds(tree, "unexplained_time", "main", 4000)
        self.assert_healthy(
            region("app", 50),
            region("app", 5000, {**region("fetch", 4900), "kind": "span"}),
            region("app", 1200, kernel("k", 400), gpu_wait=400),  # CUDA's start
            region("app", 5000, region("solve", 4900)),
            region("app", 5000, function("main", sampled_time=5000)),
            region("app", 5000, kernel("k", 4900), gpu_wait=4900),
        )


class Report(FindingsTest):
    def test_it_ends_with_the_five_largest(self):
        hosts = [
            region(f"host {c}", t, gpu_idle=t)
            for c, t in zip("abcd", (300, 700, 500, 200))
        ]
        shares = {"dram_peak_share": 10, "flop_peak_share": 10}
        work = kernel("one", 1000, **shares), kernel("two", 600, **shares)
        step = region("step", 1600, *work, laps=50, gpu_allocation_time=400)
        found = self.findings(region("app", 3300, *hosts, step))
        self.assertEqual([f["at_stake"] / MS for f in found], [900, 700, 540, 500, 400])
        text = " ".join(self.tmr("report", "--all", "run.json").stdout.split())
        self.assertIn(
            f"900 ms {found[0]['evidence']} {found[0]['advice']} 700 ms", text
        )
        self.assertTrue(text.endswith(found[-1]["advice"]))

    def test_a_label_stays_text(self):
        label = 'a"\x1b[2J%s'
        (finding,) = self.findings(region(label, 5000, region("read", 10)))
        self.assertEqual(finding["path"], [label])
        self.assertNotIn(
            "\x1b", finding["evidence"] + self.tmr("report", "run.json").stdout
        )


if __name__ == "__main__":
    unittest.main()
