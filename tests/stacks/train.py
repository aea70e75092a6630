"""A training loop over the fake PyTorch, which is in the current folder."""

import ctypes
import os
import runpy
import time

torch = ctypes.CDLL("torch/lib/libtorch_cpu.so", ctypes.RTLD_GLOBAL)
backward = runpy.run_path(os.path.abspath("torch/autograd/graph.py"))[
    "_engine_run_backward"
]
tmr = ctypes.CDLL(os.environ["LIBTMR"])


def attention():
    torch.run_operator()  # attention's


def linear():
    torch.run_operator()  # linear's


def model():
    attention()
    linear()
    linear()


def train():
    for _ in range(3):
        model()
        backward(torch)


@ctypes.CFUNCTYPE(None)
def after_backward():
    tmr.tmr_push(b"hook")
    torch.fake_launch(b"hook's kernel", ctypes.c_uint64(500))
    time.sleep(0.03)  # long enough to be seen here
    tmr.tmr_pop(b"hook")


torch.set_hook(after_backward)
tmr.tmr_push(b"run")
train()
tmr.tmr_pop(b"run")
