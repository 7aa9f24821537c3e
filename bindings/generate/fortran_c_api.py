"""The C functions, structs and constants as Fortran sees them, with c_ in place of haloport_."""

from c_api import Api, Function, UnknownError, Value

KINDS = {
    "int": "c_int",
    "size_t": "c_size_t",
    "int32_t": "c_int32_t",
    "int64_t": "c_int64_t",
    "uint64_t": "c_int64_t",
}


def type_of(api: Api, value: Value) -> str:
    if value.type in KINDS or value.type in api.enums:
        return f"integer({KINDS.get(value.type, 'c_int')})"
    if value.type == "double":
        return "real(c_double)"
    if value.type in api.structs or value.type.endswith("_callback"):
        return f"type(c_{value.type if value.type in api.structs else 'funptr'})"
    raise UnknownError(f'no Fortran type is known for "{value.type}", the type of {value.name}')


def member_of(api: Api, value: Value) -> str:
    shape = f"({', '.join(map(str, reversed(value.extents)))})" if value.extents else ""
    if value.pointers:
        return f"type(c_ptr) :: {value.name}{shape} = c_null_ptr"
    kind = type_of(api, value)
    default = {"type(c_funptr)": "c_null_funptr", f"type(c_{value.type})": f"c_{value.type}()"}
    return f"{kind} :: {value.name}{shape} = {default.get(kind, f'{value.default:g}')}"


def dummy_of(api: Api, value: Value) -> str:
    if not value.pointers and not value.extents:
        return f"{type_of(api, value)}, value :: {value.name}"
    if value.type == "CFI_cdesc_t":
        return f"type(*), intent(in) :: {value.name}(..)"
    if value.pointers > 1 and value.name in ("fields", "from", "to"):
        return f"type(c_ptr) :: {value.name}(*)"
    if value.pointers > 1:
        return f"type(c_ptr), optional :: {value.name}"
    if value.type == "void" or value.type in api.handles:
        return f"type(c_ptr), value :: {value.name}"
    if value.is_text:
        return f"character(kind=c_char) :: {value.name}(*)"
    if value.type == "double" or value.type in api.structs:
        return f"type(*) :: {value.name}"
    return f"{type_of(api, value)}, optional :: {value.name}(*)"


def interface_of(api: Api, function: Function) -> list[str]:
    returns, names = function.returns, ", ".join(each.name for each in function.parameters)
    kind = "subroutine"
    if returns.type != "void":
        kind = ("type(c_ptr)" if returns.pointers else type_of(api, returns)) + " function"
    head = f"{kind} c_{function.name}({names}) bind(C, name='haloport_{function.name}')"
    return [head, "  import", *("  " + dummy_of(api, each) for each in function.parameters), "end"]


def module(api: Api) -> list[str]:
    lines = []
    for values in api.enums.values():
        lines.append(
            "integer(c_int), parameter :: " + ", ".join(f"c_{name} = {n}" for name, n in values.items())
        )
    for name, members in api.structs.items():
        lines += [
            f"type, bind(C) :: c_{name}",
            *("  " + member_of(api, each) for each in members),
            "end type",
        ]
    interfaces = ["  " + line for function in api.functions.values() for line in interface_of(api, function)]
    lines = [
        "use, intrinsic :: iso_c_binding",
        "implicit none",
        *lines,
        "interface",
        *interfaces,
        "end interface",
    ]
    return ["module haloport_c_api", *("  " + line for line in lines), "end module"]
