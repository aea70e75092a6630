"""Where time goes, on the CPU and the GPU.

    with tmr.region("solve"):
        solve()

At exit, tmr prints the tree of regions and writes it as a profile.
"""

from . import _native, _workers
from ._native import count, gauge, region
from ._profile import Node, Profile, load, snapshot
from ._run import metadata, reset, set, write

__all__ = [
    "Node",
    "Profile",
    "count",
    "gauge",
    "load",
    "metadata",
    "region",
    "reset",
    "set",
    "snapshot",
    "write",
]
__version__ = _native.version

_workers.watch()
