"""As much of CuPy as the example, the benchmark and the tests use, in the driver's managed memory."""

import ctypes
from types import SimpleNamespace

import numpy as np

_driver = ctypes.CDLL("libcuda.so.1")
_context = ctypes.c_void_p()
assert _driver.cuInit(0) == _driver.cuDevicePrimaryCtxRetain(ctypes.byref(_context), 0) == 0
assert _driver.cuCtxSetCurrent(_context) == 0


class ndarray:
    def __init__(self, managed):
        self._managed = managed
        self.__cuda_array_interface__ = managed.__array_interface__

    def __getitem__(self, index):
        _driver.cuCtxSynchronize()
        return self._managed[index]

    def __setitem__(self, index, value):
        _driver.cuCtxSynchronize()
        self._managed[index] = value


def asarray(array):
    address = ctypes.c_uint64()
    assert _driver.cuMemAllocManaged(ctypes.byref(address), ctypes.c_size_t(array.nbytes + 1), 1) == 0
    memory = (ctypes.c_byte * array.nbytes).from_address(address.value)
    managed = np.ndarray(array.shape, array.dtype, memory, order="F" if np.isfortran(array) else "C")
    managed[...] = array
    return ndarray(managed)


def asnumpy(array):
    return array[...].copy()


cuda = SimpleNamespace(
    Device=lambda number=0: SimpleNamespace(use=lambda: None, synchronize=_driver.cuCtxSynchronize),
    get_current_stream=lambda: SimpleNamespace(ptr=0),
)
