"""Reading from bytecode whether a block suspends, on whichever Python runs this."""

import asyncio
import itertools
import sys
import textwrap
import unittest

from tmr import _blocks

# BODY stands for one statement.
SHAPES = [
    "BODY",
    "for _ in range(2):\n    BODY",
    "if sys.argv:\n    BODY\nelse:\n    raise KeyError",
    "try:\n    BODY\nfinally:\n    len('')",
    "try:\n    1 / 0\nexcept ZeroDivisionError as error:\n    BODY",
    "try:\n    len('')\nfinally:\n    BODY",
    "with open(sys.executable):\n    BODY",
    "len('')\n" * 300 + "BODY",
]


class Probe:
    def __enter__(self):
        self.suspends = _blocks.block_suspends(sys._getframe(1))

    def __exit__(self, *exception):
        pass


async def ticks():
    yield await asyncio.sleep(0)


def fill(shape, body):
    before, after = shape.split("BODY")
    indent = before.rpartition("\n")[2]
    return before + textwrap.indent(body, indent).lstrip() + after


def finish(started):
    if hasattr(started, "__await__"):
        started = started.__await__()
    list(started)


class Blocks(unittest.TestCase):
    def test_a_suspension_counts_only_inside_the_block(self):
        for keyword, pause in [
            ("def", "yield"),
            ("def", "yield from 'ab'"),
            ("async def", "await asyncio.sleep(0)"),
            ("async def", "async for _ in ticks(): pass"),
        ]:
            for outer, inner, inside in itertools.product(
                SHAPES, SHAPES, (True, False)
            ):
                body = fill(inner, pause if inside else "len('')")
                block = fill("with probe:\n    BODY", body)
                source = fill(
                    f"{keyword} run(probe):\n    BODY",
                    fill(outer, f"{pause}\n{block}\n{pause}"),
                )
                names, probe = dict(globals()), Probe()
                exec(source, names)  # noqa: S102
                finish(names["run"](probe))
                self.assertIs(probe.suspends, inside, source)
                if inside:
                    self.assertFalse(_blocks.is_plain(names["run"].__code__), source)

    def test_a_generator_whose_blocks_never_suspend_takes_the_quick_way(self):
        def generator():
            with Probe():
                pass
            yield

        self.assertTrue(_blocks.is_plain(generator.__code__))


if __name__ == "__main__":
    unittest.main()
