"""Expands the hand-written parts of the Fortran module. docs/development.md describes their directives."""

import itertools
import re
from collections.abc import Iterator

from c_api import Api, UnknownError, Value

TYPES = {
    "float32": "real(single)", "float64": "real(c_double)", "complex64": "complex(single)",
    "complex128": "complex(c_double)", "int32": "integer(c_int32_t)", "int64": "integer(c_int64_t)",
    "logical": "logical", "bool": "logical(c_bool)",
}  # fmt: skip
SETS = {
    "elements": list(TYPES),
    "numbers": ["float32", "float64", "complex64", "complex128", "int32", "int64"],
    "logicals": ["logical", "bool"],
    "floats": ["float32", "float64", "complex64", "complex128"],
    "reals": ["float32", "float64", "int32", "int64"],
    "ranks": [str(rank) for rank in range(1, 16)],
}
# The members of specs that have no default.
REQUIRED = ("cells", "rows", "cols")
HEAD = re.compile(r"(?:\w.* )?(?:subroutine|function) (\w+)\(([^)]*)\)")


def repeated(directive: str, text: str) -> Iterator[str]:
    """For a directive such as `element in floats, call in min max`."""
    loops = dict(loop.split(" in ") for loop in directive.split(", "))
    lists = (
        [value for word in words.split() for value in SETS.get(word, [word])] for words in loops.values()
    )
    for values in itertools.product(*lists):
        words = dict(zip(loops, values, strict=True))
        if "element" in words:
            words |= {"T": TYPES[words["element"]], "type": f"as_{words['element']}"}
        if "rank" in words:
            words["colons"] = ", ".join(":" * int(words["rank"]))
            words["dimensions"] = words["colons"] and f", contiguous, dimension({words['colons']})"
            for name in re.findall(r"@entries of (\w+)@", text):
                words[f"entries of {name}"] = ", ".join(f"{name}({n + 1})" for n in range(int(words["rank"])))
        copy = text
        for word, value in words.items():
            copy = copy.replace(f"@{word}@", value)
        yield copy


def names_declared(text: str) -> dict[str, str]:
    """The declaration of each name."""
    return {
        entry.split("(")[0]: f"{kind} :: {entry}"
        for kind, entries in re.findall(r"(?m)^ {0,2}([a-z].*?) :: ([^!\n]*)", text)
        for entry in re.findall(r"\w+(?:\([^)]*\))?", entries)
    }


def member_taken(api: Api, member: Value, axes: str, counts: list[str]) -> tuple[list[str], str]:
    """The declarations for a dummy that is a member of a spec, and the statement that puts it there."""
    name, optional = member.name, "intent(in), optional"
    if member.type in api.handles:
        return [f"type(haloport_{member.type}), {optional} :: {name}"], f"spec%{name} = {name}%handle"
    if member.is_text:
        kept = f"character(kind=c_char), allocatable, target :: kept_{name}(:)"
        return [f"character(*), {optional} :: {name}", kept], f"call keep({name}, kept_{name}, spec%{name})"
    if member.pointers:
        kept = f"integer({'c_int' if member.type == 'int' else 'i8'}), allocatable, target :: kept_{name}(:)"
        count = {"axes": "axis"}.get(name, name[:-1]) + "_count"
        rest = f"spec%{count}" if count in counts else f"'{name}', {axes}, fault"
        return [
            f"integer, {optional} :: {name}(:)",
            kept,
        ], f"call keep({name}, kept_{name}, spec%{name}, {rest})"
    kind = {"int": "logical", "double": "real(c_double)"}.get(member.type, "integer")
    if member.extents:
        return [
            f"{kind}, {optional} :: {name}(..)"
        ], f"call take('{name}', {name}, spec%{name}(:{axes}), fault)"
    value = f"flag({name})" if kind == "logical" else f"narrow({name})" if member.type in api.enums else name
    return [f"{kind}, {optional} :: {name}"], f"spec%{name} = {value}"


def completed(api: Api, procedure: str, usual: dict[str, str]) -> str:
    """With the declarations that it leaves out, and its spec filled."""
    head, body = procedure.split("\n", 1)
    found = HEAD.match(head)
    assert found, head
    dummies, own = re.findall(r"\w+", found[2]), names_declared(body)
    added: list[str] = []
    if directive := re.search(r"(?m)^  !@ fill (\w+)(?: for (.*))?$", body):
        members, statements = api.structs[directive[1]], ["spec%size = c_sizeof(spec)"]
        for member in members:
            if (
                member.name in dummies
                and len(member.extents) < 2
                and not (member.pointers and member.extents)
            ):
                lines, statement = member_taken(api, member, directive[2], [each.name for each in members])
                declared = (
                    own.get(member.name) or usual.get(member.name)
                    if member.name in REQUIRED
                    else own.get(member.name)
                )
                added += lines[declared is not None :]
                statements.append(
                    f"if (present({member.name})) " * ("optional" in (declared or lines[0])) + statement
                )
        added.append(f"type(c_{directive[1]}) :: spec")
        body = body.replace(directive[0], "\n".join("  " + statement for statement in statements))
    for name in dummies + ["fault"] * (bool(re.search(r"\bfault\b", body)) and "fault" not in dummies):
        if name not in own and name not in names_declared("\n".join(added)):
            if name not in usual:
                raise UnknownError(f"{found[1]} does not declare {name}, and dummies.f90.in does not either")
            added.append(usual[name] if name in dummies else "character(:), allocatable :: fault")
    body = body if "call_name" in dummies else re.sub(r"\bcall_name\b", f"'{found[1]}'", body)
    return "\n".join([head, *("  " + line for line in added), body])


def procedures(text: str) -> Iterator[tuple[str, str]]:
    """The comment and the text of each, once for each turn of its directive."""
    text = re.sub(r" *&\n *", " ", text)
    text = re.sub(
        r"(?ms)^ +!@ for ([^\n]*)\n(.*?)^ +!@ end\n", lambda loop: "".join(repeated(loop[1], loop[2])), text
    )
    for block in re.findall(r"(?ms)^[!a-z].*?^end \w+$", text):
        directives = re.findall(r"(?m)^!@ for (.*)\n", block)
        block = re.sub(r"(?m)^!@ for .*\n", "", block)
        for copy in [each for directive in directives for each in repeated(directive, block)] or [block]:
            code = re.sub(r"\A(!.*\n|\n)*", "", copy)
            yield copy.removesuffix(code), code
