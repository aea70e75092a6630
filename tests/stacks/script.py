"""Python programs for `tmr run --stacks`. The argument names the function to run."""

import asyncio
import ctypes
import os
import random
import sys
import threading
import time


def series(terms):
    total = 0
    for i in range(terms):
        total += i * i
    return total


def heavy(terms=300_000):
    series(3 * terms)


def light(terms):
    series(terms)


def shares():
    end = time.thread_time() + 2
    while time.thread_time() < end:
        # Rounds of one length could keep step with the kernel's ticks.
        terms = random.randrange(200_000, 400_000)
        heavy(terms)
        light(terms)


def in_threads(*functions):
    threads = [threading.Thread(target=function) for function in functions]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def threaded_shares():
    in_threads(shares, shares)


def load_batch():
    time.sleep(0.5)  # the sleep


def größe_λ():
    ctypes.CDLL(os.environ["PLUGIN"]).enter(ctypes.c_double(300))  # the native call


def kinds_of_time():
    in_threads(load_batch)
    größe_λ()


def in_region():
    tmr = ctypes.CDLL(os.environ["LIBTMR"])

    def push(label):
        tmr.tmr_push(label)

    push(b"region")
    for _ in range(5):
        heavy()
    tmr.tmr_pop(b"region")


def cells():
    for i in range(8):
        exec(compile("heavy()", f"/cells/cell_{i}.py", "exec"))  # noqa: S102


def repeat_for_a_while(chore):
    def repeat():
        end = time.monotonic() + float(os.environ.get("STRESS_SECONDS", "3"))
        while time.monotonic() < end:
            chore()

    return repeat


def count_down(depth):
    if depth:
        yield from count_down(depth - 1)
    yield depth


async def await_down(depth):
    await (await_down(depth - 1) if depth else asyncio.sleep(0))


def raise_down(depth):
    return raise_down(depth - 1) if depth else 1 / depth


def catch():
    try:
        raise_down(300)
    except ZeroDivisionError:
        pass


def make_code():
    exec(f"def made_{time.monotonic_ns() % 50}(): return sum(range(99))", {})  # noqa: S102


def stress():
    chores = [
        lambda: list(count_down(60)),
        lambda: asyncio.run(await_down(40)),
        lambda: in_threads(lambda: series(20_000)),
        catch,
        make_code,
    ]
    in_threads(*map(repeat_for_a_while, chores))


globals()[sys.argv[1]]()
