"""What tracing and counting cost, beside no tool, CUPTI's bare records and other profilers."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import fmean, median

import variants
from variants import ALL_TIMED, BARE_RECORDS, COUNTERS, NO_TOOL, PROTON, TENTH_TIMED
from workers import (
    BenchmarkError,
    Round,
    Variant,
    Worker,
    ask_together,
    positive,
    run_benchmark,
    running,
    take_turns,
)


@dataclass(frozen=True)
class TorchLoad:
    # A turn must last about 100 ms, so that it holds one of the windows in which tmr times.
    steps: int
    rounds: int
    warm_up_steps: int = 0
    prepared_at_once: int | None = None  # as many as the GPU's memory allows


LAUNCH_BOUND = "launch-bound"
TORCH_LOADS = {
    # On a shared host these turns scatter by 10%, and the goals are a matter of 3 points.
    LAUNCH_BOUND: TorchLoad(steps=8, rounds=79, warm_up_steps=5),
    "gpu-bound": TorchLoad(steps=2, rounds=3, prepared_at_once=6),
}
CUDA_LOAD = "cuda"
CUDA_ROUNDS = 5
# In the order of cuda_worker.cu's answer, each with its decimals.
CUDA_COLUMNS = {
    "launch ns": 0,
    "graph node ns": 0,
    "region with no launch ns": 1,
    "20-kernel lap ms": 2,
}
EMPTY_REGION_COLUMN = 2


def by_variant(
    rounds: Sequence[Round], figure: Callable[[Worker], float]
) -> dict[str, list[float]]:
    figures: dict[str, list[float]] = {}
    for worker in rounds[0]:
        figures.setdefault(worker.name, []).append(figure(worker))
    return figures


def baselines(rounds: Sequence[Round]) -> list[float]:
    return [median(row[w][0] for w in row if w.name == NO_TOOL) for row in rounds]


def print_ratios(rounds: Sequence[Round]) -> dict[str, float]:
    """Compares the first figure of each answer, and returns each variant's median."""
    bases = baselines(rounds)
    medians = by_variant(
        rounds, lambda w: median(r[w][0] / b for r, b in zip(rounds, bases))
    )
    # A cost that comes in few turns, such as that of a full buffer, shows only in a mean.
    means = by_variant(rounds, lambda w: fmean(row[w][0] for row in rounds))
    print(
        f"  {'ratio to no tool':18} {'median':>7} {'by means':>9}   each process's median"
    )
    for name, ratios in medians.items():
        by_means = median(means[name]) / median(means[NO_TOOL])
        each = " ".join(f"{ratio:.3f}" for ratio in ratios)
        print(f"  {name:18} {median(ratios):7.3f} {by_means:9.3f}   {each}")
    return {name: median(ratios) for name, ratios in medians.items()}


def print_goals(ratios: dict[str, float]) -> None:
    if TENTH_TIMED in ratios:
        print(
            f"  a share of 10%: {ratios[TENTH_TIMED]:.3f} times no tool (goal: at most 1.03)"
        )
    for other, goal in (BARE_RECORDS, "at most +3"), (PROTON, "below 0"):
        if ALL_TIMED in ratios and other in ratios:
            points = 100 * (ratios[ALL_TIMED] - ratios[other])
            print(f"  all timed: {points:+.1f} points from {other} (goal: {goal})")
    if ALL_TIMED in ratios and variants.STACKS in ratios:
        points = 100 * (ratios[variants.STACKS] - ratios[ALL_TIMED])
        print(f"  stacks: {points:+.1f} points from tracing alone (goal: at most +5)")


def compare_on_torch(chosen: Sequence[Variant], options: argparse.Namespace) -> None:
    # The loads share their workers, since PyTorch is slow to start.
    with running(chosen, variants.TORCH_WORKER, options.processes) as workers:
        for name, load in TORCH_LOADS.items():
            if name not in options.load:
                continue
            ask_together(workers, f"prepare {name}", load.prepared_at_once)
            if load.warm_up_steps:
                ask_together(workers, f"time {load.warm_up_steps}")
            turns = take_turns(workers, f"time {load.steps}")
            rounds = list(islice(turns, options.rounds or load.rounds))
            print(
                f"{name}: a step takes {1e3 * median(baselines(rounds)):.2f} ms with no tool"
            )
            ratios = print_ratios(rounds)
            if name == LAUNCH_BOUND:
                print_goals(ratios)
            print(flush=True)


def cuda_rounds(
    chosen: Sequence[Variant], processes: int, options: argparse.Namespace
) -> list[Round]:
    command = [variants.built(options.build / "bench/bench_cuda_worker")]
    with running(chosen, command, processes) as workers:
        ask_together(workers, "time")
        return list(islice(take_turns(workers, "time"), options.rounds or CUDA_ROUNDS))


def cuda_column(rounds: Sequence[Round], column: int) -> dict[str, float]:
    figures = by_variant(
        rounds, lambda worker: median(row[worker][column] for row in rounds)
    )
    return {name: median(each) for name, each in figures.items()}


def print_cuda_rows(rounds: Sequence[Round]) -> None:
    columns = [cuda_column(rounds, column) for column in range(len(CUDA_COLUMNS))]
    for name in columns[0]:
        cells = (
            f"{column[name]:{len(title)}.{decimals}f}"
            for column, (title, decimals) in zip(columns, CUDA_COLUMNS.items())
        )
        print(f"  {name:18}", *cells, sep="  ", flush=True)


def compare_on_cuda(chosen: Sequence[Variant], options: argparse.Namespace) -> None:
    rounds = cuda_rounds(
        [v for v in chosen if v.name != COUNTERS], options.processes, options
    )
    print(f"{CUDA_LOAD}: an empty launch")
    print_ratios(rounds)
    for name, ns in cuda_column(rounds, EMPTY_REGION_COLUMN).items():
        if name in (ALL_TIMED, TENTH_TIMED):
            print(
                f"  a region with no launch, under {name}: {ns:.1f} ns (goal: under 100)"
            )
    print(f"\n  {'':18}", *CUDA_COLUMNS, sep="  ")
    print_cuda_rows(rounds)
    # Only one process can hold the GPU's counters, and it may slow the others.
    if counted := [variant for variant in chosen if variant.name == COUNTERS]:
        print_cuda_rows(cuda_rounds(counted, 1, options))


def ad_hoc_variant(text: str) -> Variant:
    name, equals, prefix = text.partition("=")
    if not name or not equals:
        raise argparse.ArgumentTypeError("expected NAME=SHELL_PREFIX")
    return Variant(name, prefix)


def parse_options() -> argparse.Namespace:
    loads = [*TORCH_LOADS, CUDA_LOAD]
    parser = argparse.ArgumentParser(description=__doc__)
    variants.add_build_option(parser)
    parser.add_argument("--load", nargs="+", choices=loads, default=loads)
    parser.add_argument(
        "--rounds", type=positive, help="by default, what suits each load"
    )
    parser.add_argument(
        "--processes", type=positive, default=3, help="for each variant"
    )
    parser.add_argument(
        "--only",
        nargs="*",
        metavar="NAME",
        help="the variants to run beside no tool and added ones",
    )
    parser.add_argument(
        "--add",
        action="append",
        default=[],
        type=ad_hoc_variant,
        metavar="NAME=SHELL_PREFIX",
        help="a further variant, such as 'old=old/tmr run -q -o none --'",
    )
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    for_torch, for_cuda = (
        variants.for_torch(options.build),
        variants.for_cuda(options.build),
    )
    known = {variant.name for variant in for_torch + for_cuda}
    wanted = known if options.only is None else {NO_TOOL, *options.only}
    if not wanted <= known:
        raise BenchmarkError(f"--only takes these names: {', '.join(sorted(known))}")
    if any(variant.name in known for variant in options.add):
        raise BenchmarkError(
            f"--add needs a name other than: {', '.join(sorted(known))}"
        )

    if TORCH_LOADS.keys() & options.load:
        if variants.has_torch():
            compare_on_torch(
                [v for v in for_torch if v.name in wanted] + options.add, options
            )
        else:
            print("PyTorch's loads are skipped: this Python has no torch")
    if CUDA_LOAD in options.load:
        compare_on_cuda(
            [v for v in for_cuda if v.name in wanted] + options.add, options
        )


if __name__ == "__main__":
    run_benchmark(main)
