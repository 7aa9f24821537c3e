#!/usr/bin/env python3
"""Fails if anything that was released is missing or has changed. Additions pass.

Usage: surface.py BUILD_FOLDER [--record]
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

SOURCE = Path(__file__).resolve().parents[2]
RELEASED = Path(__file__).resolve().parent / "released"


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def text_of(element):
    words = "" if element is None else " ".join("".join(element.itertext()).split())
    words = words.replace("constexpr", "").strip()  # versions of Doxygen differ in where they put it
    return re.sub(r"(?<!\w) | (?!\w)", "", words)


def member_lines(scope, member, position):
    name = scope + member.findtext("name")
    kind = member.get("kind")
    if kind == "enum":
        values = member.findall("enumvalue")
        for number, value in enumerate(values):
            owner = scope if "@" in name else name + "::"
            yield f"{owner}{value.findtext('name')} = value {number} {text_of(value.find('initializer'))}"
    elif kind == "variable":
        parts = (text_of(member.find(part)) for part in ("type", "argsstring", "initializer"))
        yield f"{name} member {position}: {' '.join(parts)}"
    elif kind == "define":
        yield f"#define {name} {'' if 'VERSION' in name else text_of(member.find('initializer'))}"
    elif kind != "friend" or (member.find("param") is not None and "detail::Access" not in name):
        parameters = [
            text_of(p.find("type")) + ("=" + text_of(p.find("defval"))).rstrip("=")
            for p in member.findall("param")
        ]
        flags = [flag for flag in ("const", "static", "explicit", "noexcept") if member.get(flag) == "yes"]
        template = text_of(member.find("templateparamlist")) + text_of(member.find("requiresclause"))
        deleted = "deleted" if "=delete" in text_of(member.find("argsstring")) else ""
        returned = text_of(member.find("type"))
        yield f"{name}({', '.join(parameters)}) {' '.join(flags)} -> {returned} {template} {deleted}"


def declarations(_build):
    """Of C and C++, as Doxygen reads them. A member's position matters to initialisers."""
    with tempfile.TemporaryDirectory() as folder:
        settings = (
            f"@INCLUDE = docs/Doxyfile\nGENERATE_HTML = NO\nGENERATE_XML = YES\nOUTPUT_DIRECTORY = {folder}\n"
        )
        output_of("doxygen", "-", input=settings, cwd=SOURCE)
        for path in Path(folder).glob("xml/*.xml"):
            for compound in ElementTree.parse(path).findall("compounddef"):
                name, kind = compound.findtext("compoundname"), compound.get("kind")
                if kind != "dir":
                    yield f"{kind} {name}"
                yield from (f"{name} : {base.text}" for base in compound.findall("basecompoundref"))
                fields = 0
                for member in compound.findall("sectiondef/memberdef[@prot='public']"):
                    scope = "" if kind == "file" else name + "::"
                    yield from member_lines(scope, member, fields if kind in ("struct", "class") else "")
                    fields += member.get("kind") == "variable"
                if name.startswith("haloport_") and kind == "struct" and not name.endswith("_spec"):
                    yield f"{name} has {fields} members, since it has no size"
    for header in SOURCE.glob("bindings/c/include/haloport/c/*.h"):
        for name, values in re.findall(r"(?s)(\w+_defaults)\([^;]*? = \{(.*?)\};", header.read_text()):
            yield from (
                f"{name} {number}: {value}" for number, value in enumerate(re.findall(r"[\w -]*\w", values))
            )


def symbols(build):
    """What linked C programs need. The symbols for C++ and Fortran change with their sonames."""
    for library in ("libhaloport_c.so", "libhaloport_reorder.so"):
        for line in output_of("nm", "-D", "--defined-only", build / "lib" / library).splitlines():
            if not re.search("ompi|^haloport_fortran_", name := line.split()[2]):
                yield name


def split_list(text):
    return [item.strip() for item in re.findall(r"(?:\([^)]*\)|[^,])+", text)]


def fortran(_build):
    """Constants, components, and each call's arguments: only optional ones may be added, at the end."""
    text = re.sub(r"&\n\s*", "", (SOURCE / "bindings/fortran/haloport.f90").read_text())
    text = re.sub(r"(?m)\s*!.*$", "", text[text.index("module haloport\n") :])
    text = text.replace("(single)", "(c_float)")  # the same kind, unless a flag promotes it
    for attributes, names in re.findall(r"(?m)^  (integer, parameter)(?:, public)? :: (haloport_.*)", text):
        yield from (f"{attributes} {name}" for name in split_list(names))
    for name, body in re.findall(r"(?ms)^  type[^\n]* :: (haloport_\w+)\n(.*?)end type", text):
        yield f"type {name}"
        if name in ("haloport_box", "haloport_wire", "haloport_place", "haloport_loads", "haloport_cuts"):
            if name in ("haloport_place", "haloport_loads"):  # generated, with a line for each member
                body = re.sub(r"\n.*::", ",", body)
            yield f"type {name}: {' '.join(body.split())}"
    public = {name for names in re.findall(r"public :: (.*)", text) for name in split_list(names)}
    generics = re.findall(r"interface (haloport_\w+)\n\s*module procedure (.*)", text)
    called = {name: name for name in public} | {
        s: g for g, names in generics for s in split_list(names) if g in public
    }
    procedure = r"(?ms)^  ([^\n]*?)(?:subroutine|function) (\w+)\(([^)]*)\)(.*?)^  end"
    for returned, name, arguments, body in re.findall(procedure, text):
        if name not in called:
            continue
        declared = {}
        for attributes, names in re.findall(r"(?m)^    (\S.*?) :: (.*)", body):
            for entry in split_list(names):
                shape = entry[len(entry.split("(")[0]) :]
                declared[entry.split("(")[0]] = (
                    re.sub(
                        r"intent|contiguous|target|, asynchronous|[ ]",
                        "",
                        attributes.replace("optional, target", "optional"),
                    ).replace(",,", ",")
                    + shape
                )
        listed = [f"{argument}:{declared.get(argument, 'procedure')}" for argument in split_list(arguments)]
        yield f"{returned}{called[name]}({' '.join(listed)})"
        while listed and "optional" in listed.pop():
            yield f"{returned}{called[name]}({' '.join(listed)})"


def options(build):
    """Of the command, the environment and the build."""
    for command in ("plan", "machine", "check", "bench"):
        for flag in re.findall(
            r"(?m)(?:^  |,)(--?[a-z][a-z-]*)", output_of(build / "bin/haloport", command, "--help")
        ):
            yield f"haloport {command} {flag}"
    for path in (SOURCE / "src/core/settings.cpp", *SOURCE.glob("compat/reorder/*.cpp")):
        yield from (f"variable {name}" for name in re.findall(r'"(HALOPORT_[A-Z_]+)"', path.read_text()))
    documented = (SOURCE / "docs/installing.md").read_text()
    cache = (build / "CMakeCache.txt").read_text()
    yield from (
        f"option {name}" for name in re.findall(r"(?m)^(HALOPORT_\w+):BOOL", cache) if name in documented
    )
    yield from (f"pkg-config {path.stem}" for path in build.glob("*.pc"))


def main(build, record=None):
    missing = []
    for part in (declarations, symbols, fortran, options):
        path = RELEASED / f"{part.__name__}.txt"
        released = set(path.read_text().splitlines()) if path.exists() else set()
        now = {" ".join(line.split()) for line in part(Path(build))}
        missing += sorted(released - now)
        print(f"{part.__name__}: {len(released)} released, {len(now - released)} new")
        if record == "--record":
            path.write_text("".join(line + "\n" for line in sorted(released | now)))
        elif not released:
            missing.append(str(path))
    for line in missing:
        print("gone or changed:", line)
    return 1 if missing else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
