"""A worker, as workers.py describes them, that trains a small transformer.

prepare LOAD   builds the model and loads its kernels
time STEPS     runs one step to warm the caches, and answers with the mean seconds of STEPS more
"""

import argparse
import contextlib
import os
import sys
import tempfile
import time

import torch


class Training:
    def __init__(self, load: str) -> None:
        self._is_large = load == "gpu-bound"
        if self._is_large:
            sequences, length, width, heads, dtype = 128, 512, 1024, 16, torch.bfloat16
        else:
            sequences, length, width, heads, dtype = 16, 64, 256, 4, torch.float32
        layer = torch.nn.TransformerEncoderLayer(
            d_model=width, nhead=heads, dim_feedforward=4 * width, batch_first=True
        )
        self._model = torch.nn.TransformerEncoder(layer, num_layers=4).to("cuda", dtype)
        self._optimizer = torch.optim.AdamW(self._model.parameters())
        self._batch = torch.randn(sequences, length, width, device="cuda", dtype=dtype)
        # One layer has all the kernels, in a fraction of the memory.
        self._step(self._model.layers[0])
        self._make_room()

    def seconds_per_step(self, steps: int) -> float:
        self._step(self._model)
        began = time.perf_counter()
        for _ in range(steps):
            self._step(self._model)
        seconds = time.perf_counter() - began
        self._make_room()
        return seconds / steps

    def _step(self, module: torch.nn.Module) -> None:
        loss = module(self._batch).square().mean()
        loss.backward()
        self._optimizer.step()
        self._optimizer.zero_grad()
        torch.cuda.synchronize()

    def _make_room(self) -> None:
        # A large step takes over 10 GB, which not all workers can keep at once.
        if self._is_large:
            torch.cuda.empty_cache()


class TorchProfiler:
    """It keeps every record, and stops tracing when its buffers are full, so it is restarted."""

    MOST_STEPS = 300

    def __init__(self) -> None:
        self._start()

    def expect(self, steps: int) -> None:
        if self._steps + steps > self.MOST_STEPS:
            self._profile.stop()
            self._start()
        self._steps += steps

    def _start(self) -> None:
        self._steps = 0
        self._profile = torch.profiler.profile(
            activities=[torch.profiler.ProfilerActivity.CUDA]
        )
        self._profile.start()


def start_proton() -> None:
    from triton import profiler

    profiler.start(
        os.path.join(tempfile.gettempdir(), f"proton-{os.getpid()}"), context="shadow"
    )


def answer(*words: object) -> None:
    print("answer", *words, flush=True)


def serve(torch_profiler: TorchProfiler | None, range_name: str | None) -> None:
    for request in sys.stdin:
        verb, argument = request.split()
        if verb == "prepare":
            training = Training(argument)
            answer()
            continue
        steps = int(argument)
        if torch_profiler:
            torch_profiler.expect(steps + 1)
        with (
            torch.cuda.nvtx.range(range_name)
            if range_name
            else contextlib.nullcontext()
        ):
            seconds = training.seconds_per_step(steps)
        answer(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", choices=["proton", "torch.profiler"])
    parser.add_argument("--range", help="the name of an NVTX range around each turn")
    options = parser.parse_args()

    torch.zeros(1, device="cuda")  # The peers attach to a context that exists.
    try:
        if options.peer == "proton":
            start_proton()
        torch_profiler = TorchProfiler() if options.peer == "torch.profiler" else None
    except ImportError as error:
        answer("unavailable", *str(error).split())
        return
    answer("ready", os.getpid())
    serve(torch_profiler, options.range)
    if options.peer:
        os._exit(0)  # Nobody reads a peer's profile, which is slow to write.


if __name__ == "__main__":
    main()
