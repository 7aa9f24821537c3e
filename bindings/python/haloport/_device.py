"""Arrays and streams of CuPy, PyTorch and other libraries for GPUs."""

import inspect
import math
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any, Protocol

import numpy as np

from . import _core
from ._arguments import Index, integer
from ._arrays import checked_dtype

_CUDA_MEMORY = (2, 13)  # DLPack's numbers for device and managed memory


class WithCudaArrayInterface(Protocol):
    @property
    def __cuda_array_interface__(self) -> Any: ...


@dataclass(frozen=True)
class DeviceArray:
    """What a field needs to know of an array on a GPU, under NumPy's names. It never reads an element."""

    given: Any
    address: int
    dtype: np.dtype[Any]
    shape: Index
    strides: Index
    flags: SimpleNamespace

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def view(self, kind: Any) -> "DeviceArray":
        return self if kind is np.ndarray else replace(self, dtype=np.dtype(kind))

    def __getitem__(self, slices: tuple[slice, ...]) -> Any:
        return self.given[slices]


def _interface_of(given: Any) -> Any:
    # A class may have the attribute though this array lies on the host, as in PyTorch.
    if inspect.getattr_static(given, "__cuda_array_interface__", None) is not None:
        return getattr(given, "__cuda_array_interface__", None)
    if hasattr(type(given), "__dlpack__") and given.__dlpack_device__()[0] in _CUDA_MEMORY:
        return _core.from_dlpack(given).__array_interface__  # a view that is never read
    return None


def device_array(call: str, given: object) -> DeviceArray | None:
    """None for an array in host memory."""
    if (interface := _interface_of(given)) is None:
        return None
    if interface.get("mask") is not None:
        raise TypeError(f"{call}: the array has a mask, which would not count; give an array without one")
    dtype, shape = checked_dtype(call, interface["typestr"]), tuple(interface["shape"])
    dense = (math.prod(shape[axis + 1 :]) * dtype.itemsize for axis in range(len(shape)))
    strides = tuple(interface.get("strides") or dense)
    if any(stride % dtype.itemsize and extent > 1 for stride, extent in zip(strides, shape, strict=True)):
        raise ValueError(f"{call}: the array is not aligned to its {dtype} elements; give its copy")
    address, read_only = interface["data"]
    return DeviceArray(given, address, dtype, shape, strides, SimpleNamespace(writeable=not read_only))


def handle_of(stream: Any) -> int:
    """Of a stream of CuPy or PyTorch, of one with `__cuda_stream__`, or the number itself."""
    if hasattr(stream, "__cuda_stream__"):
        stream = stream.__cuda_stream__()[1]
    return integer("stream", getattr(stream, "ptr", getattr(stream, "cuda_stream", stream)))
