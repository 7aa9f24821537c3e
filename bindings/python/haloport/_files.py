"""Restart files and time series."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._arguments import integer, spec_of
from ._arrays import Array, checked_dtype, is_array, readable
from ._comm import Comm, CommLike
from ._field import Field
from ._matrix import Matrix
from ._numbers import exact_float
from ._values import converted, number_in

Path: TypeAlias = str | os.PathLike[str]
Saved: TypeAlias = Mapping[str, Field | complex | np.generic | Array | None]
Restored: TypeAlias = Mapping[str, Field | DTypeLike | None]


def _text(call: str, what: str, text: object) -> str:
    if not isinstance(text, str):
        raise TypeError(f"{call}: {what} is {text!r}, of type {type(text).__name__}; give a str")
    text.encode()  # refuses lone surrogates
    return text


def _comm_of(call: str, datasets: Any, otherwise: _core.Comm | None, remedy: str) -> _core.Comm:
    """If there is one, it takes any `datasets`, so that the other ranks hear of it when they are refused."""
    given = datasets.values() if isinstance(datasets, Mapping) else ()
    comm = next((field._comm for field in given if isinstance(field, Field)), otherwise)
    if comm is None:
        for name, value in _named(call, datasets):
            _refuse_array(call, name, value)
        raise _core.Error(f"{call}: there is no field, so it is not known which ranks take part; {remedy}")
    return comm


def _named(call: str, datasets: object) -> list[tuple[str, Any]]:
    if not isinstance(datasets, Mapping):
        raise TypeError(
            f"{call}: the datasets are of type {type(datasets).__name__}; give a dict, such as {{'u': u}}"
        )
    return [(_text(call, "a name", name), value) for name, value in datasets.items()]


def _refuse_array(call: str, name: str, value: object) -> None:
    if isinstance(value, Matrix):
        raise TypeError(f"{call}: {name} is a Matrix; redistribute it to a Field")
    if is_array(value) and readable(call, name, value).ndim > 0:
        raise TypeError(
            f"{call}: {name} is an array; give a Field, which Field(grid, array) or particles.field(array) "
            "makes of it"
        )


def _as_in_files(field: Field | None) -> Field | None:
    """Files hold a field of bool as bytes."""
    return field._as_bytes() if field is not None and field.dtype == bool else field


def _to_write(call: str, name: str, value: Any) -> Field | Array | None:
    if value is None or isinstance(value, Field):
        return _as_in_files(value)
    _refuse_array(call, name, value)
    if not isinstance(value, int | float | complex | np.generic) and not is_array(value):
        raise TypeError(f"{call}: {name} is of type {type(value).__name__}; give a Field or a number")
    number = np.array(readable(call, name, value) if is_array(value) else value)
    if isinstance(value, int) or number.dtype == bool:
        number = np.array(integer(name, number.item()), np.int64)
    checked_dtype(call, number.dtype, "iufc")
    return number


def _to_read(call: str, name: str, value: Any) -> Field | Array | None:
    if isinstance(value, Field) and not value._array.flags.writeable:
        raise ValueError(f"{call}: the array of {name} is read-only; give one that can be written")
    if value is None or isinstance(value, Field):
        return _as_in_files(value)
    _refuse_array(call, name, value)
    if not isinstance(value, type | np.dtype | str):
        raise TypeError(
            f"{call}: {name} is of type {type(value).__name__}; give a Field, or a type like float"
        )
    return np.empty((), np.int64 if checked_dtype(call, value).kind == "b" else value)


def _listed(call: str, datasets: object, convert: Callable[[str, str, Any], object]) -> list[tuple[str, Any]]:
    return [(name, convert(call, name, value)) for name, value in _named(call, datasets)]


def _cores(listed: list[tuple[str, Any]]) -> list[tuple[str, Any]]:
    return [(name, value._core if isinstance(value, Field) else value) for name, value in listed]


def _numbers(datasets: Any, listed: list[tuple[str, Any]]) -> dict[str, Any]:
    return {
        name: number_in(read.astype(datasets[name])) for name, read in listed if isinstance(read, np.ndarray)
    }


def write_hdf5(path: Path, datasets: Saved, *, replace: bool = False) -> None:
    """Writes a file with each field's owned cells as a dataset of the global shape, and numbers. Collective.

    If the write fails or is killed, an earlier file stays whole. One that holds anything else is refused,
    unless `replace` is true.
    """
    with _core.Collective(_comm_of("write_hdf5", datasets, None, "give at least one"), "write_hdf5"):
        listed = _listed("write_hdf5", datasets, _to_write)
        _core.write_hdf5(os.fsencode(path), _cores(listed), spec_of(_core.WriteSpec, locals()))


def read_hdf5(path: Path, datasets: Restored, *, comm: CommLike | None = None) -> dict[str, Any]:
    """Fills fields, on any decomposition, and returns the numbers: `read_hdf5(path, {"u": u, "step": int})`.

    It is collective over `comm`, by default that of the fields.
    """
    named = None if comm is None else Comm(comm)._core
    of_fields = _comm_of("read_hdf5", datasets, named, "give comm")
    with _core.Collective(named or of_fields, "read_hdf5"):
        listed = _listed("read_hdf5", datasets, _to_read)
        _core.read_hdf5(named or of_fields, os.fsencode(path), _cores(listed))
    return _numbers(datasets, listed)


class Series:
    """A time series in an HDF5 file, with an XDMF file beside it for ParaView. It is continued if it exists.

    Making it touches no file. The file is open only during a call, so `with` is allowed but not needed. A
    killed job or a full disk loses at most the step that is being written.

    Args:
        axis_names: A name for each axis, by default x, y and z. One more stands for the components.
        coordinates: By name, the position of each index along a dimension, for the whole domain.
        units: By name, those of a dataset, of a dimension, or of "time".
        attributes: Texts and numbers. "title" belongs to the file, and "u/long_name" to u.
        comm: The ranks that make each call. By default those of the latest fields. A rank that a grid
            leaves out gives None for its field.
    """

    __slots__ = ("_path", "_core", "_named", "_comm")

    def __init__(
        self,
        path: Path,
        *,
        axis_names: Iterable[str] = (),
        coordinates: Mapping[str, ArrayLike] | None = None,
        units: Mapping[str, str] | None = None,
        attributes: Mapping[str, str | float | np.generic] | None = None,
        comm: CommLike | None = None,
    ) -> None:
        call, spec = "Series", _core.SeriesSpec()
        names = [axis_names] if isinstance(axis_names, str) else axis_names
        spec.axis_names = [_text(call, "an axis's name", name) for name in names]
        spec.coordinates = {
            _text(call, "a name", name): _positions(name, given)
            for name, given in (coordinates or {}).items()
        }
        spec.units = {
            _text(call, "a name", name): _text(call, "a unit", unit) for name, unit in (units or {}).items()
        }
        spec.attributes = {
            _text(call, "a name", name): _attribute(name, given) for name, given in (attributes or {}).items()
        }
        self._path, self._core = os.fspath(path), _core.Series.make(os.fsencode(path), spec)
        self._named = self._comm = None if comm is None else Comm(comm)._core

    @property
    def path(self) -> str:
        """That of the HDF5 file."""
        return self._path

    def append(self, time: float, datasets: Saved, *, cut_back: bool = False) -> None:
        """Adds a step, and returns when it is on the disk. Every step holds the same datasets. Collective.

        The time must be later than the last. `cut_back` first removes the steps at this time and later, as
        after a restart.
        """
        with self._collective("Series.append", datasets):
            listed = _listed("Series.append", datasets, _to_write)
            self._core.append(
                exact_float("Series.append", "the time", time),
                _cores(listed),
                spec_of(_core.AppendSpec, locals()),
            )

    def read(self, step: int, datasets: Restored) -> dict[str, Any]:
        """As `read_hdf5`, from a step: the first is 0, and the last -1. The result also has its "time"."""
        with self._collective("Series.read", datasets):
            listed = _listed("Series.read", datasets, _to_read)
            time = self._core.read(integer("step", step), _cores(listed))
        return {"time": time, **_numbers(datasets, listed)}

    def times(self) -> Array:
        """The time of each step; none if there is no file yet. Collective."""
        with self._collective("Series.times", {}):
            return np.array(self._core.times())

    def __enter__(self) -> "Series":
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def __repr__(self) -> str:
        return f"<haloport.Series: {self._path}>"

    def _collective(self, call: str, datasets: object) -> _core.Collective:
        of_fields = _comm_of(call, datasets, self._comm, "give comm to the Series")
        self._comm = comm = self._named or of_fields
        self._core.set_comm(comm)
        return _core.Collective(comm, call)


def _positions(name: str, given: ArrayLike) -> list[float]:
    positions = converted("Series", f"the coordinates of {name}", given, np.dtype(np.float64))
    if positions.ndim != 1:
        raise ValueError(
            f"Series: the coordinates of {name} have the shape {positions.shape}; give one dimension"
        )
    return list(positions.tolist())


def _attribute(name: str, value: object) -> str | int | float:
    if isinstance(value, int | np.integer | np.bool_):
        return integer(name, value)
    if isinstance(value, float | np.floating):
        return float(value)
    if not isinstance(value, str):
        raise TypeError(
            f"Series: the attribute {name} is of type {type(value).__name__}; give a str or a real number"
        )
    return _text("Series", name, value)
