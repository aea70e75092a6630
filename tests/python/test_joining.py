"""One tree for Python's regions, those of C code, and `tmr run`."""

import shutil
import unittest
from pathlib import Path

from scripts import PRELUDE, ScriptTest, laps

from support import COMMAND, PROGRAMS

LOAD = f"import ctypes\nsolve = ctypes.CDLL('{PROGRAMS}/libpython_solver.so').solve\n"
NESTED = """
            callback = ctypes.CFUNCTYPE(None)(tmr.region("callback")(lambda: None))
            with tmr.region("main"):
                solve(callback)
"""
PATHS = ["main", "main/solve", "main/solve/callback"]


class Joining(ScriptTest):
    def test_whichever_copy_of_the_library_comes_first(self):
        shutil.copy(Path(COMMAND).with_name("libtmr.so.0"), self.folder)
        copy = str(self.folder / "libtmr.so.0")
        load = f"import ctypes\nctypes.CDLL('{copy}')\n{LOAD}"
        code = f"""{NESTED}
            tmr.metadata("copy", {copy!r} in open("/proc/self/maps").read())
        """
        for prelude, uses_copy in [(load + PRELUDE, True), (PRELUDE + LOAD, False)]:
            with self.subTest(uses_copy=uses_copy):
                expected = dict.fromkeys(PATHS, 1)
                profile = self.assert_laps(code, expected, prelude=prelude)
                self.assertEqual(profile["metadata"]["copy"], str(uses_copy))
                self.assertEqual(self.files(), ["libtmr.so.0", "out.json", "script.py"])

    def test_under_the_command_of_another_installation(self):
        for name in ("tmr", "libtmr.so.0", "libtmr-run.so"):
            shutil.copy(Path(COMMAND).with_name(name), self.folder)
        self.script(NESTED, prelude=PRELUDE + LOAD, run=[], command="./tmr")
        (root,) = self.read("out.json")["tree"]
        self.assertEqual(laps(root), dict.fromkeys(PATHS, 1))

    def test_c_regions_go_below_a_decorated_coroutine(self):
        code = """
            callback = ctypes.CFUNCTYPE(None)(tmr.region("callback")(lambda: None))
            async def task():
                for _ in range(2):
                    await asyncio.sleep(0)
                    solve(callback)
            async def main():
                await asyncio.gather(tmr.region("a")(task)(), tmr.region("b")(task)())
            asyncio.run(main())
        """
        below = {"": 1, "/solve": 2, "/solve/callback": 2}
        expected = {name + path: n for name in "ab" for path, n in below.items()}
        self.assert_laps(code, expected, prelude=PRELUDE + LOAD)

    def test_sampled_functions_go_below_their_region(self):
        code = """
            def spin():
                end = time.thread_time() + 0.15
                while time.thread_time() < end:
                    sum(range(1000))
            @tmr.region("call")
            def decorated(): spin()
            @tmr.region("task")
            async def task():
                await asyncio.sleep(0)
                spin()
            @tmr.region("items")
            def items():
                for _ in range(2):
                    yield spin()
            with tmr.region("block"):
                spin()
            for _ in items():
                with tmr.region("use"): pass
            decorated()
            asyncio.run(task())
        """
        self.script(code, run=["--stacks"])
        (root,) = self.read("out.json")["tree"]
        spins = sorted(path for path in laps(root) if path.endswith("/spin"))
        callers = ["block", "call/decorated", "items/items", "task/task"]
        self.assertEqual(spins, [f"{caller}/spin" for caller in callers])


if __name__ == "__main__":
    unittest.main()
