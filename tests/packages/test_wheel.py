"""The wheel, as pip installs it. CUPTI_PACKAGES names a folder with NVIDIA's wheel of CUPTI 12."""

import os
import re
import shutil
import subprocess
import sys
import unittest
import zipfile
from pathlib import Path

import installed

from support import PROGRAMS, at

(WHEEL,) = PROGRAMS.glob(f"tmr_profiler-{installed.VERSION}-cp310-abi3-*.whl")
PIP_INSTALL = ("-m", "pip", "install", "--quiet", "--no-index", WHEEL)
NVIDIA = Path(os.environ["CUPTI_PACKAGES"]) / "nvidia"
DRIVER_FOR_12 = "int cuDriverGetVersion(int *version) { *version = 12080; return 0; }"
SCRIPT = """
import tmr
for _ in range(3):
    with tmr.region("step"):
        pass
"""


class Wheel(installed.Installed):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.python = cls.home / "bin/python"
        cls.command = cls.home / "bin/tmr"
        subprocess.run([sys.executable, "-m", "venv", cls.home], check=True)
        subprocess.run([cls.python, *PIP_INSTALL], check=True)
        (cls.prefix,) = cls.home.glob("lib/python3*/site-packages/tmr")

    def loaded(self, library, *command, **settings):
        log = self.execute(*command, LD_DEBUG="files", **settings).stderr
        paths = re.findall(rf"calling init: (.*/{library}\.so.*)", log)
        return {Path(os.path.normpath(path)).parent for path in paths}

    def test_a_script_makes_regions_and_loads_its_profile(self):
        self.execute(self.python, "-c", SCRIPT, TMR_OUTPUT="out.json")
        self.assertEqual(at(self.read("out.json"), "step")["laps"], 3)
        self.execute(self.python, "-c", "import tmr; tmr.load('out.json')")

    def test_a_scripts_regions_join_the_tree_of_run(self):
        self.tmr("run", "-o", "out.json", self.python, "-c", SCRIPT)
        self.assertEqual(self.files(), ["out.json"])
        (root,) = self.read("out.json")["tree"]
        self.assertEqual(at({"tree": root["children"]}, "step")["laps"], 3)

    def test_it_loads_its_own_jansson_and_hwloc(self):
        run = (self.command, "run", "-o", "out.json", "true")
        report = (self.command, "report", "out.json")
        for command in (run, report, (self.python, "-c", SCRIPT)):
            for library in ("libjansson", "libhwloc"):
                found = self.loaded(library, *command)
                self.assertEqual(found, {self.prefix / "lib/tmr"}, command)

    def test_it_has_the_licences_the_types_and_one_copy_of_the_library(self):
        with zipfile.ZipFile(WHEEL) as wheel:
            sizes = {
                Path(each.filename).name: each.file_size for each in wheel.filelist
            }
        for name in ("LICENSE", "LICENSE.jansson", "LICENSE.hwloc", "tmr.1"):
            self.assertGreater(sizes[name], 500)
        self.assertIn("py.typed", sizes)
        large = [name for name in sizes if "libtmr.so" in name and sizes[name] > 100]
        self.assertEqual(large, ["libtmr.so.0"])

    def test_it_has_the_gpu_components_and_no_path_of_its_build(self):
        listing = self.tmr("list", "components").stdout
        for name in ("cupti_activity", "cupti_perfworks", "cupti_pc_sampling"):
            self.assertIn(name, listing)
        library = (self.prefix / "lib/libtmr.so.0").read_bytes()
        self.assertIn(b"cuptiSubscribe", library)
        self.assertNotRegex(library, rb"/nvidia/cu13/lib|build-env")

    def cupti_in_use(self, **settings):
        self.compile(DRIVER_FOR_12, "libcuda.so.1", "-shared")
        unset = dict.fromkeys(("CUDA_HOME", "HOME", "PATH", "VIRTUAL_ENV"), "")
        command = (self.command, "list", "metrics", "--chip", "GH100", "dram__bytes")
        settings |= unset | {"LD_LIBRARY_PATH": str(self.folder)}
        return self.loaded("libcupti", *command, **settings)

    def test_it_takes_the_programs_cupti_or_else_the_one_beside_it(self):
        beside = self.prefix.with_name("nvidia")
        beside.symlink_to(NVIDIA)
        self.addCleanup(beside.unlink)
        self.assertEqual(self.cupti_in_use(), {beside / "cuda_cupti/lib"})

        # A program of another environment, into which `tmr run` loads its libraries first.
        packages = self.folder / "site-packages"
        packages.mkdir()
        (packages / "nvidia").symlink_to(NVIDIA)
        shutil.copy(self.prefix / "lib/tmr/libjansson.so.4", packages / "extension.so")
        preloaded = f"{self.prefix}/lib/libtmr.so.0:{packages}/extension.so"
        self.assertEqual(
            self.cupti_in_use(LD_PRELOAD=preloaded),
            {packages / "nvidia/cuda_cupti/lib"},
        )

    def test_the_command_works_wherever_pip_puts_it(self):
        for option in ("--target", "--prefix"):
            folder = self.folder / f"odd [name] {option}"
            self.execute(self.python, *PIP_INSTALL, "-I", option, folder)
            link = self.folder / f"link{option}"
            link.symlink_to(folder / "bin/tmr")
            self.execute(link, "run", "-o", folder / "out.json", "true")
            self.assertEqual(self.read(folder / "out.json")["tree"][0]["name"], "true")

    def test_the_command_may_be_a_link_into_an_installers_cache(self):
        link = self.command.with_name("tmr-from-cache")
        link.symlink_to(shutil.copy(self.command, self.folder))
        self.assertIn(installed.VERSION, self.execute(link, "--version").stdout)

    def test_a_copy_of_the_command_says_why_it_cannot_work(self):
        (self.folder / "bin").mkdir()
        shutil.copy(self.command, self.folder / "bin")
        result = self.execute("bin/tmr", "--version", status=2)
        self.assertIn("is not among the Python packages", result.stderr)


if __name__ == "__main__":
    unittest.main()
