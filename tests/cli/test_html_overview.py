"""What the web page puts before its reader: findings, hot spots, shares, laps and ranks."""

import unittest
from string import ascii_lowercase

from browser import METRICS, MS, PageTest, kernel, node, solver

WITH_SAMPLES = METRICS | {"sampled_time": {"unit": "ns", "kind": "exclusive"}}
WORDS = [a + b for a in ascii_lowercase[:4] for b in ascii_lowercase]


def timed(total, own, **rest):
    return {"sum": total * MS, "self": own * MS} | rest


def function(name, *children, file="a.c", total, own):
    where = {"file": f"/src/{file}", "line": 7}
    sampled = {"sampled_time": timed(total, own)}
    return node(name, *children, kind="function", laps=0, attributes=where, **sampled)


def ranked(name, times, *children):
    region = node(name, *children, wall_clock=sum(times) * MS)
    return region | {"rank_times": [[0, *(time * MS for time in times)]]}


class OverviewTest(PageTest):
    def setUp(self):
        self.emulate_width(1400, 900)

    def metric(self):
        return self.find("#metric").get_property("value")

    def shares(self):
        return dict(zip(self.names(), self.column("#tree", "share"), strict=True))

    def is_in_sight(self, selector):
        """Whether its middle is in the window, with nothing over it."""
        script = """const shown = document.querySelector(arguments[0]);
            const {x, y, width, height} = shown.getBoundingClientRect();
            return shown.contains(document.elementFromPoint(x + width / 2, y + height / 2))"""
        return self.browser.execute_script(script, selector)

    def assert_led_to(self, name):
        chosen = '#tree [aria-selected="true"] .name'
        self.assertEqual(self.texts(chosen), [name])
        self.assertTrue(self.is_in_sight(chosen))

    def test_a_finding_comes_first_and_leads_to_its_place(self):
        label = "<img src=x>"
        laps = {"count": 100, "sum": 5000 * MS, "min": 8 * MS, "max": 500 * MS}
        laps |= {"p50": 8 * MS, "p90": 8 * MS, "p99": 500 * MS}
        laps |= {"histogram": [[2**22 * 30 / 16, 91], [2**28 * 29 / 16, 9]]}
        loop = node(
            "loop", node(label, laps=100, wall_clock=laps), wall_clock=5000 * MS
        )
        others = [node(word, wall_clock=MS) for word in WORDS]
        self.show(node("main", *others, loop, wall_clock=5200 * MS))
        self.assertEqual(self.texts("#sections a")[0], "Findings")
        self.assertTrue(self.is_in_sight("#findings li"))
        (evidence,) = self.texts("#findings .evidence")
        self.assertIn(label, evidence)
        self.assertEqual(self.texts("#findings code"), ["tmr run --trace FILE"])
        self.assertEqual(self.texts("img"), [])
        self.find("#collapse-all").click()
        self.find("#search").send_keys("dz")
        self.browser.execute_script("scrollTo(0, 0)")
        self.find("#findings .evidence").click()
        self.assert_led_to(label)

    def test_a_healthy_run_of_one_process_has_no_findings_and_no_ranks(self):
        self.show(node("main", node("work", wall_clock=990 * MS), wall_clock=1000 * MS))
        self.assertEqual(
            self.texts("#sections a"), ["Flame graph", "Hot spots", "Call tree", "Run"]
        )

    def test_numbered_siblings_are_one_row(self):
        steps = [node(f"step {number}", wall_clock=MS) for number in range(200)]
        self.show(node("main", *steps, wall_clock=200 * MS))
        self.assertEqual(self.names(), ["main", "step *"])
        self.assertEqual(self.column("#tree", "laps"), ["1", "200"])
        self.assertEqual(self.texts("#tree .row small"), ["×200"])

    def test_shortened_kernel_names_stay_distinct_and_grow_with_the_window(self):
        stem = "void cutlass::Kernel2<cutlass_75_tensorop_bf16_s1688gemm_bf16_128x128"
        names = [
            f"{stem}_{form}_align1_stages_2_split_k>(Params)" for form in ("tn", "nt")
        ]
        kernels = [kernel(name, gpu_time=MS) for name in names]
        is_cut = """return [...document.querySelectorAll("#tree .name")]
            .some(name => name.scrollWidth > name.clientWidth)"""
        lengths = []
        for width in 1200, 1700:
            self.emulate_width(width, 900)
            self.show(*kernels)
            first, second = self.names()
            self.assertNotEqual(first, second)
            self.assertFalse(self.browser.execute_script(is_cut))
            lengths.append(len(first))
        self.assertLess(lengths[0], lengths[1])

    def test_it_opens_on_a_metric_that_is_more_than_one_bar(self):
        kernels = kernel("a", gpu_time=MS), kernel("b", gpu_time=MS)
        self.show(node("main", *kernels, wall_clock=100 * MS, gpu_time=2 * MS))
        self.assertEqual(self.metric(), "gpu_time")
        step = node("step", *kernels, wall_clock=60 * MS, gpu_time=2 * MS)
        self.show(node("main", step, wall_clock=100 * MS, gpu_time=2 * MS))
        self.assertEqual(self.metric(), "wall_clock")

    def test_siblings_on_other_threads_do_not_exceed_their_parent(self):
        workers = [node(name, wall_clock=timed(100, 100)) for name in ("a", "b")]
        inner = node("inner", wall_clock=timed(50, 50))
        request = node("request", kind="span", wall_clock=timed(900, 900))
        self.show(node("main", *workers, inner, request, wall_clock=timed(200, 150)))
        expected = {"main": "100.0%", "a": "25.0%", "b": "25.0%", "inner": "12.5%"}
        self.assertEqual(self.shares(), expected | {"request": ""})

    def test_the_flame_graph_keeps_room_for_self_time_beside_other_threads(self):
        worker = node("worker", wall_clock=timed(100, 100))
        self.show(node("main", worker, wall_clock=timed(100, 100)))
        self.assertEqual(self.click_frame(2, 0.6), ["all"])
        self.assertEqual(self.click_frame(2, 0.4), ["all", "main", "worker"])

    def test_gpu_work_and_functions_have_shares_of_their_own_times(self):
        calls = function("f", total=1, own=1), function("g", total=9, own=9)
        first = node("first", kernel("a", gpu_time=3 * MS), wall_clock=40 * MS)
        second = node("second", kernel("b", gpu_time=MS), *calls, wall_clock=60 * MS)
        self.show(first, second, metrics=WITH_SAMPLES)
        self.assertEqual(self.metric(), "wall_clock")
        shares = self.shares()
        self.assertEqual(
            [shares[name] for name in ("first", "a", "b", "f", "g")],
            ["40.0%", "75.0%", "25.0%", "10.0%", "90.0%"],
        )

    def test_hot_spots_add_up_over_paths_and_lead_to_the_heaviest(self):
        def caller(name, own, copying):
            copy = function("copy", total=copying, own=copying)
            return function(name, copy, total=own + copying, own=own)

        namesake = function("copy", file="b.c", total=5, own=5)
        callers = caller("read", 35, 20), caller("write", 10, 30)
        self.show(*callers, namesake, metrics=WITH_SAMPLES)
        self.assertEqual(
            self.texts("#hot-spots .name"), ["copy", "read", "write", "copy"]
        )
        self.assertEqual(self.texts("#hot-spots .where")[::3], ["a.c:7", "b.c:7"])
        for title, expected in {
            "self sampled_time": "50.0 ms",
            "share": "50.0%",
            "paths": "2",
            "mostly in": "write",
        }.items():
            self.assertEqual(self.column("#hot-spots", title)[0], expected)
        self.find("#hot-spots .name").click()
        self.assert_led_to("copy")
        self.assertEqual(self.texts("#details .callers button"), ["in write"])

    def test_hot_spots_follow_the_metric_and_the_search(self):
        self.show(solver())
        self.find('#metric [value="gpu_time"]').click()
        self.assertEqual(self.column("#hot-spots", "share"), ["80.0%", "20.0%"])
        self.find("#search").send_keys("dot")
        self.assertEqual(self.texts("#hot-spots .name"), ["dot"])

    def test_the_histogram_shows_a_rare_slow_lap_and_the_percentiles(self):
        laps = {"count": 1000, "sum": 3e6, "min": 0, "max": 1_050_000}
        laps |= {"p50": 1056, "p90": 1056, "p99": 33_792}
        laps |= {"histogram": [[0, 1], [1024, 948], [32_768, 50], [1_048_576, 1]]}
        self.show(node("step", node("once", wall_clock=1), laps=1000, wall_clock=laps))
        counts = [text.split(" of ")[0] for text in self.texts(".histogram title")]
        self.assertEqual(counts, ["949 laps", "50 laps", "1 lap"])
        marks = self.texts(".histogram .percentile")
        self.assertEqual(marks, ["p50 1.06 µs", "p90 1.06 µs", "p99 33.8 µs"])
        _, middle, slow = self.browser.find_elements("css selector", ".histogram rect")
        self.assertGreaterEqual(slow.rect["height"], 2)
        p99 = self.find(".histogram line:last-of-type").rect["x"]
        self.assertAlmostEqual(p99, middle.rect["x"], delta=middle.rect["width"] + 1)
        self.find('#tree [aria-level="2"] .name').click()
        self.assertEqual(self.texts(".histogram"), [])

    def test_the_map_of_ranks_marks_the_slow_one(self):
        self.show(ranked("main", [90, 90, 90], ranked("<i>work", [20, 80, 20])))
        self.assertEqual(
            self.texts("#ranks thead th")[3:], ["rank 0", "rank 1", "rank 2"]
        )
        row = "#ranks tbody tr:last-child"
        self.assertEqual(
            self.texts(f"{row} > *"),
            ["<i>work in main", "40.0 ms", "100.0%", "20.0 ms", "80.0 ms", "20.0 ms"],
        )
        self.assertEqual(self.texts(f"{row} .above"), ["80.0 ms"])
        self.find(f"{row} button").click()
        self.assert_led_to("<i>work")

    def test_one_slow_rank_among_thousands_shows_in_the_map(self):
        self.show(ranked("main", [30 if rank == 4321 else 10 for rank in range(6400)]))
        self.assertEqual(len(self.texts("#ranks td:not(.figure)")), 64)
        self.assertEqual(len(self.texts("#ranks .above")), 1)
        self.assertIn(
            "rank 4321: 30.0 ms", self.find("#ranks .above").get_attribute("title")
        )

    def test_imbalance_needs_no_scrolling_however_long_the_names(self):
        spread = {"processes": 4, "process_max": 9 * MS, "imbalance": 0.8}
        spread |= {"threads": 8, "thread_max": 9 * MS, "slowest_process": 2}
        wall = timed(20, 20, **spread)
        self.show(node("long " * 60, wall_clock=wall, constructor=1, hit_rate=1))
        self.assertEqual(self.column("#tree", "imbalance"), ["80.0%"])
        tree = self.find("#tree")
        self.assertEqual(
            tree.get_property("scrollWidth"), tree.get_property("clientWidth")
        )
        self.assertGreater(self.find("#tree .head .row > *").size["width"], 500)
        self.find("#all-columns").click()
        self.assertEqual(self.column("#tree", "slowest process"), ["2"])

    def test_a_large_tree_fills_the_window_with_the_heaviest_first(self):
        parts = [node(word, wall_clock=(1 + i) * MS) for i, word in enumerate(WORDS)]
        for height in 900, 1500:
            self.emulate_width(1400, height)
            self.show(node("main", *parts))
            self.assertGreater(self.find("#tree").size["height"], height - 200)
            self.assertGreater(len(self.names()), (height - 200) / 28)
        self.assertEqual(self.names()[:3], ["main", "dz", "dy"])

    def test_adopted_is_no_warning(self):
        self.show(kernel("axpy", gpu_time=MS, flags=["adopted"]))
        self.assertEqual(self.texts(".badge:not(.harmless)"), [])
        self.assertFalse(self.find("#notices").is_displayed())
        self.assertIn("with no open region", self.find("#details").text)

    def test_a_capture_does_not_look_like_a_region_that_ran(self):
        graph = node("warm", kernel("a", gpu_time=MS), kind="graph", laps=0)
        self.show(node("steady", graph, wall_clock=MS))
        self.assertEqual(self.names(), ["steady", "graph captured in warm", "a"])
        self.assertEqual(self.column("#tree", "laps"), ["1", "", "1"])


if __name__ == "__main__":
    unittest.main()
