"""The C functions that only call the C++ function of the same name, and the plain members of specs."""

import re

from c_api import Api, Function, UnknownError, Value

# C++ has no such member, or one of another form.
BY_HAND = re.compile(
    r"size|resize|unused\w*|axes|ghosts_\w+|layers|\w+_count|\w+_imaginary|quantity\w*|\w*missing"
    r"|block|needed|weight|rim|sea_order"
)


def camel(name: str) -> str:
    return name.title().replace("_", "")


def converted(api: Api, value: Value, given: str, axes: str) -> str:
    if value.type in api.enums:
        return f'Choice{{{given}, {len(api.enums[value.type])}, "{value.name}"}}'
    if value.name == "stream":
        return given
    if value.name == "fields":
        return "field_list(count, fields)"
    if value.type in api.handles or value.is_text:
        return f"{'&' if value.is_text else ''}GIVEN({given})"
    if value.type.endswith("_spec"):
        return f"cxx_spec(&GIVEN({given}))"
    if value.pointers or value.extents:
        return f'per_axis({given}, {axes}, "{value.name}")'
    return given


def specs_in(api: Api) -> list[str]:
    return [name for name in api.structs if name.endswith("_spec")]


def plain_members(api: Api, spec: str) -> list[Value]:
    return [
        m
        for m in api.structs[spec]
        if len(m.extents) < 2 and m.pointers == int(m.is_text) and not BY_HAND.fullmatch(m.name)
    ]


def specs(api: Api) -> str:
    text = '#pragma once\n\n#include "arguments.hpp"\n\nnamespace haloport::bindings {\n'
    for name in specs_in(api):
        plain, has_axes = plain_members(api, name), any(member.name == "axes" for member in api.structs[name])
        axes = ", int axes" if any(member.extents for member in plain) and not has_axes else ""
        given = name + "_defaults(" + {"field_spec": "0", "matrix_spec": "0, 0"}.get(name, "") + ")"
        text += f"\ninline haloport_{name} c_spec(const haloport_{name}* spec) {{\n"
        text += f"return read_spec(spec, haloport_{given}); }}\n"
        if not plain:
            continue
        text += f"\ninline {camel(name)} cxx_spec(const haloport_{name}* spec{axes}) {{\n"
        text += f"const auto given = c_spec(spec);\n{camel(name)} result;\n"
        for member in plain:
            value = converted(api, member, f"given.{member.name}", "given.axes" if has_axes else "axes")
            if member.is_text:
                value = f'given.{member.name} != nullptr ? given.{member.name} : ""'
            is_flag = member.type == "int" and not member.extents
            text += f"result.{member.name} = {value}{' != 0' * is_flag};\n"
        text += "return result;\n}\n"
    return text + "\n}  // namespace haloport::bindings\n"


def typed_body_of(function: Function) -> str:
    """For a call on elements of any type: an array's, whose count precedes it, or a field's."""
    first, arguments, count, element = function.parameters[0], [], "", "element_of(type)"
    for each in function.parameters:
        if each.name.endswith("count"):
            count = each.name
        elif each.type == "field":
            arguments.append(f"typed<T>(GIVEN({each.name}))")
            element = f"GIVEN({first.name}).element()"
        elif each.type == "void" and each.name != "result":
            if not count:
                raise UnknownError(f"haloport_{function.name} has no count; write it in bindings/c")
            arguments.append(f'elements<{"const " * each.const}T>({each.name}, {count}, "{each.name}")')
        elif each is not first and each.name not in ("type", "result"):
            arguments.append(each.name)
    name = function.name.removeprefix(first.type + "_").removesuffix("_into")
    call = f"GIVEN({first.name})." * (first.type != "field") + f"{name}({', '.join(arguments)})"
    call = f"write_result(result, {call})" if function.parameters[-1].name == "result" else call
    types = "real_" if name in ("min", "max") else "summable_" * name.startswith("exact")
    call = f"with_{types}type({element}, [&]<class T>(T /*zero*/) {{ {call}; }})"
    return f"return guarded(__func__, [&] {{ {call}; }});"


def body_of(api: Api, function: Function) -> str:
    first, last = function.parameters[0], function.parameters[-1]
    if function.name.endswith("_free"):
        return f"delete {first.name};"
    if any(
        each.type == "void" and each.pointers == 1 and each.name != "stream" for each in function.parameters
    ):
        return typed_body_of(function)
    result = last if last.is_result and (last.type not in api.handles or last.pointers == 2) else None
    result = None if last.name in ("fields", "stream") else result
    inputs = [
        each
        for each in function.parameters
        if each is not result and (each.name, last.name) != ("count", "fields")
    ]
    if any(each.is_result and each.type not in api.handles and each.name != "stream" for each in inputs):
        raise UnknownError(f"haloport_{function.name} is no plain call of C++; write it in bindings/c")
    axes = f"GIVEN({first.name}).axes()"
    arguments = [
        converted(api, each, each.name, str(each.extents[0]) if each.extents else axes) for each in inputs
    ]

    if function.name.startswith(first.type + "_") and first.type in api.handles:
        # C has no overloads, so haloport_grid_owned_by stands for Grid::owned(rank).
        callee = arguments.pop(0) + "." + re.sub(r"_(of|by)$", "", function.name[len(first.type) + 1 :])
    elif result and function.name.startswith(result.type + "_"):
        maker = function.name[len(result.type) + 1 :].removeprefix("create").strip("_")
        callee = camel(result.type) + (maker and "::" + maker)
    else:
        callee = re.sub(r"^matrix_", "", function.name)
    call = f"{callee}({', '.join(arguments)})"

    if result and result.type in api.handles and not result.const:
        call = f"new_handle<haloport_{last.type}>({call})"
        return f"return created(__func__, {last.name}, [&] {{ return {call}; }});"
    if result:
        call = f"&{callee.replace('.', '.lent_')}" if result.type in api.handles else call
        call = f'store({call}, {result.name}, "{result.name}")'
    return f"return guarded(__func__, [&] {{ {call}; }});"


def forwarders(api: Api, by_hand: str) -> str:
    text = (
        '#include "generated/specs.hpp"\n\nusing namespace haloport;\nusing namespace haloport::bindings;\n'
    )
    for function in api.functions.values():
        if not re.search(rf"(?m)^\w.* haloport_{function.name}\(", by_hand):
            text += f"\n{function.prototype} {{ {body_of(api, function)} }}\n"
    return text
