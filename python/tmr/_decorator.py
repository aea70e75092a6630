"""A region as a decorator. The result is the same kind of function as the original."""

import functools
import inspect
import sys
from collections.abc import AsyncGenerator, Callable, Generator
from typing import Any

from . import _native, _nesting

Function = Callable[..., Any]


def decorate(region: _native.Region, function: Any) -> Any:
    if isinstance(function, (staticmethod, classmethod)):
        return type(function)(decorate(region, function.__func__))
    if isinstance(function, type) or not callable(function):
        raise TypeError(f"a region decorates a function, not {function!r}")
    if inspect.iscoroutinefunction(function):
        timed = _time_coroutine(region, function)
    elif inspect.isasyncgenfunction(function):
        timed = _time_async_generator(region, function)
    elif inspect.isgeneratorfunction(function):
        timed = _time_generator(region, function)
    else:
        timed = _native.TimedFunction(region, function)
    return functools.update_wrapper(timed, function)


class _Steps(Generator[Any, Any, Any]):
    """Runs each step of a generator or coroutine below the caller's span.

    That puts there what Python does not see: regions of C code, GPU work and samples.
    """

    def __init__(self, inner: Any) -> None:
        self._inner = inner
        self._span = _nesting.innermost_span_of(sys._getframe(1))

    def _step(self, method: Function, *arguments: Any) -> Any:
        if self._span is None:  # contextlib has made the generator a context manager
            return method(*arguments)
        return _nesting.call_below(self._span, method, *arguments)

    def send(self, value: Any) -> Any:
        return self._step(self._inner.send, value)

    def throw(self, *exception: Any) -> Any:
        return self._step(self._inner.throw, *exception)

    def close(self) -> None:
        self._step(self._inner.close)

    def __await__(self) -> Generator[Any, Any, Any]:
        return self


def _time_generator(region: _native.Region, function: Function) -> Function:
    def timed(*arguments: Any, **keywords: Any) -> Generator[Any, Any, Any]:
        with region:
            return (yield from _Steps(function(*arguments, **keywords)))

    return timed


def _time_coroutine(region: _native.Region, function: Function) -> Function:
    async def timed(*arguments: Any, **keywords: Any) -> Any:
        with region:
            return await _Steps(function(*arguments, **keywords))

    return timed


def _time_async_generator(region: _native.Region, function: Function) -> Function:
    async def timed(*arguments: Any, **keywords: Any) -> AsyncGenerator[Any, Any]:
        with region:
            generator = function(*arguments, **keywords)
            step = _first_step(generator)
            while True:
                try:
                    item = await _Steps(step)
                except StopAsyncIteration:
                    return
                try:
                    step = generator.asend((yield item))
                except GeneratorExit:
                    await _Steps(generator.aclose())
                    raise
                except BaseException as error:  # noqa: BLE001
                    step = generator.athrow(error)

    return timed


def _first_step(generator: AsyncGenerator[Any, Any]) -> Any:
    """Hides the generator from the event loop, which would close it while its wrapper does."""
    hooks = sys.get_asyncgen_hooks()
    sys.set_asyncgen_hooks(None, lambda generator: None)
    try:
        return generator.asend(None)
    finally:
        sys.set_asyncgen_hooks(*hooks)
