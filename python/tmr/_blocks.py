"""Tells from the bytecode whether a `with` block holds a yield or an await."""

import dis
from itertools import pairwise
from types import CodeType, FrameType

# CO_GENERATOR, CO_COROUTINE and CO_ASYNC_GENERATOR, without the time to import inspect.
RESUMABLE = 0x20 | 0x80 | 0x200
COROUTINE = 0x80

# These enter a context manager for their caller's block.
_ENTERING = {"__enter__", "__aenter__", "enter_context", "enter_async_context"}
_SUSPENDING = {"YIELD_VALUE", "YIELD_FROM"}
_MOST_KNOWN = 4096

# By id, since code is slow to hash. An entry keeps its code alive.
_known: dict[int, tuple[CodeType, dict[int, bool]]] = {}


def is_plain(code: CodeType) -> bool:
    """Whether no region that this code enters can be open at a yield or an await."""
    if code.co_name in _ENTERING or "__enter__" in code.co_names:
        return False
    if not code.co_flags & RESUMABLE:
        return True
    blocks = _blocks_of(code).values()
    return bool(blocks) and not any(blocks)


def find_owner(frame: FrameType) -> tuple[FrameType, bool]:
    """The frame that runs the block which `frame` is entering, and if it may suspend there.

    That is a caller if `frame` belongs to a context manager which wraps a region.
    """
    while True:
        code, caller = frame.f_code, frame.f_back
        is_resumable = bool(code.co_flags & RESUMABLE)
        is_wrapper = code.co_name in _ENTERING or (
            caller is not None and caller.f_code.co_name in _ENTERING
        )
        if not (is_resumable or is_wrapper) or block_suspends(frame) is False:
            return frame, False
        if caller is None or not is_wrapper:
            return frame, is_resumable
        frame = caller


def block_suspends(frame: FrameType) -> bool | None:
    """None unless the frame is entering a `with` statement."""
    return _blocks_of(frame.f_code).get(frame.f_lasti)


def _blocks_of(code: CodeType) -> dict[int, bool]:
    """For each offset at which a `with` statement is entered, whether its block suspends."""
    known = _known.get(id(code))
    if known is None:
        if len(_known) >= _MOST_KNOWN:
            _known.clear()
        known = _known[id(code)] = code, _find_blocks(code)
    return known[1]


def _find_blocks(code: CodeType) -> dict[int, bool]:
    bytecode = dis.Bytecode(code)
    steps = list(bytecode)
    suspensions = [step.offset for step in steps if step.opname in _SUSPENDING]
    if not hasattr(bytecode, "exception_entries"):
        return _blocks_by_jumps(steps, suspensions)
    handlers = {
        offset: entry.target
        for entry in bytecode.exception_entries
        for offset in range(entry.start, entry.end, 2)
    }
    return _blocks_by_handlers(steps, suspensions, handlers)


def _blocks_by_jumps(
    steps: list[dis.Instruction], suspensions: list[int]
) -> dict[int, bool]:
    """In Python 3.10, a block reaches from SETUP_WITH to that instruction's target."""
    blocks = {}
    for before, step in pairwise(steps):
        if step.opname == "SETUP_WITH":
            start = before.offset if before.opname == "EXTENDED_ARG" else step.offset
            blocks[start] = any(start < at < step.argval for at in suspensions)
    return blocks


def _blocks_by_handlers(
    steps: list[dis.Instruction], suspensions: list[int], handlers: dict[int, int]
) -> dict[int, bool]:
    """Later, a block is the code whose exceptions reach the handler that calls __exit__."""
    around_suspensions = set()
    for offset in suspensions:
        while offset in handlers and handlers[offset] not in around_suspensions:
            offset = handlers[offset]
            around_suspensions.add(offset)

    pairs = list(pairwise(steps))
    unseen = {one.offset for one, two in pairs if two.opname == "WITH_EXCEPT_START"}
    blocks = {}
    for step, following in pairs:
        handler = handlers.get(following.offset)
        if handler in unseen:
            unseen.remove(handler)
            for offset in range(step.offset, following.offset, 2):
                blocks[offset] = handler in around_suspensions
    return blocks
