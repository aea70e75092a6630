"""What a lap of tmr.region costs. Run it with the build's python folder in PYTHONPATH.

Each figure is the median of short rounds, less the same loop with no region. The cases take
turns, so that all meet the same noise. It fails if an ordinary lap is above the goal.
"""

import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext

import tmr

GOAL_NS = 250
LAPS = 5000
ROUNDS = 200


def nothing() -> None:
    pass


timed_nothing = tmr.region("decorated")(nothing)


def empty_loop() -> None:
    for _ in range(LAPS):
        pass


def block() -> None:
    for _ in range(LAPS):
        with tmr.region("block"):
            pass


def kept_block() -> None:
    region = tmr.region("kept", "wall_clock")
    for _ in range(LAPS):
        with region:
            pass


def null_context() -> None:
    context = nullcontext()
    for _ in range(LAPS):
        with context:
            pass


def with_block_inside() -> None:
    with tmr.region("in a function"):
        pass


def calls_of(function: Callable[[], None]) -> Callable[[], None]:
    def loop() -> None:
        for _ in range(LAPS):
            function()

    return loop


def spans() -> None:
    def generator() -> Iterator[None]:
        for _ in range(LAPS):
            with tmr.region("span"):
                yield

    for _ in generator():
        pass


def deep_block(depth: int = 50) -> None:
    return deep_block(depth - 1) if depth else block()


def in_span(loop: Callable[[], None]) -> Callable[[], None]:
    def generator() -> Iterator[None]:
        with tmr.region("around"):
            loop()
            yield

    def run() -> None:
        list(generator())

    return run


def nanoseconds(loop: Callable[[], None]) -> float:
    began = time.thread_time_ns()
    loop()
    return (time.thread_time_ns() - began) / LAPS


def main() -> None:
    tmr.set("TMR_OUTPUT", "none")
    tmr.set("TMR_REPORT", "none")
    bare_calls = calls_of(nothing)
    ordinary = {
        "with tmr.region(label)": (block, empty_loop),
        "the same, once in each call": (calls_of(with_block_inside), bare_calls),
        "with a region that is kept": (kept_block, empty_loop),
        "a decorated function": (calls_of(timed_nothing), bare_calls),
    }
    cases = ordinary | {
        "a block that yields (a span)": (spans, empty_loop),
        "a block while a span is open": (in_span(block), empty_loop),
        "the same, 50 calls deeper": (in_span(deep_block), empty_loop),
        "for scale, nullcontext": (null_context, empty_loop),
    }
    costs: dict[str, list[float]] = {name: [] for name in cases}
    for _ in range(ROUNDS):
        for name, (loop, baseline) in cases.items():
            costs[name].append(nanoseconds(loop) - nanoseconds(baseline))
    print(f"Python {sys.version.split()[0]}, ns a lap")
    for name, rounds in costs.items():
        print(f"{name:32}{statistics.median(rounds):6.0f}")
    if any(statistics.median(costs[name]) > GOAL_NS for name in ordinary):
        sys.exit(f"an ordinary lap is above the goal of {GOAL_NS} ns")


if __name__ == "__main__":
    main()
