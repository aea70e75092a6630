"""Keeps the regions of coroutines and generators apart.

libtmr has one stack of regions for each thread. A region that is open at a yield or an
await cannot be on it, or it would hold whatever the thread runs meanwhile. So it becomes
a span, which libtmr times off the stack, and is noted here under its Python frame.

While any span is open, each new region looks among its callers for the span that it is in,
and goes below that by tmr_adopt(). At other times native/nesting.c needs none of this.

Only that file opens and closes a span, and one that is not open counts for nothing here.
So a KeyboardInterrupt may cut any of these functions short.
"""

import sys
from contextvars import ContextVar
from threading import get_ident
from types import FrameType

from . import _blocks, _native


class Span:
    def __init__(self, region: _native.Region, outer: "Span | None") -> None:
        self.region = region
        self.outer = outer
        self.handle: bytes | None = None  # libtmr's, while the span is open
        self.thread = get_ident()
        self.frame_ids: set[int] = set()
        # Only where no `with` statement is sure to end the span before its frame ends.
        self.kept_frame: FrameType | None = None
        self.outer_in_task: Span | None = None


# By id, since a reference to a frame could keep an abandoned generator from being closed.
_spans_by_frame: dict[int, list[Span]] = {}

# A new asyncio task inherits this, and has no frame of its creator among its callers.
_task_span: ContextVar[Span | None] = ContextVar("tmr_span", default=None)


def begin_spans_again() -> None:
    for span in _open_spans():
        _native.begin_span_again(span)


def abandon_all() -> None:
    """For a forked worker, which never returns to the frames that it has inherited."""
    for span in _open_spans():
        span.handle = None
    _native.abandon_laps_and_spans()


def find_span(
    frame: FrameType | None,
    limit: FrameType | None,
    region: _native.Region | None = None,
) -> Span | None:
    """The innermost one of `frame` and its callers short of `limit`; of `region`, if given."""
    while frame and frame is not limit:
        if spans := _spans_by_frame.get(id(frame)):
            for span in reversed(spans):
                if span.handle and (region is None or span.region is region):
                    return span
        frame = frame.f_back
    return None


def _open_spans() -> list[Span]:
    lists = list(_spans_by_frame.values())
    return list(dict.fromkeys(s for spans in lists for s in spans if s.handle))


def _open_task_span() -> Span | None:
    span = _task_span.get()
    while span and not span.handle:
        span = span.outer_in_task
    return span


def _span_around(
    frame: FrameType | None, lap_frame: FrameType | None, lap_span: Span | None
) -> Span | None:
    """The lap is the thread's innermost, and knows the answer from its frame outwards."""
    found = find_span(frame, lap_frame) or lap_span
    of_task = outer = _open_task_span()
    # The callers may lead out of the task, to a span that holds the whole event loop.
    while found and outer and outer is not found:
        outer = outer.outer
    return of_task if outer else found


def _prepare(
    frame: FrameType | None,
    region: _native.Region,
    lap_frame: FrameType | None,
    lap_span: Span | None,
) -> tuple[Span | None, FrameType | None, Span | None]:
    """The span around a new region, the frame that runs its block, and any span to open."""
    around = _span_around(frame, lap_frame, lap_span)
    if frame is None:
        return around, None, None
    owner, suspends = _blocks.find_owner(frame)
    return (
        around,
        owner,
        _note(Span(region, around), frame, owner) if suspends else None,
    )


def _note(span: Span, opener: FrameType, owner: FrameType) -> Span:
    span.frame_ids.add(id(owner))
    if opener is not owner and _blocks.block_suspends(opener):
        span.frame_ids.add(id(opener))
    if _blocks.block_suspends(owner) is None:
        span.kept_frame = owner
    if owner.f_code.co_flags & _blocks.COROUTINE and _is_in_asyncio():
        span.outer_in_task = _open_task_span()
        _task_span.set(span)
    for frame_id in span.frame_ids:
        earlier = _spans_by_frame.get(frame_id, ())  # less any that an interrupt left
        _spans_by_frame[frame_id] = [*(s for s in earlier if s.handle), span]
    return span


def _is_in_asyncio() -> bool:
    """Coroutines that are resumed by hand share one context."""
    asyncio = sys.modules.get("asyncio")
    return asyncio is not None and asyncio._get_running_loop() is not None


def _span_to_end(
    frame: FrameType | None, region: _native.Region, lap_frame: FrameType | None
) -> Span | None:
    """There is a `lap_frame` if the thread's innermost lap is one of this region."""
    found = find_span(frame, lap_frame, region)
    if found or lap_frame:
        return found
    # Another function than its own may end a span, as through an ExitStack.
    for span in reversed(_open_spans()):
        if span.kept_frame and span.region is region and span.thread == get_ident():
            return span
    return None


def _forget(span: Span) -> None:
    for frame_id in span.frame_ids:
        spans = _spans_by_frame.get(frame_id, [])
        if span in spans:
            spans.remove(span)
        if not spans:
            _spans_by_frame.pop(frame_id, None)
    span.kept_frame = span.outer = None


_native.set_hooks(_blocks.is_plain, _span_around, _prepare, _span_to_end, _forget)
