"""Importing this lets Numba's compiled functions take a `Halo` and `Field`s as arguments.

There a halo has `exchange`, `accumulate`, `combine` and their starts, what those start has `test`, `finish`
and `cancel`, and a field has `array`. The calls do not go through Python. Numba imports this by itself if
Haloport was installed by pip.
"""

# Numba's own annotations do not cover its extension interface.
# mypy: allow-untyped-calls, allow-untyped-decorators, implicit-reexport
# mypy: disable-error-code="attr-defined, call-arg, call-overload"

from typing import Any

import numpy as np
from llvmlite import binding, ir  # type: ignore[import-untyped]
from numba.core import cgutils, errors, types
from numba.core.typing.typeof import Purpose
from numba.extending import (
    NativeValue,
    box,
    intrinsic,
    make_attribute_wrapper,
    models,
    overload_method,
    register_jitable,
    register_model,
    typeof_impl,
    unbox,
)

from . import _core
from ._arguments import choice
from ._field import Field
from ._halo import Halo

__all__: list[str] = []

# As in core/halo.cpp.
_EXCHANGE, _START, _ACCUMULATE, _START_ACCUMULATE, _COMBINE, _START_COMBINE = range(6)
_TEST, _FINISH, _CANCEL, _LEAVE = range(6, 10)
_DONE, _FAILED, _INTERRUPTED = 1, 2, 3

# By name, so that compiled functions can be cached.
_SYMBOL = "haloport_python_compiled_call"
binding.add_symbol(_SYMBOL, _core.compiled_call)


def _init() -> None:
    """The entry point. Importing has done it all."""


class Error(_core.Error):
    """A `haloport.Error` from compiled code, which fetches its message as it reaches Python."""

    def __init__(self, *message: object) -> None:
        super().__init__(*message or [_core.compiled_failure()])


class _InterruptionError(Exception):
    """As it reaches Python, it gives way to what the signal's handler has raised."""

    def __init__(self) -> None:
        _core.raise_compiled_interruption()


class _HaloType(types.Type):
    def __init__(self) -> None:
        super().__init__("haloport.Halo")


class _PendingType(types.Type):
    def __init__(self) -> None:
        super().__init__("haloport.PendingExchange")


class _FieldType(types.Type):
    def __init__(self, array: Any) -> None:
        self.array = array
        super().__init__(f"haloport.Field({array})")


@register_model(_HaloType)
@register_model(_PendingType)
@register_model(_FieldType)
class _Model(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        # `owner` counts as a reference to the Python object.
        members = [
            ("handle", types.voidptr),
            ("object", types.voidptr),
            ("owner", types.MemInfoPointer(types.voidptr)),
        ]
        super().__init__(
            manager, kind, members + ([("array", kind.array)] if isinstance(kind, _FieldType) else [])
        )


make_attribute_wrapper(_FieldType, "array", "array")


@typeof_impl.register(Halo)
@typeof_impl.register(Field)
def _type_of(value: Halo | Field, context: Any) -> Any:
    if context.purpose == Purpose.constant:
        raise errors.TypingError(
            f"a haloport.{type(value).__name__} cannot be compiled in; pass it as an argument"
        )
    if isinstance(value, Halo):
        return _HaloType()
    if not isinstance(value._array, np.ndarray):
        raise errors.TypingError("the field lies on a GPU, which compiled functions for the host cannot read")
    return _FieldType(typeof_impl(value.array, context))


@unbox(_HaloType)
@unbox(_FieldType)
def _unbox(kind: Any, given: Any, c: Any) -> Any:
    value = cgutils.create_struct_proxy(kind)(c.context, c.builder)
    core = c.pyapi.object_getattr_string(given, "_core")
    address = c.pyapi.call_method(core, "address")
    value.handle = c.pyapi.long_as_voidptr(address)
    c.pyapi.decref(address)
    c.pyapi.decref(core)
    value.object = c.builder.bitcast(given, cgutils.voidptr_t)
    value.owner = c.pyapi.nrt_meminfo_new_from_pyobject(value.handle, given)
    if not isinstance(kind, _FieldType):
        leave, no_reduction = ir.IntType(32)(_LEAVE), ir.IntType(32)(0)
        return NativeValue(
            value._getvalue(), cleanup=lambda: _emit_call(c.builder, leave, value.handle, no_reduction, [])
        )
    array = c.pyapi.object_getattr_string(given, "_array")
    native = c.unbox(kind.array, array)
    c.pyapi.decref(array)
    value.array = native.value
    return NativeValue(value._getvalue(), is_error=native.is_error)


@box(_HaloType)
@box(_FieldType)
def _box(kind: Any, native: Any, c: Any) -> Any:
    value = cgutils.create_struct_proxy(kind)(c.context, c.builder, value=native)
    result = c.builder.bitcast(value.object, c.pyapi.pyobj)
    c.pyapi.incref(result)
    c.context.nrt.decref(c.builder, kind, native)
    return result


def _fields_in(kind: Any) -> list[Any]:
    if isinstance(kind, types.BaseTuple):
        return [field for entry in kind for field in _fields_in(entry)]
    if not isinstance(kind, _FieldType):
        raise errors.TypingError(
            f"Halo: a field is of type {kind}; give a haloport.Field, or a tuple of them"
        )
    if not kind.array.mutable:
        raise errors.TypingError("Halo: a field's array is read-only, but its ghosts are to be written")
    return [kind]


def _handles(context: Any, builder: Any, kind: Any, value: Any) -> list[Any]:
    if not isinstance(kind, types.BaseTuple):
        return [cgutils.create_struct_proxy(kind)(context, builder, value=value).handle]
    entries = zip(kind, cgutils.unpack_tuple(builder, value, len(kind)), strict=True)
    return [handle for entry in entries for handle in _handles(context, builder, *entry)]


def _emit_call(builder: Any, call: Any, halo: Any, how: Any, handles: list[Any]) -> Any:
    pointer, number = cgutils.voidptr_t, ir.IntType(32)
    listed = cgutils.alloca_once(builder, pointer, size=len(handles) or 1)
    for place, handle in enumerate(handles):
        builder.store(handle, cgutils.gep(builder, listed, place))
    kind = ir.FunctionType(number, [number, pointer, number, number, listed.type])
    function = cgutils.get_or_insert_function(builder.module, kind, _SYMBOL)
    return builder.call(function, [call, halo, how, number(len(handles)), listed])


@intrinsic
def _call(_: Any, call: Any, plan: Any, how: Any, fields: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        halo = _handles(context, builder, plan, values[1])[0]
        return _emit_call(builder, values[0], halo, values[2], _handles(context, builder, fields, values[3]))

    return types.int32(types.int32, plan, types.int32, fields), generate


@intrinsic
def _pending_of(_: Any, halo: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        context.nrt.incref(builder, halo, values[0])
        return values[0]

    return _PendingType()(halo), generate


@register_jitable
def _checked(result: int) -> bool:
    if result == _FAILED:
        raise Error()
    if result == _INTERRUPTED:
        raise _InterruptionError()
    return result == _DONE


@overload_method(_HaloType, "exchange")
def _exchange(halo: Any, *fields: Any) -> Any:
    _fields_in(types.Tuple(fields))

    def run(halo: Any, *fields: Any) -> Any:
        _checked(_call(_EXCHANGE, halo, 0, fields))

    return run


@overload_method(_HaloType, "start")
def _start(halo: Any, *fields: Any) -> Any:
    _fields_in(types.Tuple(fields))

    def run(halo: Any, *fields: Any) -> Any:
        _checked(_call(_START, halo, 0, fields))
        return _pending_of(halo)

    return run


def _reduction(fields: Any, how: Any) -> int:
    _fields_in(fields)
    word = getattr(how, "literal_value", getattr(how, "value", how))
    try:
        return choice("how", word, _core.Reduction).value
    except ValueError as error:
        raise errors.TypingError(f"{error}, as a constant; several fields go in one tuple") from None


def _add_reduction(name: str, blocking_call: int, starting_call: int) -> None:
    @overload_method(_HaloType, name, prefer_literal=True)
    def blocking(halo: Any, fields: Any, how: Any = "sum") -> Any:
        reduction = _reduction(fields, how)

        def run(halo: Any, fields: Any, how: Any = "sum") -> Any:
            _checked(_call(blocking_call, halo, reduction, fields))

        return run

    @overload_method(_HaloType, "start_" + name, prefer_literal=True)
    def starting(halo: Any, fields: Any, how: Any = "sum") -> Any:
        reduction = _reduction(fields, how)

        def run(halo: Any, fields: Any, how: Any = "sum") -> Any:
            _checked(_call(starting_call, halo, reduction, fields))
            return _pending_of(halo)

        return run


_add_reduction("accumulate", _ACCUMULATE, _START_ACCUMULATE)
_add_reduction("combine", _COMBINE, _START_COMBINE)


@overload_method(_PendingType, "test")
def _test(pending: Any) -> Any:
    def run(pending: Any) -> Any:
        return _checked(_call(_TEST, pending, 0, ()))

    return run


@overload_method(_PendingType, "finish")
def _finish(pending: Any) -> Any:
    def run(pending: Any) -> Any:
        _checked(_call(_FINISH, pending, 0, ()))

    return run


@overload_method(_PendingType, "cancel")
def _cancel(pending: Any) -> Any:
    def run(pending: Any) -> Any:
        _checked(_call(_CANCEL, pending, 0, ()))

    return run
