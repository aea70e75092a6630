"""What `tmr run --stacks` costs a program that has one busy thread. Needs two cores.

The program runs twice at once, alone and under tmr, with both main threads on one core, so that they
meet the same noise. Their CPU times are what their run times would be with a core to spare. tmr's own
threads get the other core, and their time is given apart.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def move_helpers(process: subprocess.Popen[bytes], core: int) -> None:
    for thread in Path(f"/proc/{process.pid}/task").iterdir():
        if int(thread.name) != process.pid:
            os.sched_setaffinity(int(thread.name), {core})


def cpu_seconds(process: subprocess.Popen[bytes]) -> tuple[float, float]:
    """Of its main thread, and of all."""
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    nanoseconds = Path(f"/proc/{process.pid}/schedstat").read_text().split()[0]
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"{process.args!r} ended with status {process.returncode}")
    return int(nanoseconds) / 1e9, usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tmr", default="build/main/src/tmr")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("program", nargs="+")
    options = parser.parse_args()
    core, other_core, *_ = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, {core})
    ratios, helpers = [], []
    with tempfile.TemporaryDirectory() as folder:
        tmr = [options.tmr, "run", "--stacks", "-q", "-o", f"{folder}/p.json", "--"]
        for _ in range(options.rounds):
            runs = [
                subprocess.Popen(prefix + options.program, stdout=subprocess.DEVNULL)
                for prefix in [[], tmr]
            ]
            time.sleep(0.1)
            move_helpers(runs[1], other_core)
            (alone, _), (sampled, with_helpers) = map(cpu_seconds, runs)
            ratios.append(sampled / alone)
            helpers.append(with_helpers / sampled - 1)
    print(
        f"ratio {statistics.median(ratios):.3f} ({min(ratios):.3f} to {max(ratios):.3f})"
    )
    print(
        f"tmr's threads: {statistics.median(helpers):.1%} more, over twice the run's length"
    )


if __name__ == "__main__":
    main()
