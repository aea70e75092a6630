"""What the command's tests share. TMR_COMMAND names the command, and TMR_PROGRAMS a folder of programs to run."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

COMMAND = os.environ["TMR_COMMAND"]
PROGRAMS = Path(os.environ["TMR_PROGRAMS"])
MS = 1_000_000
METRICS = {
    "wall_clock": {"unit": "ns", "kind": "inclusive"},
    "gpu_time": {"unit": "ns", "kind": "exclusive"},
    "hit_rate": {"unit": "%", "kind": "gauge"},
}
WARNING = [
    {
        "severity": "warning",
        "code": "odd",
        "count": 2,
        "message": "something \x1b[2J odd",
    }
]


def environment(**settings):
    kept = {
        name: value for name, value in os.environ.items() if not name.startswith("TMR_")
    }
    return {**kept, "LC_ALL": "C", **settings}


def region(name, milliseconds, *children, laps=1, stddev=0):
    total = milliseconds * MS
    inner = sum(
        child["metrics"].get("wall_clock", {}).get("sum", 0) for child in children
    )
    wall = {
        "count": laps,
        "sum": total,
        "self": total - inner,
        "min": 0,
        "max": total / laps + stddev * MS,
        "stddev": stddev * MS,
    }
    node = {
        "name": name,
        "kind": "region",
        "laps": laps,
        "metrics": {"wall_clock": wall},
    }
    on_gpu = sum(
        child["metrics"].get("gpu_time", {}).get("sum", 0) for child in children
    )
    if on_gpu:
        node["metrics"]["gpu_time"] = {"sum": on_gpu}
    return {**node, "children": list(children)} if children else node


def kernel(name, milliseconds):
    own = {"count": 1, "sum": milliseconds * MS, "self": milliseconds * MS}
    metrics = {"gpu_time": own, "hit_rate": {"count": 1, "mean": 50}}
    return {"name": name, "kind": "kernel", "laps": 1, "metrics": metrics}


def at(tree, path):
    node = {"children": tree["tree"]}
    for name in path.split("/"):
        node = next(child for child in node["children"] if child["name"] == name)
    return node


def names(node):
    return [child["name"] for child in node.get("children", [])]


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def tmr(self, *arguments, **options):
        command = [COMMAND, *map(str, arguments)]
        return self.execute(*command, TMPDIR=str(self.folder), **options)

    def execute(self, *command, status=0, stdin=None, timeout=300, **settings):
        result = subprocess.run(
            command,
            cwd=self.folder,
            env=environment(**settings),
            input=stdin,
            capture_output=True,
            text=True,
            timeout=timeout,
            check=False,
        )
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def refused(self, *arguments):
        result = self.tmr(*arguments, status=2)
        self.assertEqual(result.stderr.count("\n"), 1, result.stderr)
        return result.stderr

    def write(self, name, *tree, rank=0, **more):
        process = {
            "command": ["app"],
            "pid": 100 + rank,
            "host": "n1",
            "complete": True,
            "rank": rank,
        }
        profile = {
            "format": "tmr",
            "version": 1,
            "process": process,
            "hardware": {},
            "metrics": METRICS,
        }
        (self.folder / name).write_text(json.dumps({**profile, "tree": tree, **more}))
        return name

    def read(self, name):
        return json.loads((self.folder / name).read_text())

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())
