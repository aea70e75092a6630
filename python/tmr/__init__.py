"""Where time goes, on the CPU and the GPU.

    with tmr.region("solve"):
        solve()

At exit, tmr prints the tree of regions and writes it as a profile.
"""

from . import _native, _workers
from ._native import Region, count, gauge, region
from ._profile import Node, Profile, load, snapshot
from ._run import metadata, reset, write
from ._run import set as set  # not in __all__, where it would hide the built-in

__all__ = [
    "Node",
    "Profile",
    "Region",
    "count",
    "gauge",
    "load",
    "metadata",
    "region",
    "reset",
    "snapshot",
    "write",
]
__version__ = _native.version

_workers.watch()
