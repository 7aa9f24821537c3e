"""haloport.f90: the C interfaces, and one module of the hand-written parts and the forwarders."""

import re
from collections import defaultdict
from collections.abc import Iterator

import fortran_c_api
from c_api import Api
from fortran_forwarders import Forwarder, comment_on, declarations
from fortran_parts import HEAD, completed, names_declared, procedures

WIDTH = 120
OPENING = """!> All of Haloport. Axes, cells, components, ports and steps count from 1, and ranks and their
!! coordinates from 0. A call that fails sets `stat` and `errmsg`, or without them ends the job.
module haloport
  use, intrinsic :: iso_fortran_env, only: output_unit
  use haloport_c_api
  implicit none
  private
"""


def wrapped(line: str) -> Iterator[str]:
    indent = " " * (len(line) - len(line.lstrip()) + 4)
    while len(line) > WIDTH and not line.lstrip().startswith("!"):
        gaps = re.finditer(r"""'[^']*'|"[^"]*"|(, |// ?|\) |\. )""", line[: WIDTH - 2] + "'\"")
        cut = max(gap.end() for gap in gaps if gap[1])
        yield line[:cut].rstrip() + " &"
        line = indent + line[cut:]
    yield line


def source(api: Api, parts: dict[str, str], not_forwarded: set[str]) -> str:
    usual = names_declared(parts.pop("dummies"))
    types = "\n".join(part.partition("contains\n")[0].split("\n", 1)[1] for part in parts.values())
    forms = defaultdict(list)
    comments: dict[str, list[str]] = {}
    found = [each for part in parts.values() for each in procedures(part.partition("contains\n")[2])]
    written = {head[1] for _, code in found if (head := HEAD.match(code))}
    for function in api.functions.values():
        if f"haloport_{function.name}" not in written and function.name not in not_forwarded:
            found.append(("", "\n".join(Forwarder(api, function).lines())))
    for comment, code in found:
        name = HEAD.match(code)[1]  # type: ignore[index]
        forms[name].append(completed(api, code, usual))
        comments[name] = comments.get(name, []) + [
            line for line in comment.splitlines() if line not in comments.get(name, [])
        ]

    specification = [*declarations(api, types), *re.sub(r"\n\n+", "\n\n", types).splitlines()]
    bodies = []
    for name, codes in forms.items():
        is_public = name.startswith("haloport_")
        about = comments[name]
        if is_public and not any(line.startswith("!>") for line in about):
            about += comment_on(api, name.removeprefix("haloport_"))
        is_type = bool(re.search(rf"(?m)^type.* :: {name}$", types))
        specification += [f"public :: {name}"] * (is_public and not is_type)
        if len(codes) == 1 and not is_type:
            bodies += ["", *about, *codes[0].splitlines()]
            continue
        specifics = [f"{name.removeprefix('haloport_')}_{number}" for number in range(1, len(codes) + 1)]
        specification += [
            *about,
            f"interface {name}",
            "  module procedure " + ", ".join(specifics),
            "end interface",
            "",
        ]
        for specific, code in zip(specifics, codes, strict=True):
            bodies += ["", *code.replace(f" {name}(", f" {specific}(", 1).splitlines()]

    lines = [*fortran_c_api.module(api), "", *OPENING.splitlines(), ""]
    lines += [*(("  " + line).rstrip() for line in specification), "contains"]
    lines += [*(("  " + line).rstrip() for line in bodies), "end module"]
    return "".join(piece + "\n" for line in lines for piece in wrapped(line))
