"""What surface.txt lists stays: additions pass. Running this file prints the present list."""

import inspect
import subprocess
import sys
from pathlib import Path

import haloport as hp

SPECIAL = ["contains", "enter", "exit", "eq", "getitem", "iadd", "iter", "len", "setitem"]


def parameters(function):
    try:
        found = list(inspect.signature(function).parameters.values())
    except ValueError:
        return []
    marks = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.KEYWORD_ONLY: ":"}
    return [
        marks.get(p.kind, "")
        + p.name
        + ("" if p.default is p.empty else "=" + getattr(p.default, "__name__", repr(p.default)))
        for p in found
        if not p.name.startswith("_") and p.name != "self"
    ]


def public():
    for name in dir(hp):
        thing = getattr(hp, name)
        if name.startswith("_") or inspect.ismodule(thing):
            continue
        yield name, thing
        for owner in thing.__mro__ if inspect.isclass(thing) else ():
            for member in vars(owner) if owner.__module__.startswith("haloport") else ():
                if not member.startswith("_") or member.strip("_") in SPECIAL:
                    yield f"{name}.{member}", getattr(thing, member)


def surface():
    return {name: ["()", *parameters(thing)] if callable(thing) else [] for name, thing in public()}


def test_nothing_is_removed_or_reordered():
    present = surface()
    for line in Path(__file__).with_name("surface.txt").read_text().splitlines():
        if line.startswith("#"):
            continue
        name, *listed = line.split()
        assert name in present and bool(listed) == bool(present[name]), f"{name} is gone, or of another kind"
        assert [word for word in present[name] if word in listed] == listed, f"{name}: {present[name]}"
        placed = [word for word in listed if word[0] != ":"]
        assert present[name][: len(placed)] == placed, f"{name} has a parameter inserted"
        assert all("=" in word for word in present[name] if word not in listed), f"{name} needs more"


def test_all_is_documented():
    for name, thing in public():
        assert "__" in name or isinstance(thing, int) or thing.__doc__, name


def test_importing_starts_nothing():
    code = "import sys, haloport; assert not haloport._core.mpi_is_started() and 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


if __name__ == "__main__":
    print("# The public names. () marks what is called, and : a parameter that is given only by name.")
    for name, words in sorted(surface().items()):
        print(name, *words)
