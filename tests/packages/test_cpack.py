"""The .deb and the tarball. Both are unpacked into a folder, so that the machine stays as it is."""

import subprocess
import unittest

import installed

from support import PROGRAMS


class Tarball(installed.Installed):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        (tarball,) = PROGRAMS.glob(f"tmr-profiler-{installed.VERSION}-linux-*.tar.gz")
        subprocess.run(["tar", "-xf", tarball, "-C", cls.home], check=True)
        (cls.prefix,) = cls.home.iterdir()
        cls.command = cls.prefix / "bin/tmr"


class Deb(installed.Installed):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        (cls.deb,) = PROGRAMS.glob(f"tmr-profiler_{installed.VERSION}_*.deb")
        subprocess.run(["dpkg-deb", "--extract", cls.deb, cls.home], check=True)
        cls.prefix = cls.home / "usr"
        cls.command = cls.prefix / "bin/tmr"

    def test_it_asks_for_what_it_loads_and_apt_can_supply_that(self):
        depends = self.execute("dpkg-deb", "--field", self.deb, "Depends").stdout
        names = {each.split()[0] for each in depends.split(",")}
        self.assertLessEqual({"libc6", "libhwloc15", "libjansson4"}, names)
        plan = self.execute("apt-get", "install", "--simulate", self.deb).stdout
        self.assertRegex(plan, "Inst tmr-profiler|tmr-profiler is already")

    def test_it_has_its_licence_and_manual_page(self):
        licence = self.prefix / "share/doc/tmr-profiler/copyright"
        self.assertEqual(licence.read_text(), (installed.ROOT / "LICENSE").read_text())
        self.assertTrue((self.prefix / "share/man/man1/tmr.1").exists())


if __name__ == "__main__":
    unittest.main()
