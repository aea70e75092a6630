"""Long-lived processes that take turns on the same cores, so that the machine's drift cancels.

A worker reads one request a line, and answers each with a line that starts with "answer". Its
first answer comes unasked: "ready PID", or "unavailable REASON". It exits at the end of its input.
"""

import argparse
import contextlib
import os
import random
import select
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

START_SECONDS = 180
ANSWER_SECONDS = 60
EXIT_SECONDS = 30
# One each for the main thread, PyTorch's autograd thread and CUPTI's, and one to spare.
CORE_COUNT = 4


class BenchmarkError(Exception):
    pass


@dataclass(frozen=True)
class Variant:
    """One way to run a worker: shell text before its command, and arguments after it."""

    name: str
    prefix: str = ""
    arguments: tuple[str, ...] = ()
    needs_hardware: bool = False  # which only one process can have


class Worker:
    def __init__(self, variant: Variant, command: Sequence[str]) -> None:
        self.name = variant.name
        self._pid = 0
        self._unread = b""
        self._shell = subprocess.Popen(
            f"{variant.prefix} {shlex.join([*command, *variant.arguments])}",
            shell=True,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # The threads of an OpenMP pool would spin into the next worker's turn.
            env={**os.environ, "OMP_NUM_THREADS": "1"},
            start_new_session=True,
        )
        assert self._shell.stdin and self._shell.stdout
        self._requests, self._output = self._shell.stdin, self._shell.stdout

    def await_start(self) -> str | None:
        """Returns the reason if the worker's tool is unavailable."""
        state, _, detail = self._await_answer(START_SECONDS).partition(" ")
        if state != "ready":
            return detail
        self._pid = int(detail)
        return None

    def send(self, request: str) -> None:
        # Waiting for the answer reports a worker that has died.
        with contextlib.suppress(BrokenPipeError):
            self._requests.write(f"{request}\n".encode())

    def receive(self) -> list[float]:
        return [float(word) for word in self._await_answer(ANSWER_SECONDS).split()]

    def ask(self, request: str) -> list[float]:
        self.send(request)
        return self.receive()

    def pin(self, cpus: set[int]) -> None:
        """Binds every thread. Later threads inherit the binding."""
        for thread in Path(f"/proc/{self._pid}/task").glob("*"):
            with contextlib.suppress(ProcessLookupError):
                os.sched_setaffinity(int(thread.name), cpus)

    def dismiss(self) -> None:
        self._requests.close()

    def await_exit(self) -> int:
        try:
            return self._shell.wait(EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            raise self._error(f"did not exit in {EXIT_SECONDS} s") from None

    def kill(self) -> None:
        if self._shell.poll() is None:
            os.killpg(self._shell.pid, signal.SIGKILL)

    def _await_answer(self, seconds: int) -> str:
        deadline = time.monotonic() + seconds
        while True:
            while b"\n" in self._unread:
                line, _, self._unread = self._unread.partition(b"\n")
                text = line.decode(errors="replace")
                if text.startswith("answer"):
                    return text.removeprefix("answer").strip()
                print(f"{self.name}: {text}", file=sys.stderr)
            left = deadline - time.monotonic()
            if left <= 0 or not select.select([self._output], [], [], left)[0]:
                raise self._error(f"gave no answer in {seconds} s")
            more = self._output.read(4096)
            if not more:
                raise self._error(f"died with status {self.await_exit()}")
            self._unread += more

    def _error(self, problem: str) -> BenchmarkError:
        return BenchmarkError(
            f'a worker of "{self.name}" {problem}: {self._shell.args!s}'
        )


@contextlib.contextmanager
def running(
    variants: Sequence[Variant], command: Sequence[str], processes: int
) -> Iterator[list[Worker]]:
    """Starts all workers at once, and gives those whose tool is available."""
    workers: list[Worker] = []
    try:
        for variant in variants:
            count = 1 if variant.needs_hardware else processes
            workers.extend(Worker(variant, command) for _ in range(count))
        skipped = {
            w.name: reason for w in workers if (reason := w.await_start()) is not None
        }
        for name, reason in skipped.items():
            print(f"{name} is skipped: {reason}")
        yield [worker for worker in workers if worker.name not in skipped]
        for worker in workers:
            worker.dismiss()
        for worker in workers:
            if status := worker.await_exit():
                print(
                    f'a worker of "{worker.name}" exited with {status}', file=sys.stderr
                )
    finally:
        for worker in workers:
            worker.kill()


def ask_together(
    workers: Sequence[Worker], request: str, at_once: int | None = None
) -> None:
    """For warming up, where workers may disturb each other."""
    size = at_once or len(workers)
    for first in range(0, len(workers), size):
        group = workers[first : first + size]
        for worker in group:
            worker.send(request)
        for worker in group:
            worker.receive()


def choose_cpus() -> set[int]:
    """One CPU from each of the last cores, since the first ones take most interrupts."""
    cores: dict[str, int] = {}
    for cpu in sorted(os.sched_getaffinity(0)):
        siblings = Path(
            f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list"
        )
        cores.setdefault(siblings.read_text() if siblings.exists() else str(cpu), cpu)
    return set(list(cores.values())[-CORE_COUNT:])


Round = dict[Worker, list[float]]


def take_turns(workers: Sequence[Worker], request: str) -> Iterator[Round]:
    """Gives round after round of answers, each taken in a new order."""
    cpus = choose_cpus()
    for worker in workers:
        worker.pin(cpus)
    while True:
        shuffled = random.sample(workers, len(workers))
        answers = {worker: worker.ask(request) for worker in shuffled}
        yield {worker: answers[worker] for worker in workers}


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def run_benchmark(main: Callable[[], None]) -> None:
    # Leaving by an exception takes the workers along.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("terminated"))
    try:
        main()
    except BenchmarkError as error:
        sys.exit(f"{Path(sys.argv[0]).name}: {error}")
