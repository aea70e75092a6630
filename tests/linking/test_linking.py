"""tmr beside the other libraries of a process: the program's own hwloc and jansson, and other copies of tmr."""

import json
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from support import COMMAND, PROGRAMS, CommandTest, at

C_FLAGS = os.environ["TMR_C_FLAGS"]
EXTENSION = PROGRAMS / "libextension.so"
SHARED_PLUGIN = PROGRAMS.parent / "liblabel_plugin.so"
STATIC_PLUGIN = PROGRAMS.parent / "libstatic_plugin.so"
OWN = "own jansson own, own hwloc 7\n"
MACHINE = "pack:2 numa:1 core:3 pu:2"


class Linking(CommandTest):
    def steps(self, library, *steps, under_run=False, wrapper=(), **settings):
        if under_run and "-fsanitize=thread" in C_FLAGS:
            self.skipTest("TSan calls the preloaded sigaction before it can run that")
        wrapper = [COMMAND, "run", "--"] if under_run else wrapper
        defaults = {"TMR_OUTPUT": "out.json", "HWLOC_SYNTHETIC": MACHINE}
        command = [*wrapper, PROGRAMS / f"steps_{library}", *steps]
        return self.execute(*command, timeout=120, **{**defaults, **settings})

    def clear(self):
        for name in self.files():
            (self.folder / name).unlink()

    def roots(self, name):
        return [node["name"] for node in self.read(name)["tree"]]


class OwnLibraries(Linking):
    def assert_whole(self, *names):
        for name in names:
            profile = self.read(name)
            self.assertEqual(profile["hardware"]["cores"], 6)
            self.assertEqual(profile["diagnostics"], [])
        self.clear()

    def test_under_run_a_program_gets_its_own(self):
        for library, step in [
            ("none_own", "linked"),
            ("none", f"local={EXTENSION}"),
            ("none", f"global={EXTENSION}"),
        ]:
            with self.subTest(step=step):
                self.assertEqual(self.steps(library, step, under_run=True).stdout, OWN)
                self.assert_whole("out.json")

    def test_each_side_keeps_its_own_before_and_after_a_snapshot(self):
        for library in ("tmr", "tmr_static"):
            for suffix, step in [("_own", "linked"), ("", f"global={EXTENSION}")]:
                for steps in [
                    (step, "region", "snapshot=now.json"),
                    ("region", "snapshot=now.json", step),
                ]:
                    for under_run in (False, True):
                        with self.subTest(library, steps=steps, under_run=under_run):
                            result = self.steps(
                                library + suffix,
                                *steps,
                                under_run=under_run,
                                TMR_COMPONENTS="wall_clock, cpu_migration",
                            )
                            self.assertEqual(result.stdout, OWN)
                            self.assert_whole("out.json", "now.json")

    def test_the_programs_search_path_is_not_tmrs(self):
        folders = [str(PROGRAMS / "own"), os.environ.get("LD_LIBRARY_PATH", "")]
        self.steps("tmr", "region", LD_LIBRARY_PATH=":".join(folders))
        self.assert_whole("out.json")

    def test_any_thread_can_write_a_real_number(self):
        self.steps("tmr", "region", "snapshot=now.json")
        metrics = at(self.read("now.json"), "in the program")["metrics"]
        self.assertEqual(metrics["fraction"]["mean"], 0.5e-7)

    def test_no_plugin_of_hwlocs_is_loaded_and_the_environment_stays(self):
        plugins = {"HWLOC_PLUGINS_PATH": str(PROGRAMS / "plugins")}
        steps = ("region", "snapshot=now.json", "environment")
        self.assertEqual(
            self.steps("tmr", *steps, **plugins).stdout,
            self.steps("none", *steps, **plugins).stdout,
        )
        self.assert_whole("out.json")

    def test_a_device_and_a_thread_get_their_cpus_and_numa_nodes(self):
        lists = sorted(Path("/sys/bus/pci/devices").glob("*/local_cpulist"))
        if not lists or not lists[0].read_text().startswith("0"):
            self.skipTest("it needs a PCI device near CPU 0")
        cpu = min(os.sched_getaffinity(0))
        self.addCleanup(os.sched_setaffinity, 0, os.sched_getaffinity(0))
        os.sched_setaffinity(0, {cpu})
        one_node = f"numa:1 core:{cpu + 1} pu:1"
        step = f"gpu={lists[0].parent.name}"
        self.steps("tmr", "region", step, "gpu=absent", HWLOC_SYNTHETIC=one_node)
        profile = self.read("out.json")
        self.assertEqual(
            [
                (each.get("cpus"), each.get("numa_nodes"))
                for each in (*profile["hardware"]["gpus"], *profile["threads"])
            ],
            [(lists[0].read_text().strip(), "0"), (None, None), (str(cpu), "0")],
        )

    def test_a_plugin_that_comes_and_goes_uses_up_no_namespace(self):
        self.steps("none", *[f"unused={STATIC_PLUGIN}"] * 40, f"local={STATIC_PLUGIN}")
        self.assert_whole("out.json")

    def test_under_run_a_program_keeps_its_room_for_thread_local_data(self):
        step = f"local={PROGRAMS / 'libthread_local.so'}"
        alone = subprocess.run(
            [PROGRAMS / "steps_none", step], capture_output=True, check=False
        )
        if alone.returncode:
            self.skipTest("this C library has less room, even without tmr")
        self.steps("none", step, under_run=True)

    def test_memcheck_finds_no_error(self):
        if not shutil.which("valgrind") or "-fsanitize" in C_FLAGS:
            self.skipTest("it needs Valgrind, and no sanitizer")
        memcheck = ["valgrind", "--error-exitcode=1"]
        self.steps("tmr", "region", wrapper=memcheck)
        self.assert_whole("out.json")

    def test_a_library_that_has_moved_is_found_by_its_name(self):
        self.steps("tmr_static", "region", FAIL="*/lib[hj][wa]*")
        self.assert_whole("out.json")

    def test_without_a_namespace_there_is_a_profile_and_a_warning(self):
        result = self.steps("tmr_static", "region", FAIL="*libc.so*")
        self.assertRegex(result.stderr, "may clash with the program's own.*absent.so")
        self.assertEqual(self.read("out.json")["hardware"]["cores"], 6)

    def test_without_hwloc_the_profile_says_what_it_lacks(self):
        self.steps("tmr_static", "region", "gpu=any", FAIL="*libhwloc*")
        profile = self.read("out.json")
        self.assertEqual(list(profile["hardware"]), ["gpus"])
        self.assertEqual(
            [each["code"] for each in profile["diagnostics"]], ["no_hwloc"]
        )

    def test_without_jansson_the_program_runs_and_hears_why_nothing_is_written(self):
        result = self.steps(
            "tmr_static",
            "region",
            "snapshot=now.json",
            FAIL="*libjansson*",
            TMR_TRACE="trace.json",
        )
        self.assertNotIn("memory", result.stderr)
        self.assertIn("TMR_TRACE: cannot write", result.stderr)
        self.assertRegex(result.stderr, "no profile, since jansson .*absent.so")
        self.assertNotIn("out.json", self.files())


class Copies(Linking):
    def test_each_copy_has_its_own_profile_report_timeline_and_log(self):
        files = {
            "TMR_REPORT": "report.txt",
            "TMR_TRACE": "trace.json",
            "TMR_LIBRARY_LOG": "libraries",
        }
        labels = {"in the program", "a label in the plugin"}
        self.steps("tmr_static", "region", f"local={SHARED_PLUGIN}", **files)
        for pair in [
            ("out.json", "out-copy2.json"),
            ("report.txt", "report-copy2.txt"),
            ("trace.json", "trace-copy2.json"),
        ]:
            texts = [(self.folder / name).read_text() for name in pair]
            found = [[label for label in labels if label in text] for text in texts]
            self.assertCountEqual(found, [[label] for label in labels], pair)
        for name in ("trace.json", "trace-copy2.json"):
            self.assertEqual(json.loads((self.folder / name).read_text())[0]["ph"], "M")
        self.assertEqual(self.files()[:2], ["libraries", "libraries-copy2"])

    def test_three_copies(self):
        plugins = (f"local={STATIC_PLUGIN}", f"local={SHARED_PLUGIN}")
        self.steps("tmr_static", "region", *plugins)
        self.assertEqual(self.files(), ["out-copy2.json", "out-copy3.json", "out.json"])
        self.assertEqual(self.roots("out.json"), ["in the program"])

    def test_a_copy_that_writes_nothing_takes_no_name(self):
        self.steps("tmr_static", f"local={SHARED_PLUGIN}")
        self.assertEqual(self.files(), ["out.json"])
        self.assertEqual(self.roots("out.json"), ["a label in the plugin"])

    def test_copies_with_names_of_their_own_keep_them(self):
        self.steps("tmr_static", "output=own.json", "region", f"local={SHARED_PLUGIN}")
        self.assertEqual(self.files(), ["out.json", "own.json"])

    def test_under_run_the_whole_run_gets_the_name(self):
        for library, plugin in [("tmr_static", SHARED_PLUGIN), ("none", STATIC_PLUGIN)]:
            with self.subTest(library):
                self.steps(library, f"local={plugin}", "region", under_run=True)
                self.assertEqual(self.roots("out.json"), [f"steps_{library}"])
                self.assertIn(
                    "a label in the plugin",
                    "".join((self.folder / name).read_text() for name in self.files()),
                )
                self.clear()


@unittest.skipUnless(shutil.which("patchelf"), "it needs patchelf")
class Patched(Linking):
    """patchelf moves tmr's notes when it makes room for a longer run path."""

    def patched(self, file):
        copy = shutil.copy(file, self.folder)
        before = self.address_of_notes(copy)
        self.execute("patchelf", "--add-rpath", "/absent" * 1000, copy)
        self.assertNotEqual(self.address_of_notes(copy), before)
        return copy

    def address_of_notes(self, file):
        sections = self.execute("readelf", "--wide", "--sections", file).stdout
        return re.search(r"\.note\.tmr +NOTE +(\w+)", sections)[1]

    def assert_one_tree_under_run(self, program, **settings):
        if "-fsanitize" in C_FLAGS:
            self.skipTest("a sanitizer's runtime must come first")
        self.tmr("run", "-o", "out.json", program, "region", **settings)
        region = at(self.read("out.json"), f"{Path(program).name}/in the program")
        self.assertEqual(region["laps"], 1)

    def test_the_shared_library(self):
        library = self.patched(Path(COMMAND).with_name("libtmr.so.0"))
        self.assert_one_tree_under_run(PROGRAMS / "steps_tmr", LD_PRELOAD=library)

    def test_a_program_with_the_static_library(self):
        for name in ("steps_tmr_static", "steps_fixed_address"):
            with self.subTest(name):
                self.assert_one_tree_under_run(self.patched(PROGRAMS / name))

    def test_copies_still_agree_on_their_files(self):
        plugins = (f"local={self.patched(STATIC_PLUGIN)}", f"local={SHARED_PLUGIN}")
        self.steps("none", *plugins)
        self.assertEqual(self.files()[1:], ["out-copy2.json", "out.json"])


if __name__ == "__main__":
    unittest.main()
