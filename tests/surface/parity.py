#!/usr/bin/env python3
"""Fails unless each public operation of C++ has a form in C, Fortran and Python, or the manual says why not.

Usage: parity.py BUILD_FOLDER
"""

import fnmatch
import re
import sys
from pathlib import Path

import surface

MANUAL = surface.SOURCE / "docs/languages.md"

# Doxygen lists aliases and operators like functions.
NO_OPERATION = re.compile(
    r"operator|explicit|begin|end|\w+_type|Attribute|Callback|Located|Space|Descriptor|Saved|Restored|(Local)?(Box|Index)"
)

# Classes that are one thing in the other languages.
CLASSES = {
    "Field": "FieldBase FieldView AnyField BlockField BlockFieldView",
    "Matrix": "MatrixBase MatrixView AnyMatrix",
    "Port": "PortBase",
    "Channel": "ChannelBase",
}

# The forms whose names do not follow from C++'s. C's lack "haloport_", and stand for Fortran's too.
IN_C = {
    "Channel::Channel": "channel_create_send",
    "Comm::Comm": "comm_from_mpi",
    "Comm::from_fortran": "comm_from_mpi",
    "Ensemble::*": "comm_ensemble",
    "ExactSum::add_product": "exact_sum_add_dot",
    "Field::blocks": "field_block",
    "Field::stride": "field_strides",
    "Grid::local": "field_local",
    **{f"Grid::{name}": f"process_grid_{name}" for name in ("coords", "neighbour", "periodic", "ranks")},
    "Matrix::local": "matrix_local_extents",
    **{
        f"PendingExchange::{name}": f"halo_{name}"
        for name in ("test", "finish", "cancel", "interior", "rims", "interior_entries", "rim_entries")
    },
    **{f"PendingMove::{name}": f"redistribution_{name}" for name in ("test", "finish", "cancel")},
    **{f"PendingGhosts::{name}": f"particles_{name}" for name in ("test", "finish", "cancel")},
    "ProcessGrid::column": "process_grid_along",
    "ProcessGrid::row": "process_grid_along",
    "ProcessGrid::shifted": "process_grid_shift_into",
    **{name: f"field_{name}" for name in ("sum", "min", "max", "dot", "exact_sum", "exact_dot")},
    **{name: f"ports_{name}" for name in ("ring", "fan", "torus")},
    **{f"{name}_channel": f"channel_create_{name}" for name in ("send", "receive")},
    "Wall::*": "field_create",
    "Quantity::*": "field_create",
    "fill_corners": "field_fill_corners",
    "near_sea": "block_grid_create",
    "local_extents": "matrix_local_extents",
    "spec_from_descriptor": "matrix_from_descriptor",
    "storage_size": "field_storage_size",
}
IN_FORTRAN = {
    "Domain::axes": "domain_cells",
    "Grid::axes": "grid_cells",
    "Field::blocks": "field_local",
    "ProcessGrid::axes": "process_grid_ranks",
    "ProcessGrid::shifted": "process_grid_shifted",
    **{
        f"Wall::{name}": f"wall_{name}"
        for name in ["none", "constant", "edge", "mirror", "even", "odd", "callback", "carried"]
    },
    "storage_size": "matrix_storage_size",
}
IN_PYTHON = {
    "Comm::from_fortran": "Comm",
    "ExactSum::add_product": "ExactSum.add_dot",
    "Field::blocks": "BlockField.__getitem__",
    "Ports::size": "Ports.__len__",
    "Session::*": "world",
    "local_extents": "Matrix.local_extents",
    "spec_from_descriptor": "Matrix.from_descriptor",
    "storage_size": "Field.stored_extents",
}


def operations():
    """Functions, methods and constructors that take something, without their overloads."""
    same = {alias: name for name, aliases in CLASSES.items() for alias in aliases.split()}
    found = set()
    for line in surface.declarations(None):
        call = re.match(r"haloport::(?:(\w+)::)?(\w+)\(", line)
        if not call or "deleted" in line or NO_OPERATION.fullmatch(call[2]):
            continue
        owner, name = (same.get(word, word) for word in call.groups())
        is_plain_constructor = name == owner and re.match(rf"(const )?({call[1]}&&?)?\)", line[call.end() :])
        if not is_plain_constructor:
            found.add(f"{owner}::{name}" if owner else name)
    return found


def snake(name):
    return re.sub(r"(?<=[a-z])(?=[A-Z])|::", "_", name).lower()


def listed(table, operation):
    return next((form for pattern, form in table.items() if fnmatch.fnmatchcase(operation, pattern)), None)


def c_name(operation):
    owner, _, name = operation.replace("Port::", "Ports::").rpartition("::")
    return listed(IN_C, operation) or snake(f"{owner}_{'create' if name == owner else name}").lstrip("_")


def python_name(operation):
    owner, _, name = operation.rpartition("::")
    return listed(IN_PYTHON, operation) or (owner if name == owner else operation.replace("::", "."))


def forms(build):
    """For each language, a test of whether it has an operation."""
    headers = "".join(path.read_text() for path in surface.SOURCE.glob("bindings/c/include/haloport/c/*.h"))
    in_c = set(re.findall(r"\bhaloport_(\w+)\(", re.sub(r"//.*", "", headers)))
    in_fortran = {
        found[1] for line in surface.fortran(None) if (found := re.search(r"haloport_(\w+)\(", line))
    }
    sys.path[:0] = [str(build / "python"), str(surface.SOURCE / "tests/bindings/python")]
    import surface_test

    in_python = set(surface_test.surface())
    return {
        "C": lambda operation: c_name(operation) in in_c,
        "Fortran": lambda operation: (IN_FORTRAN.get(operation) or c_name(operation)) in in_fortran,
        "Python": lambda operation: python_name(operation) in in_python,
    }


def exemptions():
    """Each pattern of the manual's table, with the languages that it stands for."""
    table = MANUAL.read_text().split("## What a language lacks")[1]
    for names, languages in re.findall(r"(?m)^\| (`.*?) \| (.*?) \|", table):
        for pattern in re.findall(r"`(.*?)`", names):
            yield pattern, languages.split(", ")


def main(build):
    everything, has, faults = operations(), forms(Path(build)), []
    lacking = {(name, language) for name in everything for language in has if not has[language](name)}
    unexplained = set(lacking)
    for pattern, languages in exemptions():
        covered = {(name, language) for name in fnmatch.filter(everything, pattern) for language in languages}
        unexplained -= covered
        faults += [
            f"{MANUAL.name} says that {language} lacks {pattern}, but it does not"
            for language in languages
            if not any(each == language for _, each in covered & lacking)
        ]
    faults += [f"{name} has no form in {language}" for name, language in sorted(unexplained)]
    faults += [
        f"C++ has no {name}"
        for name in {*IN_C, *IN_FORTRAN, *IN_PYTHON}
        if not fnmatch.filter(everything, name)
    ]
    print(*faults, f"{len(everything)} operations", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
