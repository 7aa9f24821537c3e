"""The C headers, as plain data."""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pycparser import CParser, c_ast  # type: ignore[import-untyped, unused-ignore]

PREFIX = "haloport_"
# Stands in for the headers that ours include. Calls that take MPI's types are written by hand.
PRELUDE = """#pragma once
#define HALOPORT_MPI 0
#define NULL 0
#define __attribute__(x)
typedef int size_t, int32_t, int64_t, uint64_t;
"""


class UnknownError(Exception):
    """A declaration for which the generator has no rule."""


@dataclass
class Value:
    """A parameter, a member or a result. Types lack the prefix of their names."""

    name: str
    type: str
    pointers: int = 0
    const: bool = False  # of what the pointers lead to
    extents: list[int] = field(default_factory=list)
    default: float = 0

    @property
    def is_result(self) -> bool:
        return self.pointers > 1 or (not self.const and (self.pointers == 1 or bool(self.extents)))

    @property
    def is_text(self) -> bool:
        return self.type == "char"


@dataclass
class Function:
    name: str
    returns: Value
    parameters: list[Value]
    prototype: str


@dataclass
class Api:
    macros: dict[str, int] = field(default_factory=dict)
    enums: dict[str, dict[str, int]] = field(default_factory=dict)
    handles: list[str] = field(default_factory=list)
    structs: dict[str, list[Value]] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)


def short(name: str) -> str:
    return name.lower().removeprefix(PREFIX)


def value_of(node: Any) -> Value:
    value = Value(node.name, "")
    while not isinstance(node := node.type, c_ast.TypeDecl):
        if isinstance(node, c_ast.ArrayDecl):
            value.extents.append(int(node.dim.value))
        value.pointers += isinstance(node, c_ast.PtrDecl)
    value.type, value.const = " ".join(node.type.names).removeprefix(PREFIX), "const" in node.quals
    return value


def number_of(node: Any, api: Api) -> float:
    """Of an initialiser, or of its first entry. Whatever is no constant counts as 0."""
    if isinstance(node, c_ast.InitList):
        return number_of(node.exprs[0], api)
    if isinstance(node, c_ast.UnaryOp) and node.op == "-":
        return -number_of(node.expr, api)
    if isinstance(node, c_ast.ID):
        return sum(values.get(short(node.name), 0) for values in api.enums.values())
    return float(node.value) if isinstance(node, c_ast.Constant) else 0


def comment_above(node: Any) -> tuple[str, str]:
    """The comment on a declaration, and its text."""
    lines = Path(node.coord.file).read_text().splitlines()
    first = line = node.coord.line - 1
    while lines[first - 1].startswith("//"):
        first -= 1
    return " ".join(text.lstrip("/ ") for text in lines[first:line]), " ".join(lines[line:]).split(";")[0]


def declarations(header: Path, include: Path) -> Iterator[Any]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "haloport").mkdir()
        Path(folder, "prelude.h").write_text(PRELUDE)
        for name in ("stddef.h", "stdint.h", "haloport/build.h", "haloport/same_mpi.h"):
            Path(folder, name).write_text("#include <prelude.h>\n")
        command = ["cc", "-E", "-w", "-nostdinc", "-I", folder, "-I", str(include), str(header)]
        text = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        yield from (node for node in CParser().parse(text).ext if not node.coord.file.startswith(folder))


def read(header: Path, include: Path) -> Api:
    api = Api()
    for path in sorted(include.rglob("*.h")):
        for comment, name, number in re.findall(r"/// (.*)\n#define (\w+) \(?(-?\d+)", path.read_text()):
            api.macros[short(name)], api.comments[short(name)] = int(number), comment
    for node in declarations(header, include):
        if isinstance(node, c_ast.FuncDef):  # the defaults of a spec
            members = api.structs[short(node.decl.name).removesuffix("_defaults")]
            for member, default in zip(members, node.body.block_items[0].init.exprs, strict=True):
                member.default = number_of(default, api)
        elif isinstance(node.type, c_ast.Enum):  # the values of the typedef before it
            values, number = api.enums[next(reversed(api.enums))], -1
            for entry in node.type.values.enumerators:
                values[short(entry.name)] = number = int(entry.value.value) if entry.value else number + 1
        elif isinstance(node.type, c_ast.FuncDecl):
            name, parameters = (
                short(node.name),
                [value_of(each) for each in node.type.args.params if each.name],
            )
            api.comments[name], prototype = comment_above(node)
            api.functions[name] = Function(name, value_of(node), parameters, prototype.split("_API ")[-1])
        elif isinstance(node.type, c_ast.TypeDecl):
            name, kind = short(node.name), node.type.type
            api.comments[name] = comment_above(kind)[0]
            if not isinstance(kind, c_ast.Struct):
                api.enums[name] = {}
            elif kind.decls:
                api.structs[name] = [value_of(member) for member in kind.decls]
            elif name.islower():
                api.handles.append(name)
    return api
