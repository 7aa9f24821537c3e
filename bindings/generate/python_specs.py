"""The enums and specs of Python's private module, and the enums' words for its typed layer."""

from collections.abc import Iterator

from c_api import Api
from c_forwarders import camel, plain_members, specs_in

# C++ has no such enums.
ONLY_IN_C = ("status", "type", "wall_kind", "quantity")


def words(api: Api) -> Iterator[tuple[str, list[str]]]:
    """Each enum's name and values in C++, where they need no common prefix."""
    for name, values in api.enums.items():
        if name not in ONLY_IN_C:
            prefixed = len({value.split("_")[0] for value in values}) == 1
            yield camel(name), [value.split("_", prefixed)[-1] for value in values]


def private_module(api: Api) -> str:
    text = '#include "core.hpp"\n\n// NOLINTNEXTLINE(readability-function-size)\n'
    text += "void haloport::python::bind_specs(nb::module_& module) {\n"
    for name, values in words(api):
        text += (
            f'nb::enum_<{name}>(module, "{name}")'
            + "".join(f'.value("{v}", {name}::{v})' for v in values)
            + ";\n"
        )
    for name in specs_in(api):
        members = "".join(f'.def_rw("{m.name}", &{camel(name)}::{m.name})' for m in plain_members(api, name))
        text += f'nb::class_<{camel(name)}>(module, "{camel(name)}").def(nb::init<>()){members};\n'
    return text + "}\n"


def aliases(api: Api) -> str:
    lines = (f"{name}: TypeAlias = Literal{values}\n".replace("'", '"') for name, values in words(api))
    return "from typing import Literal, TypeAlias\n\n" + "".join(lines)
