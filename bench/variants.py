"""The workers' commands, and the tools that they run under."""

import argparse
import importlib.util
import shlex
import sys
from pathlib import Path

from workers import BenchmarkError, Variant

NO_TOOL = "none"
BARE_RECORDS = "records"
BARE_CALLBACK = "records+callback"
BETWEEN_WINDOWS = "records-off"
ALL_TIMED = "tmr"
TENTH_TIMED = "tmr-10%"
STACKS = "tmr-stacks"
LINES = "tmr-lines"
COUNTERS = "counters"
PROTON = "proton"
TORCH_PROFILER = "torch.profiler"

TORCH_WORKER = [sys.executable, str(Path(__file__).with_name("torch_worker.py"))]
SHARES = {ALL_TIMED: "TMR_GPU_TIMED_SHARE=100%", TENTH_TIMED: "TMR_GPU_TIMED_SHARE=10%"}


def add_build_option(parser: argparse.ArgumentParser) -> None:
    default = Path(__file__).parents[1] / "build/main"
    parser.add_argument(
        "--build", type=Path, default=default, help="CMake's build folder"
    )


def has_torch() -> bool:
    return importlib.util.find_spec("torch") is not None


def built(path: Path) -> str:
    if not path.exists():
        raise BenchmarkError(f"{path} has not been built")
    return str(path.resolve())


def under_tmr_run(build: Path, name: str, output: str = "none") -> Variant:
    flags = {STACKS: ["--stacks"], LINES: ["--lines"]}.get(name, [])
    command = [built(build / "src/tmr"), "run", *flags, "-q", "-o", output, "--"]
    prefix = f"{SHARES.get(name, SHARES[ALL_TIMED])} {shlex.join(command)}"
    return Variant(name, prefix, needs_hardware=name == LINES)


def bare_records(build: Path) -> str:
    return f"CUDA_INJECTION64_PATH={shlex.quote(built(build / 'bench/libbench_bare_records.so'))}"


def for_torch(build: Path) -> list[Variant]:
    return [
        Variant(NO_TOOL),
        Variant(BARE_RECORDS, bare_records(build)),
        Variant(BETWEEN_WINDOWS, f"BARE_BETWEEN_WINDOWS=1 {bare_records(build)}"),
        under_tmr_run(build, ALL_TIMED),
        under_tmr_run(build, TENTH_TIMED),
        under_tmr_run(build, STACKS),
        under_tmr_run(build, LINES),
        *(
            Variant(peer, arguments=("--peer", peer))
            for peer in (PROTON, TORCH_PROFILER)
        ),
    ]


def for_cuda(build: Path) -> list[Variant]:
    return [
        Variant(NO_TOOL),
        Variant(BARE_RECORDS, bare_records(build)),
        Variant(BARE_CALLBACK, f"BARE_CALLBACK=1 {bare_records(build)}"),
        Variant(BETWEEN_WINDOWS, f"BARE_BETWEEN_WINDOWS=1 {bare_records(build)}"),
        *(
            Variant(name, f"{share} TMR_COMPONENTS=wall_clock,cupti_activity")
            for name, share in SHARES.items()
        ),
        Variant(COUNTERS, "TMR_COMPONENTS=wall_clock,cupti_perfworks"),
    ]
