"""The web page's flame graph, tables and plots."""

import os
import subprocess
import sys
import unittest

from browser import LEVEL_HEIGHT, METRICS, MS, PageTest, kernel, node, solver

# isort: split
# Where selenium is missing, the import above has skipped the test.
from selenium.webdriver import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait


def trial(blocks, threads, status="ok", **values):
    shape = {"blocks": blocks, "threads": threads, "status": status}
    return node(f"{blocks}x{threads}", kind="trial", attributes=shape, **values)


class ReportTest(PageTest):
    def show_samples(self, *places, began="2999-01-01T00:00:00Z"):
        counted = {"unit": "", "kind": "exclusive"}
        total = {"gpu_samples": {"sum": 100}, "stall_memory": {"sum": 60}}
        self.show(
            node("slow", *places, kind="kernel", gpu_time=MS, **total),
            metrics=METRICS | {"gpu_samples": counted, "stall_memory": counted},
            process={"command": ["./app"], "began": began},
        )

    def sampled_line(self, path, line, samples):
        counts = {"gpu_samples": {"sum": samples}, "stall_memory": {"sum": samples}}
        where = {"file": str(path), "line": line}
        return node(f"k.cu:{line}", kind="line", attributes=where, **counts)

    def test_a_kernels_source_shows_around_its_hot_lines_however_it_was_saved(self):
        lines = [f"</script><b>é {number}" for number in range(1, 41)]
        path = self.folder / "k.cu"
        for start, end in ("", "\n"), ("\ufeff", "\r\n"):
            path.write_bytes((start + end.join(lines)).encode())
            self.show_samples(
                self.sampled_line(path, 2, 75), self.sampled_line(path, 40, 25)
            )
            self.assertEqual(self.texts("#sources .text"), lines[:7] + lines[34:])
            self.assertEqual(self.texts("#sources small"), [""])
        self.assertEqual(
            self.texts("#sources .sampled td")[:3],
            ["75.0%", "waiting for memory 100%", "2"],
        )
        self.assertEqual(self.texts("#source-stalls"), ["waiting for memory 60%"])
        self.assertNotIn("é 20", self.browser.page_source)

    def test_source_that_is_missing_or_newer_than_the_run_is_called_that(self):
        newer, pipe = self.folder / "newer.cu", self.folder / "pipe.cu"
        newer.write_text("one\n")
        os.mkfifo(pipe)
        offset = {"attributes": {"offset": 16}, "gpu_samples": {"sum": 1}}
        self.show_samples(
            self.sampled_line(self.folder / "gone.cu", 7, 50),
            self.sampled_line(newer, 1, 30),
            self.sampled_line(pipe, 1, 19),
            node("+0x0010", kind="instruction", **offset),
            began="2001-01-01T00:00:00Z",
        )
        remarks = ["No such file", "since the run began", "no file of", "-lineinfo"]
        for shown, remark in zip(self.texts("#sources small"), remarks, strict=True):
            self.assertIn(remark, shown)
        self.assertEqual(self.texts("#sources .place"), ["7", "1", "1", "+0x0010"])

    def test_zoom_with_children_that_exceed_their_parent(self):
        self.show(solver())
        pixels = "return document.querySelector('canvas').toDataURL()"
        before = self.browser.execute_script(pixels)
        self.assertEqual(self.click_frame(3, 0.5), ["all", "main", "untimed", "worker"])
        self.assertNotEqual(self.browser.execute_script(pixels), before)
        self.assertEqual(self.click_frame(0, 0.5), ["all", "main", "untimed"])
        self.find("#crumbs button").click()
        self.assertEqual(self.click_frame(2, 0.9), ["all", "main", "solve"])

    def test_a_nodes_slowest_and_fastest_ranks_are_named(self):
        times = [[0, 3 * MS, 9 * MS], [4, 1 * MS, 2 * MS, 5 * MS]]
        self.show(node("main", wall_clock=20 * MS) | {"rank_times": times})
        details = self.find("#details").text
        self.assertIn("rank 1: 9.00 ms · rank 6: 5.00 ms · rank 0: 3.00 ms", details)
        self.assertIn("rank 4: 1.00 ms · rank 5: 2.00 ms", details)

    def test_a_comparison_is_red_where_it_has_grown_and_blue_where_it_has_shrunk(self):
        files = self.folder / "old.json", self.folder / "new.json"
        for file, (a, b) in zip(files, [(20, 80), (60, 40)]):
            parts = node("a", wall_clock=a * MS), node("<b>", wall_clock=b * MS)
            self.show(node("main", *parts, wall_clock=100 * MS), metadata={"a": str(a)})
            (self.folder / "profile.json").rename(file)
        page = self.folder / "diff.html"
        diff = [os.environ["TMR_COMMAND"], "diff", *files, "-o", page]
        subprocess.run(diff, check=True, capture_output=True)
        self.browser.get(page.as_uri())
        pixels = """const canvas = document.querySelector("canvas");
            const row = canvas.getContext("2d").getImageData(0, arguments[0], canvas.width, 1);
            return [0.5, 0.9].map(x => [...row.data.slice(4 * Math.round(x * row.width))])"""
        grown, shrunk = self.browser.execute_script(pixels, 2.5 * LEVEL_HEIGHT)
        self.assertGreater(grown[0], grown[2])
        self.assertGreater(shrunk[2], shrunk[0])
        self.assertEqual(self.column("#tree", "new - old"), ["0 %", "200 %", "-50 %"])
        self.assertEqual(
            self.texts("#metric option"),
            ["wall_clock", "gpu_time", "old wall_clock", "old gpu_time"],
        )
        self.assertIn("20 → 60", self.texts("#run")[0])

    def test_metric_switch_offers_only_sums(self):
        self.show(solver())
        offered = self.texts("#metric option")
        self.assertEqual(offered, ["wall_clock", "gpu_time", "constructor"])
        self.click_frame(3, 0.5)
        Select(self.find("#metric")).select_by_value("gpu_time")
        self.assertEqual(self.texts("#crumbs button"), ["all", "main"])
        self.assertEqual(self.click_frame(2, 0.9), ["all", "main", "solve", "dot"])

    def test_blanks_and_marks(self):
        self.show(solver())
        times = dict(zip(self.names(), self.column("#tree", "wall_clock")))
        self.assertEqual(times["main"], "100 ms")
        self.assertEqual(times["untimed"], "")
        self.assertEqual(times["worker"], "Σ >160 ms")

    def test_thread_time_is_not_elapsed_time(self):
        threaded = {"sum": 8 * MS, "threads": 4, "thread_max": 3 * MS}
        self.show(node("pool", wall_clock=threaded))
        self.assertEqual(self.texts("#figures dd")[0], "3.00 mspool, slowest thread")

    def test_sort_keeps_blanks_last(self):
        self.show(solver())
        for expected in (
            "solve setup untimed",
            "setup solve untimed",
            "setup untimed solve",
        ):
            self.sort("#tree", "wall_clock")
            siblings = self.texts('#tree [aria-level="2"] .name')
            self.assertEqual(siblings, expected.split())

    def test_search_keeps_the_paths(self):
        self.show(solver())
        everything = self.names()
        self.find("body").send_keys("/DOT")
        self.assertEqual(self.names(), ["main", "solve", "dot"])
        self.assertEqual(self.texts("#kernels .name"), ["dot"])
        self.assertEqual(self.find("#match-count").text, "1 match")
        self.find("#search").send_keys(Keys.ESCAPE)
        self.assertEqual(self.names(), everything)

    def test_keyboard(self):
        self.show(solver())
        self.find("#tree").send_keys(Keys.DOWN, Keys.LEFT, Keys.DOWN, Keys.ENTER)
        self.assertEqual(self.names()[:3], ["main", "setup", "untimed"])
        self.assertEqual(self.texts("#crumbs button")[-1], "untimed")
        self.find("#flame").send_keys(Keys.ESCAPE, Keys.RIGHT)
        self.assertEqual(self.texts("#crumbs button")[-1], "main")
        self.assertEqual(self.texts("#details h3"), ["solve"])

    def test_labels_stay_text(self):
        labels = ["<img src=x onerror=alert(1)>", "</script><img>", "<!--<script>"]
        labels += ["a\u2028b", "__proto__", "&amp;\\<", "@SCRIPT@"]
        warning = {"severity": "warning", "code": "x", "count": 1, "message": labels[1]}
        self.show(
            *(kernel(label, wall_clock=MS, flags=[label]) for label in labels),
            metadata=dict(zip(labels, labels)),
            diagnostics=[warning],
        )
        self.assertEqual(self.names(), labels)
        self.assertEqual(self.texts("#kernels .name"), labels)
        self.assertEqual(self.texts("#tree .badge"), labels)
        self.assertEqual(self.click_frame(1, 0.05), ["all", labels[0]])
        self.assertEqual(self.texts("img"), [])

    def test_a_long_kernel_name_is_short_until_what_it_lost_is_searched_for(self):
        name = "void at::native::(anonymous namespace)::fill<c10::Half>(c10::Half*)"
        self.emulate_width(380)
        self.show(node("main", kernel(name, gpu_time=MS), wall_clock=MS))
        self.assertEqual(
            self.texts("#kernels .name"), ["at::native::fill<c10::Half>(c10::Half*)"]
        )
        self.assertEqual(self.find("#kernels .name").get_attribute("title"), name)
        self.find("body").send_keys("/anonymous")
        self.assertEqual(self.texts("#kernels .name"), [name])

    def test_kernels_are_gathered_by_name(self):
        self.show(solver())
        for title, expected in {
            "launches": ["4", "8"],
            "gpu_time": ["8.00 ms", "2.00 ms"],
            "mean": ["2.00 ms", "250 µs"],
            "grid": ["8x1x1, 16x1x1", "8x1x1"],
            "constructor": [">1.00 KiB", ""],
            "hit_rate": ["40 % – 50 %", ""],
        }.items():
            self.assertEqual(self.column("#kernels", title), expected)
        self.sort("#kernels", "launches")
        self.assertEqual(self.texts("#kernels .name"), ["dot", "axpy"])

    def test_roofline(self):
        tree = [
            node("at peak", arithmetic_intensity=100, flop_rate=5e13),
            node("stream", arithmetic_intensity=0.5, flop_rate=1e12),
            node("copy", arithmetic_intensity=0, flop_rate=0),
        ]
        peaks = {"gpu_peak_dram_bandwidth": "3e12", "gpu_peak_fp32_rate": "5e13"}
        self.show(*tree, metadata=peaks)
        roofs = self.texts(".roof-label")
        self.assertEqual(roofs, ["DRAM 3.00 TB/s", "fp32 50.0 Tflop/s"])
        height = self.find('circle[aria-label="at peak"]').get_dom_attribute("cy")
        self.assertEqual(
            self.find(".roof-label + .roof").get_dom_attribute("y1"), height
        )
        self.assertIn("1 node with no flops", self.find("#roofline-notes").text)
        self.find('circle[aria-label="stream"]').click()
        self.assertEqual(self.texts("#details h3"), ["stream"])
        for known in ([], *([peak] for peak in peaks)):
            self.show(*tree, metadata={peak: peaks[peak] for peak in known})
            self.assertEqual(len(self.texts(".roof")), len(known))
            self.assertEqual(self.texts(".point-label"), ["at peak", "stream"])

    def test_heat_map(self):
        trials = [
            trial(16, 128, trial_time=2000),
            trial(16, 64, "pruned"),
            trial(8, 64, trial_time=9000),
            trial(8, 256, "wrong result", trial_time=10),
        ]
        best = {"best_blocks": 16, "best_threads": 128}
        self.show(node("saxpy", *trials, kind="sweep", attributes=best))
        cells = ["9.00 µs", "", "wrong result", "pruned", "2.00 µs", ""]
        self.assertEqual(self.texts(".heat-map td"), cells)
        self.assertEqual(self.texts(".heat-map .best"), ["2.00 µs"])
        slow, fast = self.find(".timed"), self.find(".best")
        colours = {
            cell.value_of_css_property("background-color") for cell in (slow, fast)
        }
        self.assertEqual(len(colours), 2)

    def test_warnings_and_flags(self):
        lost = {"severity": "critical", "code": "lost", "count": 3, "message": "gone"}
        self.show(solver(), diagnostics=[lost])
        shown = self.find("#diagnostics").text.splitlines()
        self.assertEqual(shown, ["lost", "gone", "critical, 3 times"])
        self.assertEqual(self.texts("#notice-links a"), ["1 critical", "2 flagged"])
        self.find("#flags button").click()
        self.assertEqual(self.names(), ["main", "untimed", "worker"])

    def test_empty_profile(self):
        self.show(metrics={})
        self.assertTrue(self.find("#tree .empty").is_displayed())
        self.assertEqual(self.texts("#sections a"), ["Flame graph", "Call tree", "Run"])

    def test_narrow_window(self):
        self.emulate_width(380)
        self.show(solver())
        page = self.find("html")
        self.assertEqual(
            page.get_property("scrollWidth"), page.get_property("clientWidth")
        )

    def test_percentiles_and_the_time_of_the_run(self):
        wall = {"count": 100, "sum": 200 * MS, "p50": MS, "p90": 2 * MS, "p99": 9 * MS}
        span = {"began": "2025-03-01T12:00:00.25Z", "ended": "2025-03-01T12:00:12.75Z"}
        self.show(node("step", laps=100, wall_clock=wall), process=span)
        self.assertIn(
            "p50 1.00 ms · p90 2.00 ms · p99 9.00 ms",
            self.texts("#details")[0].replace("\u00a0", " "),
        )
        self.assertEqual(
            self.texts("#figures dd")[-1], "12.5 s2025-03-01 12:00:00 to 12:00:12 UTC"
        )

    def test_deep_tree(self):
        tree = node("level 900", wall_clock=MS)
        for depth in range(899, 0, -1):
            tree = node(f"level {depth}", tree, wall_clock=MS)
        self.show(tree)
        self.find("#search").send_keys("level 900", Keys.ENTER)
        self.assertEqual(self.names()[-1], "level 900")
        self.browser.execute_script("arguments[0].scrollTop = 1e6", self.find("#flame"))
        self.assertEqual(self.click_frame(15, 0.5)[-1], "level 900")

    def test_100000_nodes(self):
        def spelt(label):
            """Numbered siblings would be gathered."""
            return label.translate(str.maketrans("0123456789", "abcdefghij"))

        def group(outer):
            leaves = (
                node(spelt(f"leaf {outer}.{i}"), wall_clock=MS) for i in range(999)
            )
            return node(spelt(f"group {outer}"), *leaves, wall_clock=1000 * MS)

        self.show(*map(group, range(100)))
        self.assertEqual(self.click_frame(1, 0.505), ["all", spelt("group 50")])
        self.find("#expand-all").click()
        self.assertEqual(self.find("#tree").get_attribute("aria-rowcount"), "100001")
        self.assertLess(len(self.names()), 100)
        self.browser.execute_script("arguments[0].scrollTop = 1e7", self.find("#tree"))
        WebDriverWait(self.browser, 60).until(
            lambda _: spelt("leaf 99.998") in self.names()
        )
        self.find("#search").send_keys(spelt("leaf 73.512"))
        self.assertEqual(self.names(), [spelt("group 73"), spelt("leaf 73.512")])


if __name__ == "__main__":
    sys.setrecursionlimit(10_000)  # json.dumps recurses, twice for each level of a tree
    unittest.main()
