"""A build that lacks something names the package to install."""

import shutil
import unittest

from installed import ROOT

from support import CommandTest


class Missing(CommandTest):
    def advice(self, *options, **settings):
        command = (shutil.which("cmake"), "-S", ROOT, "-B", "build", *options)
        return " ".join(self.execute(*command, status=1, **settings).stderr.split())

    def test_both_libraries_are_named_at_once(self):
        advice = self.advice(PKG_CONFIG_LIBDIR=str(self.folder), PKG_CONFIG_PATH="")
        self.assertIn("apt-get install libjansson-dev libhwloc-dev Fedora", advice)
        self.assertIn("dnf install jansson-devel hwloc-devel", advice)

    def test_only_the_one_that_is_too_old_is_named(self):
        for name, version in (("jansson", "2.14"), ("hwloc", "1.11")):
            text = f"Name: {name}\nDescription: -\nVersion: {version}\n"
            (self.folder / f"{name}.pc").write_text(text)
        advice = self.advice(PKG_CONFIG_LIBDIR=str(self.folder), PKG_CONFIG_PATH="")
        self.assertIn("without: hwloc 2.1 or later Debian", advice)

    def test_pkg_config(self):
        advice = self.advice("-DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON")
        self.assertIn("apt-get install pkg-config Fedora", advice)

    def test_a_wheel_also_needs_libdw_and_pythons_headers(self):
        without = ("-DTMR_LIBDW_INCLUDE_DIR=", "-DCMAKE_DISABLE_FIND_PACKAGE_Python=ON")
        advice = self.advice("-DSKBUILD=2", *without)
        self.assertIn("apt-get install libdw-dev python3-dev Fedora", advice)

    def test_a_compiler(self):
        advice = self.advice("-DSKBUILD=2", PATH=str(self.folder), CC="")
        self.assertIn("apt-get install gcc libc6-dev", advice)


if __name__ == "__main__":
    unittest.main()
