"""Keeps the regions of coroutines and generators apart.

libtmr has one stack of regions for each thread. A region that is open at a yield or an
await cannot be on it, or it would hold whatever the thread runs meanwhile. So it becomes
a span, which libtmr times off the stack, and is noted here under its Python frame.

While any span is open, each new region looks among its callers for the span that it is in,
and goes below that by tmr_adopt(). At other times native/nesting.c needs none of this.
"""

import sys
import threading
from collections.abc import Callable
from contextvars import ContextVar
from types import FrameType
from typing import Any

from . import _blocks, _native


class Span:
    def __init__(self, region: _native.Region, handle: bytes) -> None:
        self.region = region
        self.handle = handle
        self.is_open = True
        self.frame_ids: set[int] = set()
        # Only where no `with` statement is sure to end the span before its frame ends.
        self.kept_frame: FrameType | None = None
        self.outer_in_task: Span | None = None


# A region that began while some span was open, its frame, the span that it is in, and
# whether it has adopted that. The region is None for a call_below().
_Lap = tuple[_native.Region | None, FrameType | None, Span | None, bool]
_NO_LAP: _Lap = (None, None, None, False)


class _Thread(threading.local):
    def __init__(self) -> None:
        self.laps: list[_Lap] = []


_thread = _Thread()

# By id, since a reference to a frame could keep an abandoned generator from being closed.
_spans_by_frame: dict[int, list[Span]] = {}

# A new asyncio task inherits this, and has no frame of its creator among its callers.
_task_span: ContextVar[Span | None] = ContextVar("tmr_span", default=None)


def innermost_span_of(frame: FrameType) -> Span | None:
    spans = _spans_by_frame.get(id(frame))
    return spans[-1] if spans else None


def call_below(span: Span, function: Callable[..., Any], *arguments: Any) -> Any:
    _push_lap(None, sys._getframe(), span)
    try:
        return function(*arguments)
    finally:
        _pop_lap()


def begin_spans_again() -> None:
    for span in _open_spans():
        span.handle = _native.begin_span_again(span.handle)


def forget_all() -> None:
    """For a forked worker, which never returns to the frames that it has inherited."""
    for span in _open_spans():
        span.is_open = False
    _spans_by_frame.clear()
    _thread.laps.clear()
    _native.track(-_native.track(0))


def _open_spans() -> list[Span]:
    lists = list(_spans_by_frame.values())
    return list(dict.fromkeys(span for spans in lists for span in spans))


def _open_task_span() -> Span | None:
    span = _task_span.get()
    while span and not span.is_open:
        span = span.outer_in_task
    return span


def _span_around(frame: FrameType | None) -> Span | None:
    _, lap_frame, lap_span, _ = _thread.laps[-1] if _thread.laps else _NO_LAP
    while frame and frame is not lap_frame:
        if spans := _spans_by_frame.get(id(frame)):
            return spans[-1]
        frame = frame.f_back
    return lap_span or _open_task_span()


def _adopt(span: Span | None) -> bool:
    """Does nothing if the thread is below the span already."""
    laps = _thread.laps
    if span is None or (laps and laps[-1][2] is span):
        return False
    return _native.adopt(span.handle)


def _adopt_span(frame: FrameType | None) -> bool:
    return _adopt(_span_around(frame))


def _push_lap(
    region: _native.Region | None, frame: FrameType | None, span: Span | None
) -> None:
    _thread.laps.append((region, frame, span, _adopt(span)))
    _native.track(1)


def _pop_lap() -> None:
    _, _, _, adopted = _thread.laps.pop()
    if adopted:
        _native.unadopt()
    _native.track(-1)


def _enter_lap(frame: FrameType | None, region: _native.Region) -> bool:
    if _spans_by_frame or _thread.laps:
        _push_lap(region, frame, _span_around(frame))
    return True


def _enter_block(frame: FrameType | None, region: _native.Region) -> bool:
    """Answers whether the caller is to start an ordinary lap."""
    if frame is None:
        return _enter_lap(None, region)
    owner, suspends = _blocks.find_owner(frame)
    if not suspends:
        return _enter_lap(owner, region)
    _begin_span(frame, owner, region)
    return False


def _begin_span(opener: FrameType, owner: FrameType, region: _native.Region) -> None:
    adopted = _adopt_span(opener)
    span = Span(region, _native.begin_span(region))
    if adopted:
        _native.unadopt()
    span.frame_ids.add(id(owner))
    if opener is not owner and _blocks.block_suspends(opener):
        span.frame_ids.add(id(opener))
    if _blocks.block_suspends(owner) is None:
        span.kept_frame = owner
    for frame_id in span.frame_ids:
        _spans_by_frame.setdefault(frame_id, []).append(span)
    _native.track(1)
    if owner.f_code.co_flags & _blocks.COROUTINE and _is_in_asyncio():
        span.outer_in_task = _open_task_span()
        _task_span.set(span)


def _is_in_asyncio() -> bool:
    """Coroutines that are resumed by hand share one context."""
    asyncio = sys.modules.get("asyncio")
    return asyncio is not None and asyncio._get_running_loop() is not None


def _end_span(span: Span) -> None:
    _native.end_span(span.handle)
    span.is_open = False
    span.kept_frame = None
    for frame_id in span.frame_ids:
        _spans_by_frame[frame_id].remove(span)
        if not _spans_by_frame[frame_id]:
            del _spans_by_frame[frame_id]
    _native.track(-1)


def _find_span(
    region: _native.Region, frame: FrameType | None, limit: FrameType | None
) -> Span | None:
    while frame and frame is not limit:
        for span in reversed(_spans_by_frame.get(id(frame), ())):
            if span.region is region:
                return span
        frame = frame.f_back
    return None


def _find_handed_over_span(region: _native.Region) -> Span | None:
    """One that another function ends, as it may through an ExitStack."""
    spans = reversed(_open_spans())
    return next((s for s in spans if s.kept_frame and s.region is region), None)


def _leave(frame: FrameType | None, region: _native.Region) -> None:
    laps = _thread.laps
    is_lap = bool(laps) and laps[-1][0] is region
    if span := _find_span(region, frame, laps[-1][1] if is_lap else None):
        _end_span(span)
    elif is_lap:
        _native.stop(region)
        _pop_lap()
    elif span := _find_handed_over_span(region):
        _end_span(span)
    else:
        _native.stop(region)


_native.set_hooks(_blocks.is_plain, _enter_block, _enter_lap, _leave, _adopt_span)
