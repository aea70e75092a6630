"""A release's examples, built with its own headers, against today's library.

TMR_PROGRAMS is the folder of those examples in the release's build, and TMR_COMMAND lies beside today's library.
"""

import re
import subprocess
import unittest
from pathlib import Path

from interface import describe, incompatibilities
from launching import OPEN_MPI

from support import COMMAND, MS, PROGRAMS, CommandTest, at, environment

TODAY = Path(COMMAND).parent
RELEASE = PROGRAMS.parents[1]


class Release(CommandTest):
    def succeed(self, *command, **settings):
        variables = environment(TMR_OUTPUT="out.json", **settings)
        folders = filter(None, [str(TODAY), variables.get("LD_LIBRARY_PATH")])
        result = subprocess.run(
            command,
            cwd=self.folder,
            env={**variables, "LD_LIBRARY_PATH": ":".join(folders)},
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout + result.stderr

    def node(self, path, laps):
        node = at(self.read("out.json"), path)
        self.assertEqual(node["laps"], laps)
        return node["metrics"]

    def test_no_symbol_or_public_type_has_changed_incompatibly(self):
        released = describe(RELEASE / "build/src/libtmr.so")
        texts = [path.read_text() for path in RELEASE.glob("include/tmr/*.h")]
        headers = "".join(text for text in texts if "TMR_API" in text)  # not all inline
        public = set(re.findall(r"(?:struct|enum) (tmr_\w+) \{", headers))
        described = {each.get("name") for each in released.iter() if len(each)}
        self.assertEqual(public - described, set(), "abidw does not see these types")
        report = incompatibilities(released, describe(TODAY / "libtmr.so"))
        self.assertTrue(not report, report)

    def test_every_example_finds_all_its_symbols_in_todays_library(self):
        built = [path for path in PROGRAMS.iterdir() if path.is_file()]
        binaries = [path for path in built if path.read_bytes().startswith(b"\x7fELF")]
        self.assertIn(PROGRAMS / "hello", binaries)
        print("linking", *sorted(path.name for path in binaries))
        for binary in binaries:
            with self.subTest(binary.name):
                listing = self.succeed("ldd", "-r", binary)
                self.assertIn(f"=> {TODAY}/libtmr.so", listing)
                self.assertNotRegex(listing, "undefined symbol|not found")

    def test_hello(self):
        self.succeed(PROGRAMS / "hello")
        step = self.node("main/step", laps=10)
        self.assertGreaterEqual(step["wall_clock"]["sum"], 20 * MS)
        self.assertEqual(step["cpu_clock"]["count"], 10)
        self.assertEqual(self.read("out.json")["diagnostics"], [])

    def test_deferred_component(self):
        self.succeed(PROGRAMS / "deferred_component")
        self.assertEqual(self.node("send/transfer", laps=4)["device_time"]["sum"], MS)

    def test_heat(self):
        self.succeed(PROGRAMS / "heat", "64")
        self.node("heat/cpu/step/stencil", laps=200)
        self.node("heat/cpu/step/compare", laps=10)

    def test_launch_tool(self):
        tool = str(PROGRAMS / "liblaunch_tool.so")
        printed = self.succeed(PROGRAMS / "hello", TMR_PLUGINS=tool)
        self.assertIn("0 kernels ran", printed)

    def test_imbalance(self):
        self.succeed("mpirun", "-n", "4", PROGRAMS / "imbalance", **OPEN_MPI)
        wall = self.node("step/chemistry", laps=80)["wall_clock"]
        self.assertEqual((wall["threads"], wall["processes"]), (8, 4))
        self.assertGreaterEqual(wall["process_max"], 400 * MS)


if __name__ == "__main__":
    unittest.main()
