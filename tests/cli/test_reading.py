"""tmr report and list, and the command line itself."""

import re
import socket
import subprocess
import unittest
from pathlib import Path

from support import (
    COMMAND,
    WARNING,
    CommandTest,
    environment,
    kernel,
    region,
)


def labels(report):
    table = report.split("\n\n")[1].splitlines()[1:]
    return [re.sub(r"^[|`\- ]*", "", line).split("  ")[0] for line in table]


class Report(CommandTest):
    def setUp(self):
        super().setUp()
        tree = region(
            "main",
            100,
            region("read", 0.5),
            region(
                "solve",
                80,
                region("halo", 10),
                kernel("stencil", 60),
                region("solve", 30, region("halo", 25)),
            ),
        )
        threads = [
            {"id": 7, "name": "boss", "tree": [tree]},
            {"id": 8, "name": "aide", "tree": [region("io", 1)]},
        ]
        self.write("run.json", tree, threads=threads, diagnostics=WARNING)

    def shown(self, *flags):
        report = self.tmr("report", *flags, "run.json").stdout
        self.assertIn("warning: something \\x1b[2J odd (2 times)", report)
        return labels(report)

    def test_sorts_filters_and_cuts(self):
        self.assertEqual(self.shown("--depth", "2"), ["main", "read", "solve"])
        self.assertEqual(
            self.shown("--sort", "total", "-d2"), ["main", "solve", "read"]
        )
        self.assertEqual(self.shown("--filter", "STEN*l"), ["main", "solve", "stencil"])
        self.assertEqual(
            self.shown("--min-share", "28%"), ["main", "solve", "stencil", "solve"]
        )
        self.assertEqual(
            self.shown("--top", "1", "--sort", "gpu_time"), ["main", "solve", "stencil"]
        )

    def test_a_cut_changes_no_number(self):
        self.assertRegex(
            self.tmr("report", "--filter", "read", "run.json").stdout,
            r"main +1 +100 ms +19.5 ms +100.0%",
        )

    def test_hot_spots_go_by_self_time_and_count_a_recursion_once(self):
        self.assertEqual(
            self.shown("--flat"), ["stencil", "solve", "halo", "main", "read"]
        )
        self.assertRegex(
            self.tmr("report", "--flat", "run.json").stdout,
            r"solve +2 +80.0 ms +45.0 ms +45.0%",
        )

    def test_by_thread_and_with_chosen_metrics(self):
        report = self.tmr("report", "--threads", "-m", "wall_clock", "run.json").stdout
        self.assertRegex(report, r'(?s)thread 7 "boss".*solve.*thread 8 "aide".*io')
        self.assertNotIn("gpu_time", report)

    def test_mistakes_get_one_line_that_names_the_cause(self):
        (self.folder / "cut.json").write_text('{"format": "tmr", "tree": [')
        self.assertIn("truncated", self.refused("report", "cut.json"))
        self.assertIn("No such file", self.refused("report", "absent.json"))
        self.assertIn(
            "nearest is --depth", self.refused("report", "--dpeth=1", "run.json")
        )
        self.assertIn(
            "whole number", self.refused("report", "--depth", "-1", "run.json")
        )
        self.assertIn(
            "nearest is gpu_time", self.refused("report", "-m", "gputime", "run.json")
        )
        self.assertIn("nearest is report", self.refused("reprot"))
        self.assertIn("too few", self.refused("report"))


class StandardInput(CommandTest):
    COMMANDS = (
        ("report", "-"),
        ("diff", "-", "other.json"),
        ("diff", "other.json", "-"),
        ("merge", "other.json", "-"),
        ("export", "--format", "csv", "-"),
    )

    def setUp(self):
        super().setUp()
        parts = (region(f"part {i}", 1) for i in range(1000))  # more than a pipe holds
        self.write("run.json", region("main", 2000, *parts), diagnostics=WARNING)
        self.write("other.json", region("main", 10), rank=1)
        self.text = (self.folder / "run.json").read_text()

    def with_input(self, source, *arguments):
        return subprocess.run(
            [COMMAND, *arguments],
            cwd=self.folder,
            env=environment(),
            stdin=source,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )

    def test_every_verb_reads_a_pipe_as_it_reads_a_file(self):
        for command in self.COMMANDS:
            with self.subTest(command):
                piped = self.tmr(*command, stdin=self.text)
                named = self.tmr(*("run.json" if x == "-" else x for x in command))
                self.assertEqual(piped.stdout, named.stdout)
                self.assertEqual(
                    piped.stderr, named.stderr.replace("run.json", "standard input")
                )

    def test_it_may_be_a_socket_as_under_ssh_or_node(self):
        ours, theirs = socket.socketpair()
        with ours, theirs:
            ours.sendall((self.folder / "other.json").read_bytes())
            ours.shutdown(socket.SHUT_WR)
            self.assertEqual(
                labels(self.with_input(theirs, "report", "-").stdout), ["main"]
            )

    def test_an_empty_or_cut_input_is_named(self):
        for command in self.COMMANDS:
            for text, cause in [("", "is empty"), (self.text[:5000], "is truncated")]:
                result = self.tmr(*command, stdin=text, status=2)
                self.assertRegex(result.stderr, f"error: standard input.* {cause}")

    def test_it_can_be_given_only_once(self):
        for verb in ("diff", "merge"):
            result = self.tmr(verb, "-", "-", stdin=self.text, status=2)
            self.assertIn("- is given more than once", result.stderr)

    def test_the_file_behind_it_is_not_overwritten(self):
        for verb in (["merge"], ["export", "--format", "csv"]):
            with open(self.folder / "run.json") as source:
                result = self.with_input(source, *verb, "-", "-o", "run.json")
            self.assertIn("both an input and the output", result.stderr)
            self.assertEqual((self.folder / "run.json").read_text(), self.text)


class Listing(CommandTest):
    def test_components_and_settings(self):
        components = self.tmr("list", "components", CUDA_VISIBLE_DEVICES="").stdout
        self.assertRegex(components, r"wall_clock +elapsed time")
        self.assertRegex(components, r"cupti_perfworks +unavailable: \w")
        self.assertRegex(
            self.tmr("list", "settings", TMR_MAX_DEPTH="9").stdout,
            r"default: 256\n +now: 9",
        )
        self.assertRegex(
            self.tmr("list", "metrics").stdout,
            r"cpu_clock +from cpu_clock, inclusive, in ns",
        )
        self.assertEqual(self.files(), [])

    def test_a_chips_names_and_passes_need_no_gpu(self):
        if "presets" not in self.tmr("list", "metrics").stdout:
            self.skipTest("built without CUDA")
        self.assertIn(
            "dram__bytes_read.sum  # of bytes",
            self.tmr("list", "metrics", "--chip", "gh100", "dram").stdout,
        )
        self.assertIn(
            "1 pass on GH100",
            self.tmr("list", "metrics", "--chip=GH100", "-m", "memory").stdout,
        )
        wrong = self.tmr(
            "list", "metrics", "--chip=GH100", "-m", "cache,dram__byte.sum", status=2
        )
        self.assertIn("nearest: dram__bytes.sum", wrong.stderr)
        self.assertIn("GA100", self.refused("list", "metrics", "--chip", "H100"))

    def test_the_man_page_has_every_verb_and_option(self):
        manual = (
            (Path(__file__).parents[2] / "docs" / "tmr.1")
            .read_text()
            .replace("\\-", "-")
        )
        verbs = re.findall(r"^  (\w+)  ", self.tmr("--help").stdout, re.MULTILINE)
        self.assertEqual(len(verbs), 6)
        for verb in verbs:
            section = manual.split(f".SS {verb}\n")[1].split("\n.S")[0]
            for option in re.findall(
                r"--\w[\w-]*", self.tmr(verb, "--help").stdout.split("examples:")[0]
            ):
                self.assertIn(option, section)
        self.assertRegex(self.tmr("--version").stdout, r"^tmr \d+\.\d+\.\d+\n$")


if __name__ == "__main__":
    unittest.main()
