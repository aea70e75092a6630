"""How often `tmr diff --fail-above` fails for a program that is unchanged, and for slower ones.

Each command is a shell line that leaves a profile where TMR_OUTPUT says. In each trial all of them
take turns, in a new order each round, and the first is compared with itself and with the others.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path


def record(command: str, profile: Path) -> None:
    settings = {**os.environ, "TMR_OUTPUT": str(profile), "TMR_REPORT": "none"}
    subprocess.run(command, shell=True, env=settings, capture_output=True, check=True)


def growth(node: dict[str, float]) -> float:
    if "change_at_equal_pace" in node:
        return node["change_at_equal_pace"] * node["old"]
    return node.get("new", 0) - node.get("old", 0)


def judge(
    options: argparse.Namespace, old: list[Path], new: list[Path]
) -> tuple[bool, bool]:
    """Whether the gate fails, and whether the largest cause of growth is then the region."""
    flags = ["--fail-above", options.limit, "--format=json"]
    result = subprocess.run(
        [options.tmr, "diff", *flags, *old, "--vs", *new],
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode > 1:
        sys.exit(result.stderr)
    if result.returncode == 0:
        return False, False
    causes = [node for node in json.loads(result.stdout)["nodes"] if node["cause"]]
    largest = max(causes, key=growth)
    return True, largest["path"][-1] == options.region


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tmr", default="build/main/src/tmr")
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--runs", type=int, default=5, help="on each side")
    parser.add_argument("--limit", default="10%")
    parser.add_argument("--region", required=True, help="the one that was slowed")
    parser.add_argument("--keep", type=Path, help="a folder for the profiles")
    parser.add_argument("unchanged")
    parser.add_argument("slower", nargs="+")
    options = parser.parse_args()
    commands = [options.unchanged, options.unchanged, *options.slower]
    failed: Counter[int] = Counter()
    named: Counter[int] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        for trial in range(options.trials):
            files = [
                [folder / f"{trial}-{side}-{run}.json" for run in range(options.runs)]
                for side in range(len(commands))
            ]
            for run in range(options.runs):
                for side in random.sample(range(len(commands)), len(commands)):
                    record(commands[side], files[side][run])
            for side in range(1, len(commands)):
                fails, names = judge(options, files[0], files[side])
                failed[side] += fails
                named[side] += names
    print(f"of {options.trials} trials\nfailed  named  command")
    for side in range(1, len(commands)):
        print(f"{failed[side]:6}  {named[side]:5}  {commands[side]}")


if __name__ == "__main__":
    main()
