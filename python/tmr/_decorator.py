"""A region as a decorator. The result is the same kind of function as the original."""

import functools
import inspect
import sys
import types
import warnings
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from typing import Any

from . import _blocks, _native, _nesting

Function = Callable[..., Any]

# Results whose work is still to come.
_DEFERRED = (
    Coroutine,
    Generator,
    AsyncGenerator,
    AbstractContextManager,
    AbstractAsyncContextManager,
)


def decorate(region: _native.Region, function: Any) -> Any:
    if isinstance(function, (staticmethod, classmethod)):
        return type(function)(decorate(region, function.__func__))
    if isinstance(function, type) or not callable(function):
        raise TypeError(f"a region decorates a function, not {function!r}")
    bodies = function, type(function).__call__
    if any(map(inspect.iscoroutinefunction, bodies)):
        timed = _time_coroutine(region, function)
    elif any(map(inspect.isasyncgenfunction, bodies)):
        timed = _time_async_generator(region, function)
    elif any(map(inspect.isgeneratorfunction, bodies)):
        timed = _time_generator(region, function)
    else:
        timed = _time_function(region, function)
    return functools.update_wrapper(timed, function)


def _flags_of(function: Function) -> int:
    return getattr(getattr(function, "__code__", None), "co_flags", 0)


class _Steps:
    """Runs each step of a generator or coroutine below a span.

    That puts there what Python does not see: regions of C code, GPU work and samples.
    The methods are slots that hold C functions, so that they add no frames to the stack.
    """

    __slots__ = ("__next__", "close", "send", "throw")

    def __init__(self, span: _nesting.Span, inner: Any) -> None:
        below = _native.call_below
        self.__next__ = functools.partial(below, span, inner.send, None)
        self.send = functools.partial(below, span, inner.send)
        self.throw = functools.partial(below, span, inner.throw)
        self.close = functools.partial(below, span, inner.close)

    def __iter__(self) -> "_Steps":
        return self

    __await__ = __iter__


def _below_own_span(inner: Any) -> Any:
    """The caller has no span if contextlib has made it a context manager."""
    caller = sys._getframe(1)
    span = _nesting.find_span(caller, caller.f_back)
    return _Steps(span, inner) if span else inner


def _time_function(region: _native.Region, function: Function) -> Function:
    # Only a result tells whether the decorator in between runs what it wraps to its end.
    may_defer = _flags_of(inspect.unwrap(function)) & _blocks.RESUMABLE

    def timed(*arguments: Any, **keywords: Any) -> Any:
        with region:
            result = function(*arguments, **keywords)
        if may_defer and isinstance(result, _DEFERRED):
            warnings.warn(
                f"tmr.region times only the making of this {type(result).__name__}; "
                "put it below the other decorators, next to the def",
                RuntimeWarning,
                stacklevel=2,
            )
        return result

    return timed


def _time_generator(region: _native.Region, function: Function) -> Function:
    def timed(*arguments: Any, **keywords: Any) -> Generator[Any, Any, Any]:
        with region:
            return (yield from _below_own_span(function(*arguments, **keywords)))

    is_awaitable = _flags_of(function) & inspect.CO_ITERABLE_COROUTINE
    return types.coroutine(timed) if is_awaitable else timed


def _time_coroutine(region: _native.Region, function: Function) -> Function:
    async def timed(*arguments: Any, **keywords: Any) -> Any:
        with region:
            return await _below_own_span(function(*arguments, **keywords))

    return timed


def _time_async_generator(region: _native.Region, function: Function) -> Function:
    async def timed(*arguments: Any, **keywords: Any) -> AsyncGenerator[Any, Any]:
        with region:
            generator = function(*arguments, **keywords)
            step = _first_step(generator)
            while True:
                try:
                    item = await _below_own_span(step)
                except StopAsyncIteration:
                    return
                try:
                    step = generator.asend((yield item))
                except GeneratorExit:
                    await _below_own_span(generator.aclose())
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
