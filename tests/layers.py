"""Holds the library's shape, by the symbols of its compiled files and by their includes.

Usage: layers.py SOURCE_FOLDER OBJECT...
"""

import os
import re
import subprocess
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

# From the top down. A file may use its own layer and those below it.
LAYERS = [
    "cli",
    "compare",
    "process",
    "builtin",
    "adapters",
    "sweep",
    "components",
    "tools",
    "gpu/vendors",
    "gpu/cuda",
    "gpu",
    "paths",
    "symbols",
    "output",
    "measure",
    "core",
    "formats",
    "profile",
    "storage",
    "private",
    "support",
]

# These are written as a user's code would be: they reach the core by its public functions alone.
OUTSIDERS = {
    "adapters",
    "components",
    "gpu/vendors",
    "gpu/cuda",
    "gpu",
    "paths",
    "symbols",
}
CORE = {"tools", "output", "measure", "core", "storage"}

# Libraries of their own, which use the rest only through its headers.
APART = {"preload", "mpi"}


def layer_of(file):
    inside = [layer for layer in LAYERS if re.match(rf"{layer}[/.]", file)]
    if not inside:
        sys.exit(f"{file} is in no layer")
    return max(inside, key=len)


def source_of(path):
    """CMake keeps src/A/B.c, for a target in src/A, as src/A/CMakeFiles/TARGET.dir/B.c.o."""
    folder, file = re.fullmatch(r".*/src/(.*)CMakeFiles/.*\.dir/(.*)\.o", path).groups()
    return os.path.normpath(folder + file.replace("__/", "../"))


def symbols(objects, option):
    """Gives each external symbol with the source file that it is listed for."""
    listing = subprocess.check_output(
        ["nm", "--portability", "--print-file-name", "--extern-only", option, *objects],
        text=True,
    )
    for line in listing.splitlines():
        path, symbol = line.rsplit(": ", 1)
        yield source_of(path), symbol.split()[0]


def calls(objects):
    home = {symbol: file for file, symbol in symbols(objects, "--defined-only")}
    for file, symbol in symbols(objects, "--undefined-only"):
        if symbol in home:
            yield file, home[symbol], symbol


def includes(source):
    for path in source.rglob("*.[ch]"):
        file = str(path.relative_to(source))
        for header in re.findall(r'#include "(.*\.h)"', path.read_text()):
            if not APART & {Path(file).parts[0], Path(header).parts[0]}:
                yield file, header, "#include"


def fault_of(user, used, name):
    above, below = layer_of(user), layer_of(used)
    if LAYERS.index(below) < LAYERS.index(above):
        return f"{user} uses {used} ({name}), which is above it"
    if above in OUTSIDERS and below in CORE and not name.startswith("tmr_"):
        return f"{user} uses {used} ({name}), which is not public"
    return None


def circle_in(uses):
    order = TopologicalSorter()
    for user, used, _ in uses:
        order.add(user, used)
    try:
        order.prepare()
    except CycleError as error:
        return "these use each other in a circle: " + " < ".join(error.args[1])
    return None


def main(source, objects):
    compiled = list(calls(objects))
    uses = compiled + list(includes(source))
    seen = {layer_of(file) for use in uses for file in use[:2]}
    faults = [
        f"the layer {layer} has no files" for layer in LAYERS if layer not in seen
    ]
    faults += [fault_of(*use) for use in uses] + [circle_in(uses)]
    if not compiled:
        faults.append("no object uses another")
    sys.exit("\n".join(filter(None, faults)) or None)


main(Path(sys.argv[1]) / "src", sys.argv[2:])
