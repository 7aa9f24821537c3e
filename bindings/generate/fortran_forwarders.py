"""The constants, the handle types, and the procedures that only call the C function of the same name."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field

from c_api import Api, Function, UnknownError, Value
from fortran_c_api import member_of

# The names of C's parameters say what Fortran makes of them.
FROM_ONE = {"axis", "port", "cell", "global", "local", "entry", "tile"}
FLAGS = {"done", "present", "periodic", "wraps", "owns"}
PER_AXIS = {"cells", "ranks", "coords", "periodic", "shape", "wraps"}
DEFAULTS = {"root": 0, "default_slots": 0, "cores_per_rank": 1}
PUBLIC_STRUCTS = ("place", "loads", "halo_peer")
# Walls are functions, and Fortran has no fields of the other types.
HIDDEN = re.compile(r"wall_\w+|u?int(8|16)|uint\d+")


def comment_on(api: Api, name: str) -> list[str]:
    text = re.sub(r" (Valid|Every such text is valid) until[^.]*\.", "", api.comments.get(name, ""))
    text = re.sub(r"(?i)(port) (\d)", lambda found: f"{found[1]} {int(found[2]) + 1}", text)
    text = re.sub(r"`HALOPORT_(?!MACHINE)\w+`", lambda found: found[0].lower(), text)
    return ["!> " + line for line in textwrap.wrap(re.sub(r"\bnull\b", "an empty handle", text), 112)]


def declarations(api: Api, by_hand: str) -> Iterator[str]:
    for name, values in ({name: {name: n} for name, n in api.macros.items()} | api.enums).items():
        if shown := [f"haloport_{key} = {n}" for key, n in values.items() if not HIDDEN.fullmatch(key)]:
            yield from (*comment_on(api, name), "integer, parameter, public :: " + ", ".join(shown))
    for name in PUBLIC_STRUCTS:
        yield from ("", *comment_on(api, name), f"type, bind(C), public :: haloport_{name}")
        yield from (*("  " + member_of(api, member) for member in api.structs[name]), "end type")
    for name in api.handles:
        if not re.search(rf"(?m)^type.* :: haloport_{name}$", by_hand):
            yield from ("", *comment_on(api, name), f"type, public :: haloport_{name}")
            yield from ("  type(c_ptr) :: handle = c_null_ptr", "  logical :: owned = .false.")
            yield from ("  integer :: element = 0", "end type")


@dataclass
class Forwarder:
    api: Api
    function: Function
    dummies: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    declared: list[str] = field(default_factory=list)
    before: list[str] = field(default_factory=list)
    actuals: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)

    def take(self, value: Value) -> None:
        name = "element" if value.type == "type" else value.name
        kind, shape, less = "integer", "", " - 1" * (name in FROM_ONE)
        if value.type == "array":
            kind, actual = "class(haloport_array)", f"c_array({name})"
        elif value.type in self.api.handles:
            kind, actual = f"type(haloport_{value.type})", f"{name}%handle"
        elif name == "stream":
            kind, actual = "integer(c_intptr_t)", "transfer(stream, c_null_ptr)"
        elif value.is_text:
            kind, actual = "character(*)", f"to_c({name})"
        elif value.type == "double" and not value.pointers:
            kind, actual = "real(c_double)", name
        elif value.type == "int64_t":
            shape, actual = (
                f"({value.extents[0]})" if value.extents else "(:)" * value.pointers,
                f"int({name}, i8){less}",
            )
            if value.pointers:
                self.before.append(
                    f"if (wrong_length(call_name, '{name}', size({name}), {self.axes}, stat, errmsg)) return"
                )
        elif value.pointers or (value.type != "int" and value.type not in self.api.enums):
            raise UnknownError(
                f"haloport_{self.function.name} has {name}; write its Fortran form in bindings/fortran"
            )
        else:
            actual = (
                f"given_or({name}, {DEFAULTS[name]})"
                if name in DEFAULTS
                else f"narrow({name}){less and less + '_c_int'}"
            )
        (self.options if name in DEFAULTS else self.dummies).append(name)
        self.declared.append(f"{kind}, intent(in){', optional' * (name in DEFAULTS)} :: {name}{shape}")
        self.actuals.append(actual)

    @property
    def axes(self) -> str:
        first = self.function.parameters[0]
        return f"number_from(c_{first.type}_axes, {first.name}%handle)"

    def give(self, value: Value, name: str) -> tuple[str, str]:
        """Passes a result on, and returns its type and its shape."""
        self.actuals.append("found")
        if value.type in self.api.handles or value.type in PUBLIC_STRUCTS or value.type == "double":
            self.actuals[-1] = name + "%handle" * (value.type in self.api.handles)
            return "real(c_double)" if value.type == "double" else f"type(haloport_{value.type})", ""
        if value.is_text:
            self.declared.append("type(c_ptr) :: found")
            self.before.append("found = c_null_ptr")
            shown = "c_fortran_text(found)" if self.function.name.endswith("_describe") else "found"
            self.after.append(f"call from_c({shown}, {name})")
            return "character(:), allocatable", ""
        if value.type == "box":
            self.declared.append("type(c_box) :: found")
            self.after.append(f"{name} = box_from(found, from_one)")
            return "type(haloport_box)", ""
        kind, is_list = (
            "logical" if value.name in FLAGS else "integer",
            value.name in PER_AXIS or bool(value.extents),
        )
        length = str(value.extents[0]) if value.extents else "most" if is_list else "1"
        self.declared.append(f"integer({'i8' if value.type == 'int64_t' else 'c_int'}) :: found({length})")
        self.before.insert(0, f"found = {0 if kind == 'logical' else -1}")
        found = "found" if value.extents else f"found(:{self.axes})" if is_list else "found(1)"
        found = f"{found} /= 0" if kind == "logical" else f"int({found}){' + 1' * (value.name in FROM_ONE)}"
        if is_list and not value.extents:
            self.after.append(f"allocate ({name}, source={found})")
            return kind + ", allocatable", "(:)"
        self.after.append(f"{name} = {found}")
        self.before[1:1] = self.after[-1:] if len(self.before) > 1 else []  # for a call that is refused
        return kind, f"({length})" * is_list

    def lines(self) -> list[str]:
        *inputs, last = self.function.parameters
        name, kind, result = "haloport_" + self.function.name, "subroutine", ""
        if name.endswith("_free"):
            body = [f"type(haloport_{last.type}), intent(inout) :: {last.name}"]
            body += [f"if ({last.name}%owned) call c_{self.function.name}({last.name}%handle)"]
            body += [f"{last.name} = haloport_{last.type}()"]
            return [f"subroutine {name}({last.name})", *("  " + line for line in body), "end subroutine"]
        gives = (
            last.is_result
            and last.name != "stream"
            and (last.type not in self.api.handles or last.pointers == 2)
        )
        for value in inputs if gives else self.function.parameters:
            self.take(value)
        makes = gives and last.type in self.api.handles and not last.const
        if makes or (gives and last.name in ("done", "port", "device")):
            self.declared.append(f"{self.give(last, last.name)[0]}, intent(out) :: {last.name}")
            self.after += [f"{last.name}%owned = .true."] * makes
            self.after += [f"{last.name}%element = element"] * ("element" in self.dummies)
            self.dummies.append(last.name)
        elif gives:
            returned, shape = self.give(last, "answer")
            plain = not shape and "allocatable" not in returned
            kind, result = f"{returned} function" if plain else "function", " result(answer)"
            self.declared += [f"{returned} :: answer{shape}"] * (not plain)
        # A plain question about a handle cannot fail.
        status = ["stat", "errmsg"] if not result or len(inputs) > 1 else []
        call = f"call check({', '.join([f'''c_{self.function.name}({', '.join(self.actuals)})''', *status])})"
        head = f"{kind} {name}({', '.join(self.dummies + self.options + status)}){result}"
        body = [*self.declared, *self.before, call, *self.after]
        return [head, *("  " + line for line in body), "end " + kind.split()[-1]]
