"""How well a timed share of 10% estimates the kernels of a launch-bound PyTorch step."""

import argparse
import json
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import variants
from variants import ALL_TIMED, TENTH_TIMED
from workers import (
    BenchmarkError,
    ask_together,
    positive,
    run_benchmark,
    running,
    take_turns,
)

# Only this range is compared, which leaves out start-up and the other run's turns.
RANGE = "turn"
STEPS_IN_A_TURN = 70
LEAST_SHARE = 0.01
FILES = {ALL_TIMED: "all_timed.json", TENTH_TIMED: "tenth_timed.json"}

Node = dict[str, Any]


def record_profiles(build: Path, folder: Path, seconds: int) -> None:
    runs = [
        variants.under_tmr_run(build, name, str(folder / file))
        for name, file in FILES.items()
    ]
    for file in FILES.values():
        (folder / file).unlink(missing_ok=True)
    with running(
        runs, [*variants.TORCH_WORKER, "--range", RANGE], processes=1
    ) as workers:
        ask_together(workers, "prepare launch-bound")
        estimating = next(worker for worker in workers if worker.name == TENTH_TIMED)
        elapsed = 0.0
        for answers in take_turns(workers, f"time {STEPS_IN_A_TURN}"):
            elapsed += STEPS_IN_A_TURN * answers[estimating][0]
            if elapsed >= seconds:
                break


def walk(nodes: list[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from walk(node.get("children", []))


def total(node: Node, metric: str) -> float | None:
    value: float | None = node["metrics"].get(metric, {}).get("sum")
    return value


class Run:
    """The range of one profile, with its kernels gathered by name."""

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise BenchmarkError(f"there is no profile {path}")
        tree = json.loads(path.read_text(encoding="utf-8"))["tree"]
        ranges = [node for node in walk(tree) if node["name"] == RANGE]
        if not ranges:
            raise BenchmarkError(f'{path} has no range "{RANGE}"')
        self.range = ranges[0]
        self.laps: Counter[str] = Counter()
        self.gpu_time: dict[str, float] = {}
        self.flags: Counter[str] = Counter()
        for node in walk(ranges):
            if node["kind"] != "kernel":
                continue
            self.laps[node["name"]] += node["laps"]
            self.flags.update(node.get("flags", []))
            if (ns := total(node, "gpu_time")) is not None:
                self.gpu_time[node["name"]] = self.gpu_time.get(node["name"], 0) + ns


def print_errors(exact: Run, estimate: Run) -> None:
    whole = total(exact.range, "gpu_time")
    if not whole:
        raise BenchmarkError("the run with all timed has no GPU time")
    errors = []
    print(f"{'share':>6} {'error':>8} {'laps':>8}  kernel")
    for name, ns in sorted(exact.gpu_time.items(), key=lambda item: -item[1]):
        if ns < LEAST_SHARE * whole:
            break
        errors.append(estimate.gpu_time.get(name, 0) / ns - 1)
        error = f"{errors[-1]:+.1%}" if name in estimate.gpu_time else "untimed"
        print(f"{ns / whole:6.1%} {error:>8} {exact.laps[name]:8}  {name[:100]}")
    worst = max(errors, key=abs, default=0)
    print(
        f"the worst error of these {len(errors)} kernels: {worst:+.1%} (goal: within 10%)"
    )


def print_laps(exact: Run, estimate: Run) -> None:
    names = sorted(exact.laps | estimate.laps)
    unequal = [name for name in names if exact.laps[name] != estimate.laps[name]]
    print(
        f"laps are equal for {len(names) - len(unequal)} of {len(names)} kernels (goal: all)"
    )
    for name in unequal:
        print(f"  {estimate.laps[name]} in place of {exact.laps[name]}: {name[:100]}")


def print_totals(runs: dict[str, Run]) -> None:
    metrics = ["wall_clock", "gpu_time", "gpu_busy", "gpu_idle", "gpu_wait"]
    print(f"{'seconds':8}", *(f"{metric:>10}" for metric in metrics), " kernels' flags")
    for name, run in runs.items():
        sums = (total(run.range, metric) for metric in metrics)
        cells = (f"{'-':>10}" if ns is None else f"{ns / 1e9:10.3f}" for ns in sums)
        flags = ", ".join(f"{count} {flag}" for flag, count in run.flags.items())
        print(f"{name:8}", *cells, f" {flags}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    variants.add_build_option(parser)
    parser.add_argument(
        "--seconds", type=positive, default=30, help="of steps with a share of 10%%"
    )
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="where to keep the profiles"
    )
    options = parser.parse_args()
    if not variants.has_torch():
        print("the accuracy of a timed share is skipped: this Python has no torch")
        return

    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        record_profiles(options.build, folder, options.seconds)
        runs = {name: Run(folder / file) for name, file in FILES.items()}
    print_errors(runs[ALL_TIMED], runs[TENTH_TIMED])
    print_laps(runs[ALL_TIMED], runs[TENTH_TIMED])
    print_totals(runs)


if __name__ == "__main__":
    run_benchmark(main)
