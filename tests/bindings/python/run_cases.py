"""Runs the functions test_* of the named modules."""

import importlib
import sys
import warnings

import haloport as hp

warnings.simplefilter("error")
count = 0
for module in map(importlib.import_module, sys.argv[1:]):
    for name, case in list(vars(module).items()):
        if name.startswith("test_"):
            case()
            count += 1
if hp.world().rank == 0:
    print(f"{count} cases passed")
