"""The console script, which hands over to the compiled command."""

import os
import signal
import sys
from pathlib import Path

from . import _core

NEEDS = "the C++ libraries CLI11, fmt and nlohmann-json"


def program() -> Path | None:
    """It lies in a wheel's own folder, or else above the package in a build tree or an installation."""
    folder = Path(_core.__file__).resolve().parent
    prefixes = [folder] if (folder / "lib").is_dir() else folder.parents[1:4:2]
    return next((path for prefix in prefixes if (path := prefix / "bin" / "haloport").is_file()), None)


def main() -> None:
    path = program()
    if path is None:
        sys.exit(
            f"haloport: the command was not built, since it needs {NEEDS}; install those, and then Haloport "
            "again with pip install --force-reinstall --no-cache-dir"
        )
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and a program would inherit that
    os.execv(path, ["haloport", *sys.argv[1:]])
