"""Fields on the arrays of CuPy, which may be its stand-in, and of PyTorch where that has a GPU."""

import importlib
import importlib.util
import weakref

import cupy
import haloport as hp
import numpy as np
from files_test import folder
from support import number, raises, same, size, world, wrapped

LIBRARIES = [(cupy.asarray, cupy.asnumpy, cupy.cuda.get_current_stream)]
if importlib.util.find_spec("torch") and (torch := importlib.import_module("torch")).cuda.is_available():
    LIBRARIES.append(
        (lambda a: torch.from_numpy(a).cuda(), lambda a: a.cpu().numpy(), torch.cuda.current_stream)
    )


class ReadOnly:
    def __init__(self, array):
        self.array, interface = array, array.__cuda_array_interface__
        self.__cuda_array_interface__ = interface | {"data": (interface["data"][0], True)}


class OnlyDLPack:
    """The stand-in's arrays export themselves as NumPy's do."""

    def __init__(self, array):
        self.exporter = getattr(array, "_managed", array)

    def __dlpack_device__(self):
        return (2, 0)

    def __dlpack__(self, **options):
        return self.exporter.__dlpack__(**options)


def test_an_array_with_dlpack_alone():
    grid = hp.Grid(world, (3 * size,), periodic=True)
    array = cupy.asarray(np.zeros(5))
    u = hp.Field(grid, OnlyDLPack(array), ghosts=1)
    u.fill(lambda i: i)
    hp.Halo(u).exchange(u)
    assert u.memory == "device"
    same(cupy.asnumpy(array), (3 * world.rank + np.arange(-1, 4)) % (3 * size))


def test_halos_sums_and_moves():
    assert hp.use_own_device(world) >= 0
    grid = hp.Grid(world, (9, 4), periodic=True)
    shape = (*hp.Field.stored_extents(grid, ghosts=1), 2)
    for to_device, to_host, current_stream in LIBRARIES:
        for order in "CF":
            array = to_device(np.zeros(shape, order=order))
            u, host = hp.Field(grid, array, ghosts=1), hp.Field(grid, ghosts=1, components=2)
            assert (u.memory, host.memory) == ("device", "host") and u.array is array
            halo, host_halo = hp.Halo(u), hp.Halo(host)
            if order == "F":
                halo.set_stream(current_stream())
            for field, plan in ((u, halo), (host, host_halo)):
                field.fill(number)
                plan.exchange(field)
            i, j = wrapped(u)
            same(to_host(array), number(i[..., None], j[..., None], np.arange(2)))
            halo.accumulate(u)
            host_halo.accumulate(host)
            same(to_host(array), host.array)
            assert hp.exact_sum(u) == hp.exact_sum(host)
            u[u.local] = 3
            plan = hp.Redistribution(u, host)
            plan.set_stream(current_stream())
            plan.run(u, host)
            same(host[host.local], 3)


def test_a_mask_goes_to_a_file_and_back():
    grid = hp.Grid(world, (3 * size,))
    mask, read = (hp.Field(grid, cupy.asarray(np.zeros(3, bool))) for _ in range(2))
    mask.fill(lambda i: i % 2 == 1)
    if hp.has_hdf5:
        with folder() as here:
            hp.write_hdf5(here / "mask.h5", {"mask": mask})
            hp.read_hdf5(here / "mask.h5", {"mask": read})
        same(cupy.asnumpy(read.array), grid.owned.indices()[0] % 2 == 1)


def test_a_plan_keeps_its_stream_alive():
    class Stream:
        ptr = 0

    u = hp.Field(hp.Grid(world, (size,)), cupy.asarray(np.zeros(1)))
    move = hp.Redistribution(u, hp.Field(u.grid))
    for plan in (hp.Halo(u), move.reversed()):
        plan.set_stream(stream := Stream())
        stream = weakref.ref(stream)
        assert stream() is not None
    del plan
    assert stream() is not None


def test_refusals():
    grid = hp.Grid(world, (3 * size,))
    array = cupy.asarray(np.arange(3.0))
    u = hp.Field(grid, ReadOnly(array))
    assert hp.sum(u) == 3 * size
    for write in (lambda: hp.Halo(u).exchange(u), lambda: u.fill(1), lambda: hp.scatter(None, u)):
        with raises(ValueError, "read-only"):
            write()
    with raises(TypeError, "copy its array"):
        u.copy()
    with raises(TypeError, "Comm.sum: data"):
        world.sum(array)
    with raises(ValueError, "give one of CuPy or PyTorch"):
        hp.Field(grid, memory="device")
