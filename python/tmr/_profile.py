"""Profiles to walk. libtmr reads and checks them, and hands them over as JSON."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from . import _native

if TYPE_CHECKING:
    import pandas

# Each of the 4,096 levels that libtmr reads is a list and a dict.
_DEEPEST_JSON = 2 * 4096 + 100


class _Parent:
    children: tuple[Node, ...] = ()
    __iter__ = None  # or Python would try [0], [1] and so on

    def __getitem__(self, label: str) -> Node:
        """The first child with this label."""
        for child in self.children:
            if child.label == label:
                return child
        raise KeyError(label)

    def walk(self) -> Iterator[Node]:
        """All nodes below this, each before its children."""
        pending = list(reversed(self.children))
        while pending:
            node = pending.pop()
            yield node
            pending += reversed(node.children)


class Node(_Parent):
    """One call path. Times are in nanoseconds, as in metrics["wall_clock"]["sum"]."""

    def __init__(self, fields: dict[str, Any], above: tuple[str, ...]) -> None:
        self.label: str = fields["name"]
        if "name_hex" in fields:
            exact = bytes.fromhex(fields["name_hex"])
            self.label = exact.decode(errors="surrogateescape")
        self.path = (*above, self.label)
        self.kind: str = fields["kind"]
        self.laps: int = fields["laps"]
        self.flags: tuple[str, ...] = tuple(fields.get("flags", ()))
        self.attributes: dict[str, str | float] = fields.get("attributes", {})
        self.metrics: dict[str, dict[str, float]] = fields["metrics"]
        for statistics in self.metrics.values():
            statistics.pop("histogram", None)

    def __repr__(self) -> str:
        return f"<tmr.Node {self.path!r}, {self.kind}, laps={self.laps}>"


class Profile(_Parent):
    """The tree of a run, with all threads merged. It comes from load() or snapshot()."""

    def __init__(self, handle: object) -> None:
        if isinstance(handle, (str, bytes, os.PathLike)):
            raise TypeError(f"to read a profile, call tmr.load({handle!r})")
        self._handle = handle
        fields = _parse(self._json())
        self.metadata: dict[str, str] = fields.get("metadata", {})
        self.diagnostics: list[dict[str, Any]] = fields["diagnostics"]
        self.units: dict[str, str] = {
            name: metric["unit"] for name, metric in fields["metrics"].items()
        }
        pending: list[tuple[_Parent, tuple[str, ...], Any]] = [
            (self, (), fields["tree"])
        ]
        while pending:
            parent, path, children = pending.pop()
            parent.children = tuple(Node(child, path) for child in children)
            for node, child in zip(parent.children, children):
                pending.append((node, node.path, child.get("children", ())))

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each node, and a column such as "wall_clock.sum" for each statistic."""
        try:
            import pandas
        except ImportError as error:
            raise ImportError("to_pandas() needs pandas: pip install pandas") from error
        columns = ["path", "label", "kind", "laps", "flags"]
        rows = [
            {column: getattr(node, column) for column in columns}
            | {
                f"{metric}.{name}": value
                for metric, statistics in node.metrics.items()
                for name, value in statistics.items()
            }
            for node in self.walk()
        ]
        return pandas.DataFrame(rows, columns=None if rows else columns)

    def __str__(self) -> str:
        return _native.report(self._handle)

    def __repr__(self) -> str:
        return f"<tmr.Profile of {sum(1 for _ in self.walk())} nodes>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_json, (self._json(),)

    def _repr_html_(self) -> str:
        from . import _page

        return _page.in_frame(self._json())

    def _json(self) -> bytes:
        with _temporary_path() as path:
            _native.save(self._handle, os.fsencode(path))
            with open(path, "rb") as file:
                return file.read()


@contextlib.contextmanager
def _temporary_path() -> Iterator[str]:
    import tempfile  # here and elsewhere, so that `import tmr` is quick

    with tempfile.TemporaryDirectory(prefix="tmr-") as folder:
        yield os.path.join(folder, "profile.json")


def _from_json(text: bytes) -> Profile:
    with _temporary_path() as path:
        with open(path, "wb") as file:
            file.write(text)
        return load(path)


def _parse(text: bytes) -> Any:
    import json

    try:
        return json.loads(text)
    except RecursionError:
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(limit + _DEEPEST_JSON)
        try:
            return json.loads(text)
        finally:
            sys.setrecursionlimit(limit)


def load(path: str | os.PathLike[str]) -> Profile:
    """Raises OSError if the file cannot be read, and ValueError if it is no profile."""
    os.stat(os.fspath(path))  # for Python's own FileNotFoundError
    return Profile(_native.load(os.fsencode(path)))


def snapshot() -> Profile:
    """What this process has measured so far. Open regions are timed up to now."""
    return Profile(_native.snapshot())
