"""tmr run --stacks. MORE_PYTHONS may name further interpreters to try, with spaces between them."""

import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from support import COMMAND, MS, PROGRAMS, CommandTest, at, environment, names

SOURCES = Path(__file__).parent.parent / "stacks"
BUILT = PROGRAMS.parent / "stacks"
LIBTMR = Path(COMMAND).with_name("libtmr.so")
PYTHONS = [sys.executable, *os.environ.get("MORE_PYTHONS", "").split()]


def walk(node):
    yield node
    for child in node.get("children", []):
        yield from walk(child)


def named(tree, name):
    return [node for top in tree["tree"] for node in walk(top) if node["name"] == name]


def total(nodes, metric="sampled_time"):
    return sum(node["metrics"].get(metric, {}).get("sum", 0) for node in nodes)


def line_of(file, remark):
    lines = (SOURCES / file).read_text().splitlines()
    return (
        f"{file}:{next(i for i, line in enumerate(lines, 1) if line.endswith(remark))}"
    )


class StacksTest(CommandTest):
    def profile(self, *command, **settings):
        self.result = self.tmr(
            "run", "--stacks", "-o", "p.json", "--", *command, **settings
        )
        return self.read("p.json")

    def assert_three_to_one(self, tree, prefix=""):
        ratio = total(named(tree, prefix + "heavy")) / total(
            named(tree, prefix + "light")
        )
        self.assertAlmostEqual(ratio, 3, delta=0.15 * 3)


class Compiled(StacksTest):
    def test_c(self):
        tree = self.profile(BUILT / "shares_c")
        self.assertEqual(names(at(tree, "shares_c/main/work"))[:2], ["heavy", "light"])
        self.assert_three_to_one(tree)
        self.assertNotIn("warning", self.result.stderr)
        self.assertRegex(self.result.stderr, r"- heavy +[\d.]+ m?s")

    def test_c_with_threads(self):
        tree = self.profile(BUILT / "shares_c", "threads")
        for path in ["shares_c/main/work", "shares_c/work"]:
            self.assertAlmostEqual(total([at(tree, path)]), 3000 * MS, delta=300 * MS)
        self.assert_three_to_one(tree)

    def test_fortran(self):
        if not (BUILT / "shares_fortran").exists():
            self.skipTest("no Fortran compiler")
        for threads in "12":
            tree = self.profile(BUILT / "shares_fortran", OMP_NUM_THREADS=threads)
            self.assertEqual(len(named(tree, "sums::heavy")), int(threads))
            self.assert_three_to_one(tree, "sums::")

    def test_flame_graphs_are_of_samples_and_comparisons_pass_them_over(self):
        self.profile(BUILT / "manners", "default_actions")
        self.assertIn(
            ";task;heavy", self.tmr("export", "-f", "folded", "p.json").stdout
        )
        self.tmr("run", "-o", "plain.json", BUILT / "manners", "default_actions")
        self.assertNotIn("heavy", self.tmr("diff", "plain.json", "p.json").stdout)

    def test_without_the_flag_there_are_no_samples(self):
        self.tmr("run", "-o", "p.json", "--", sys.executable, "-c", "sum(range(10**7))")
        self.assertNotIn("sampled_time", self.read("p.json")["metrics"])


class Manners(StacksTest):
    def test_short_threads_and_those_that_block_all_signals_are_sampled(self):
        for manner in ["thread_for_each_task", "blocked_signals"]:
            with self.subTest(manner):
                self.assert_three_to_one(self.profile(BUILT / "manners", manner))

    def test_samples_go_on_after_signals_are_reset_and_after_unshare(self):
        for manner in ["default_actions", "namespaces"]:
            with self.subTest(manner):
                tree = self.profile(BUILT / "manners", manner)
                self.assertGreater(total(named(tree, "heavy")), 200 * MS)

    def test_a_library_keeps_its_names_after_a_chdir(self):
        shutil.copy(BUILT / "libapple.so", self.folder)
        tree = self.profile(BUILT / "manners", "relative_library")
        self.assertGreater(total(named(tree, "apple")), 200 * MS)

    def test_a_shells_children_say_nothing(self):
        self.profile(
            "sh",
            "-c",
            "for i in $(seq 100); do (exec true) & wait; done",
            TMR_REPORT="none",
        )
        self.assertNotIn("error", self.result.stderr)


class Python(StacksTest):
    def run_script(self, python, function, **settings):
        return self.profile(python, SOURCES / "script.py", function, **settings)

    def test_shares(self):
        for python in PYTHONS:
            for function in ["shares", "threaded_shares"]:
                with self.subTest(python=python, function=function):
                    self.assert_three_to_one(self.run_script(python, function))

    def test_waits_and_native_functions_are_below_their_lines(self):
        for python in PYTHONS:
            with self.subTest(python=python):
                tree = self.run_script(
                    python, "kinds_of_time", PLUGIN=str(BUILT / "libapple.so")
                )
                sleep = named(tree, line_of("script.py", "the sleep"))
                self.assertAlmostEqual(
                    total(sleep, "blocked_time"), 500 * MS, delta=100 * MS
                )
                (caller,) = named(tree, "größe_λ")
                self.assertEqual(
                    caller["attributes"]["file"], str(SOURCES / "script.py")
                )
                (line,) = named(tree, line_of("script.py", "the native call"))
                self.assertEqual((line["kind"], names(line)[0]), ("line", "apple"))
                self.assertAlmostEqual(total([line]), 300 * MS, delta=50 * MS)

    def test_frames_outside_a_region_are_not_repeated_in_it(self):
        for python in PYTHONS:
            with self.subTest(python=python):
                tree = self.run_script(python, "in_region", LIBTMR=str(LIBTMR))
                self.assertEqual(names(named(tree, "region")[0])[0], "heavy")

    def test_generators_coroutines_and_code_that_comes_and_goes(self):
        for python in PYTHONS:
            with self.subTest(python=python):
                tree = self.run_script(python, "stress", TMR_CPU_SAMPLE_INTERVAL="1ms")
                for name in ["count_down", "raise_down", "make_code"]:
                    self.assertGreater(total(named(tree, name)), 0, name)

    def test_code_that_takes_the_place_of_other_code_has_its_own_name(self):
        for python in PYTHONS:
            with self.subTest(python=python):
                tree = self.run_script(python, "cells")
                for i in range(8):
                    self.assertGreater(total(named(tree, f"<module> cell_{i}.py")), 0)

    def test_an_unknown_interpreter_gets_native_frames_and_one_message(self):
        tree = self.profile(BUILT / "future_python")
        self.assertEqual(self.result.stderr.count("Python 3.99.0"), 1)
        self.assertGreater(total([at(tree, "future_python/main/work/heavy")]), 0)


@unittest.skipUnless((BUILT / "libtorch_cpu.so").exists(), "built without CUDA")
class Backward(StacksTest):
    def train(self, version):
        torch = self.folder / "torch"
        for folder in ["lib", "autograd"]:
            (torch / folder).mkdir(parents=True)
        shutil.copy(BUILT / "libtorch_cpu.so", torch / "lib")
        (torch / "version.py").write_text(f"__all__ = []\n__version__ = '{version}'\n")
        (torch / "autograd/graph.py").write_text(
            "def _engine_run_backward(torch): torch.run_backward()\n"
        )
        settings = environment(
            LIBTMR=str(LIBTMR),
            TMR_COMPONENTS="wall_clock,cupti_activity,gpu_call_paths,cpu_sampling",
            TMR_OUTPUT="p.json",
            TMR_REPORT="none",
        )
        command = [sys.executable, SOURCES / "train.py"]
        subprocess.run(command, cwd=self.folder, env=settings, check=True, timeout=60)
        return self.read("p.json")

    def test_backward_kernels_go_below_the_forward_code(self):
        tree = self.train("2.11.0+cu130")
        for function, laps in [("attention", 3), ("linear", 6)]:
            path = f"model/{function}/" + line_of("train.py", f"{function}'s")
            self.assertEqual(at(tree, f"run/train/{path}/forward kernel")["laps"], laps)
            backward = at(
                tree, f"run/train/_engine_run_backward/{path}/backward kernel"
            )
            self.assertEqual(backward["laps"], laps)
        self.assertEqual(
            at(tree, "run/train/_engine_run_backward/last kernel")["laps"], 3
        )

    def test_samples_of_the_engine_go_below_the_call(self):
        path = "run/train/_engine_run_backward/accumulate_gradients"
        self.assertGreater(total([at(self.train("2.11.0"), path)]), 150 * MS)  # of 300

    def test_so_does_the_idle_time_that_it_causes(self):
        call = at(self.train("2.11.0"), "run/train/_engine_run_backward")
        self.assertGreater(total([call], "gpu_idle"), 250 * MS)  # of 300

    def test_a_region_of_the_engine_keeps_its_kernels(self):
        (hook,) = named(self.train("2.11.0"), "hook")
        laps = [node["laps"] for node in walk(hook) if node["name"] == "hook's kernel"]
        self.assertEqual(laps, [3])

    def test_in_another_version_they_go_below_the_call(self):
        tree = self.train("2.110.0")
        self.assertEqual(
            at(tree, "run/train/_engine_run_backward/backward kernel")["laps"], 9
        )
        self.assertFalse(tree.get("diagnostics"))


if __name__ == "__main__":
    unittest.main()
