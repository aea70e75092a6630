"""A rank that starts two workers, as a data loader does. The arguments are libtmr and how."""

import ctypes
import multiprocessing
import os
import sys
import time


def sleep_in(label, seconds):
    tmr = ctypes.CDLL(sys.argv[1])
    tmr.tmr_push(label)
    time.sleep(seconds)
    tmr.tmr_pop(label)


if __name__ == "__main__":
    sleep_in(b"step", 0.01 + 0.5 * int(os.environ["RANK"]))
    context = multiprocessing.get_context(sys.argv[2])
    workers = [context.Process(target=sleep_in, args=(b"step", 0.01)) for _ in range(2)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
