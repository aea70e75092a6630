"""What every package must do once it is installed. TMR_PROGRAMS names the folder of the packages."""

import json
import re
import shutil
import signal
import tempfile
from pathlib import Path

from support import CommandTest, at

ROOT = Path(__file__).resolve().parents[2]
HEADER = (ROOT / "include/tmr/tmr.h").read_text()
VERSION = re.search(r'#define TMR_VERSION "(.+)"', HEADER)[1]
SPINNER = """
#include <time.h>
void spin(void) {
    while (clock() < CLOCKS_PER_SEC / 4)
        for (volatile int i = 0; i < 100000; i++) {}
}
int main(void) { spin(); }
"""


class Installed(CommandTest):
    """A subclass installs into `home`, and sets `command` and `prefix`."""

    @classmethod
    def setUpClass(cls):
        home = tempfile.TemporaryDirectory()
        cls.addClassCleanup(home.cleanup)
        cls.home = Path(home.name)

    def tmr(self, *arguments, **options):
        return self.execute(self.command, *arguments, **options)

    def compile(self, source, output, *flags):
        self.execute("cc", "-g", "-o", output, "-xc", "-", *flags, stdin=source)

    def check_users_program(self, program):
        self.execute(program, TMR_OUTPUT="out.json")
        profile = self.read("out.json")
        self.assertIn('"name": "transfer"', json.dumps(profile))
        self.assertEqual(profile["process"]["tmr_version"], VERSION)
        self.assertGreater(profile["hardware"]["cores"], 0)

    def test_the_version(self):
        self.assertEqual(self.tmr("--version").stdout, f"tmr {VERSION}\n")

    def test_run_finds_a_function_and_its_line_and_report_shows_it(self):
        self.compile(SPINNER, "spinner")
        self.tmr("run", "--stacks", "-o", "out.json", "./spinner")
        profile = self.read("out.json")
        self.assertEqual(at(profile, "spinner/main/spin")["attributes"]["line"], 3)
        self.assertEqual(profile["diagnostics"], [])
        self.assertRegex(self.tmr("report", "out.json").stdout, r"\bspin\b")

    def test_the_program_inherits_its_signals_as_they_were(self):
        ignored = ("grep", "SigIgn", "/proc/self/status")
        for trap, is_ignored in (("", 0), ("trap '' PIPE;", 1)):
            shell = ("sh", "-c", trap + 'exec "$@"', "sh")
            alone = self.execute(*shell, *ignored).stdout
            mask = int(alone.split()[1], 16)
            self.assertEqual(mask >> (signal.SIGPIPE - 1) & 1, is_ignored)
            under_run = self.execute(*shell, self.command, "run", *ignored).stdout
            self.assertEqual(under_run, alone)

    def test_a_project_finds_it_with_cmake(self):
        for file in ("tests/package/CMakeLists.txt", "examples/deferred_component.c"):
            shutil.copy(ROOT / file, self.folder)
        options = ("-DWAY=find_package", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.execute("cmake", "-S", ".", "-B", "build", *options)
        self.execute("cmake", "--build", "build")
        self.check_users_program("build/with_tmr")
        self.check_users_program("build/with_static")
        dynamic = self.execute("readelf", "-d", "build/with_tmr").stdout
        self.assertIn("[libtmr.so.0]", dynamic)

    def test_a_project_finds_it_with_pkg_config(self):
        (file,) = self.prefix.glob("**/tmr.pc")
        query = ("pkg-config", "--cflags", "--libs", file)
        flags = self.execute(*query).stdout.split()
        source = (ROOT / "examples/deferred_component.c").read_text()
        self.compile(source, "program", *flags, f"-Wl,-rpath,{file.parents[1]}")
        self.check_users_program("./program")
