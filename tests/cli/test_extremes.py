"""Profiles that are very wide or deep, and input that would never end."""

import contextlib
import csv
import itertools
import json
import resource
import subprocess
import unittest

from support import COMMAND, CommandTest, at, environment, region

MIB = 1 << 20
HEAD = b'{"format": "tmr", "version": 1, '
NODE = b'{"name": "n", "kind": "region", "laps": 1'
VERBS = ("report", "report --flat", "diff run.json", "merge run.json")
EXPORTS = tuple(f"export -f {name}" for name in ("hatchet", "folded", "html"))


def forever(piece):
    return itertools.repeat(piece * (65536 // len(piece)))


def numbered(pattern):
    for first in itertools.count(0, 1000):
        yield b"".join(pattern % number for number in range(first, first + 1000))


class EndlessInput(unittest.TestCase):
    def refusal(self, head, pieces, mebibytes=1024):
        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (mebibytes * MIB,) * 2)
            resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

        with subprocess.Popen(
            [COMMAND, "report", "-"],
            stdin=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment(),
            preexec_fn=cap,  # noqa: PLW1509
            bufsize=0,
        ) as process:
            with contextlib.suppress(BrokenPipeError):
                for piece in itertools.chain([head], pieces):
                    process.stdin.write(piece)
            message = process.stderr.read().decode()
        self.assertEqual(process.returncode, 2, message)
        self.assertRegex(message, r"^tmr: error: standard input: .*\n$")
        return message

    def test_what_adds_nothing_to_the_profile_is_cut_short(self):
        for head, piece in (
            (b"", b" \r\n"),
            (HEAD + b'"tree": [{"name": "', b"x"),
            (HEAD + b'"', b"key"),
            (HEAD + b'"tree": [' + NODE + b".", b"0"),
            (HEAD + b'"unknown": [', b'{"of": [1234567, "the future"]}, '),
            (HEAD, b'"an unknown key": "again and again", '),
            (HEAD + b'"tree": [' + NODE + b', "flags": [', b'"the same flag", '),
            (HEAD + b'"process": {"command": [', b"[],"),
        ):
            with self.subTest(head=head):
                self.assertRegex(
                    self.refusal(head, forever(piece)),
                    r"goes past 64 MiB .* in line \d+, column \d+",
                )

    def test_nesting_is_bounded_everywhere(self):
        for head, piece in (
            (b'"tree": [', NODE + b', "children": ['),
            (b'"tree": [', b'{"children": ['),
            (b'"unknown": ', b"["),
            (b'"unknown": ', b'{"a": '),
            (b'"hardware": {"gpus": ', b"["),
            (b'"threads": [{"name": ', b"["),
        ):
            with self.subTest(head=head):
                self.assertIn("too deep", self.refusal(HEAD + head, forever(piece), 64))

    def test_memory_may_run_out_anywhere(self):
        for (head, piece), mebibytes in itertools.product(
            (
                (b'"tree": [', NODE + b"}, "),
                (b'"tree": [{"name": "', b"x"),
                (b'"threads": [', b'{"id": 1, "name": "a thread", "tree": []}, '),
                (b'"process": {"command": [', b'"word", '),
            ),
            (24, 40, 70),
        ):
            with self.subTest(head=head, mebibytes=mebibytes):
                message = self.refusal(HEAD + head, forever(piece), mebibytes)
                self.assertIn("out of memory", message)

    def test_metrics_are_bounded(self):
        metrics = numbered(b'"%d":{"unit":"","kind":"gauge"},')
        self.assertIn("too many metrics", self.refusal(HEAD + b'"metrics": {', metrics))


class Extremes(CommandTest):
    def output(self, verb):
        return self.tmr(*verb.split(), "run.json").stdout

    def test_a_file_that_is_too_large_is_not_read_at_all(self):
        with open(self.folder / "huge.json", "wb") as file:
            try:
                file.truncate(5 << 40)
            except OSError:
                self.skipTest("this file system has no such sparse files")
        self.assertIn("at most 4 TiB", self.refused("report", "huge.json"))

    def test_metadata_may_be_larger_than_any_one_value(self):
        path = self.folder / self.write("run.json", region("main", 1))
        metadata = {f"entry {i}": "x" * MIB for i in range(70)}
        path.write_text(
            json.dumps({**json.loads(path.read_text()), "metadata": metadata})
        )
        self.tmr("merge", "run.json", "-o", "merged.json")
        merged = json.loads((self.folder / "merged.json").read_text())
        self.assertTrue(merged["metadata"] == metadata)

    def test_every_verb_takes_the_deepest_tree(self):
        node = json.dumps(region("n", 1))[:-1] + ', "children": ['
        text = (self.folder / self.write("run.json", "HERE")).read_text()
        for levels in (4097, 4096):
            tree = node * levels + "]}" * levels
            (self.folder / f"{levels}").write_text(text.replace('"HERE"', tree))
        self.assertIn("at most 4096 levels", self.refused("report", "4097"))
        (self.folder / "4096").rename(self.folder / "run.json")
        self.assertIn("[4095] n", self.output("report --all"))
        for verb in (*VERBS, *EXPORTS, "export -f csv"):
            self.assertTrue(self.output(verb), verb)

    def write_counts(self, count, on_one_node):
        values = {
            f"m{i}": {"count": 1, "sum": i + 1, "self": i + 1} for i in range(count)
        }
        metrics = {name: {"unit": "", "kind": "exclusive"} for name in values}
        top = {**region("top", 1), "metrics": values}
        if not on_one_node:
            top["children"] = [
                {**region(f"n{name}", 1), "metrics": {name: value}}
                for name, value in values.items()
            ]
            top["metrics"] = {name: {"sum": v["sum"]} for name, v in values.items()}
        self.write("run.json", top, metrics=metrics)

    def test_every_verb_finds_each_of_30000_metrics(self):
        for on_one_node in (True, False):
            self.write_counts(30_000, on_one_node)
            outputs = {verb: self.output(verb) for verb in (*VERBS, *EXPORTS)}
            self.assertEqual(self.output("report --all").count(" m29999"), 1)
            merged = at(json.loads(outputs["merge run.json"]), "top")["metrics"]
            self.assertEqual(
                [value["sum"] for value in merged.values()], list(range(2, 60_001, 2))
            )
            root = json.loads(outputs["export -f hatchet"])[0]["metrics"]
            self.assertEqual((root["m777"], root["m777 (inc)"]), (0, 778))
            self.assertRegex(self.output("report -m m777"), r"\ntop +1 +778\n")
            self.assertRegex(self.output("diff -m m777 run.json"), r"top +778 +778")

    def test_later_tables_have_only_the_rows_with_values(self):
        self.write_counts(100, on_one_node=False)
        shown = []
        for table in self.output("report --all").split("\n\n")[2:]:
            titles, top, *rows = (line.split() for line in table.splitlines())
            self.assertEqual(top[0], "top")
            self.assertEqual([row[1] for row in rows], [f"n{m}" for m in titles[1:]])
            shown += titles[1:]
        self.assertEqual(shown[-60:], [f"m{i}" for i in range(40, 100)])
        rows = list(csv.DictReader(self.output("export -f csv").splitlines()))
        self.assertEqual((rows[78]["m77.sum"], rows[78]["m78.sum"]), ("78", ""))


if __name__ == "__main__":
    unittest.main()
