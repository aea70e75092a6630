"""Runs a script in an interpreter of its own, and reads the profile that it leaves."""

import sys
import textwrap

from support import COMMAND, CommandTest, at

PRELUDE = "import asyncio, contextlib, os, sys, threading, time\nimport tmr\n"


def laps(parent, above=""):
    """Every path in a profile, with its laps."""
    found = {}
    for node in parent.get("tree", parent.get("children", [])):
        found[above + node["name"]] = node["laps"]
        found |= laps(node, f"{above}{node['name']}/")
    return found


def milliseconds(profile, path):
    return at(profile, path)["metrics"]["wall_clock"]["sum"] / 1e6


class ScriptTest(CommandTest):
    def script(
        self, code, *arguments, prelude=PRELUDE, run=None, command=COMMAND, **settings
    ):
        (self.folder / "script.py").write_text(prelude + textwrap.dedent(code))
        wrapper = [] if run is None else [command, "run", *run, "--"]
        settings = {"TMR_OUTPUT": "out.json", "TMR_REPORT": "none"} | settings
        return self.execute(
            *wrapper, sys.executable, "script.py", *arguments, timeout=120, **settings
        )

    def profile(self, code, *arguments, warnings=(), **options):
        result = self.script(code, *arguments, **options)
        profile = self.read("out.json")
        self.assertEqual([d["code"] for d in profile["diagnostics"]], list(warnings))
        if not warnings:
            self.assertEqual(result.stderr, "")
        return profile

    def assert_laps(self, code, expected, **options):
        profile = self.profile(code, **options)
        self.assertEqual(laps(profile), expected)
        return profile
