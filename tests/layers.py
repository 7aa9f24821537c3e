#!/usr/bin/env python3
"""Checks that each folder of src/ includes only from the layers below it. Usage: layers.py [PROJECT]"""

import re
import sys
from pathlib import Path

# From the bottom up. Folders of one layer do not include each other.
LAYERS = [
    ["core"],
    ["diagnosis"],
    ["machine"],
    ["placement"],
    ["device"],
    ["pack"],
    ["transport"],
    ["comm"],
    ["exchange"],
    ["grid"],
    ["field"],
    ["halo"],
    ["redistribution"],
    ["matrix", "restart", "particles"],
]
LEVEL = {folder: level for level, layer in enumerate(LAYERS) for folder in layer}

# The engine serves every kind of grid, so it names none.
ENGINE = ["pack", "exchange"]
GRID_WORDS = re.compile(r"grid|field|ghost|Halo(?!port)|halo\.hpp|matrix\.hpp|haloport\.hpp", re.IGNORECASE)


def faults_of(folder, line):
    included = re.match(r'#include "(?:\.\./)*(\w+)/', line)
    if included and included[1] != folder and LEVEL.get(included[1], len(LAYERS)) >= LEVEL[folder]:
        yield f"{folder}/ includes {included[1]}/, which does not lie below it"
    code = line.split("//")[0]
    if folder in ENGINE and (word := GRID_WORDS.search(code)):
        yield f'{folder}/ must know nothing of grids or fields, but has "{word[0]}"'
    if folder != "transport" and (call := re.search(r"\bMPI_[A-Z][a-z_]+ *\(", code)):
        yield f"only transport/ calls MPI, but {folder}/ has {call[0]})"


def faults_in(source):
    for path in sorted(source.rglob("*.?pp")):
        folder = path.relative_to(source).parts[0]
        if folder not in LEVEL:
            yield f"{path}: its folder has no layer; add it to {Path(__file__).name}"
            continue
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            for fault in faults_of(folder, line):
                yield f"{path}:{number}: {fault}"


if __name__ == "__main__":
    sys.exit("\n".join(faults_in(Path(sys.argv[1] if len(sys.argv) > 1 else ".") / "src")) or None)
