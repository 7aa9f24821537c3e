"""Restart files and series. h5py, where it is there, is the independent reader."""

import contextlib
import importlib.util
import os
import tempfile
from pathlib import Path

import haloport as hp
import numpy as np
from support import number, raises, rank, same, size, world

CELLS = (7, 5)


@contextlib.contextmanager
def folder():
    with tempfile.TemporaryDirectory() as own:
        yield Path(world.broadcast(own))
        world.barrier()


def datasets_in(path):
    """None on most ranks, and without h5py."""
    if rank == 0 and importlib.util.find_spec("h5py"):
        with importlib.import_module("h5py").File(path) as file:
            return {name: (each[()], dict(each.attrs)) for name, each in file.items()}
    return None


def fields(**options):
    """Two on different decompositions."""
    return [hp.Field(hp.Grid(world, CELLS, ranks=r), ghosts=1, **options) for r in ((size, 1), (1, size))]


def test_without_hdf5_a_call_says_what_to_install():
    if not hp.has_hdf5:
        with folder() as here, raises(hp.Error, "install HDF5"):
            hp.Series(here / "run.h5").append(0, {"u": fields()[0]})


def needs_hdf5(case):
    return case if hp.has_hdf5 else lambda: None


@needs_hdf5
def test_a_restart_file_reads_back_on_other_ranks():
    u, v = fields(dtype=np.complex64)
    u.fill(lambda i, j: number(i, j) + 1j * j)
    u.array.flags.writeable = False
    with folder() as here:
        path = here / "état 1.h5"
        hp.write_hdf5(path, {"u": u, "step": 2**60 + 1, "dt": np.float32(0.25)})
        assert hp.read_hdf5(path, {"u": v, "step": int, "dt": np.float32}) == {"step": 2**60 + 1, "dt": 0.25}
        i, j = v.owned.indices()
        same(v[v.owned], number(i, j) + 1j * j)
        assert hp.read_hdf5(path, {"step": int}, comm=world) == {"step": 2**60 + 1}
        with raises(hp.Error, "give comm"):
            hp.read_hdf5(path, {"step": int})
        with raises(ValueError, "read-only"):
            hp.read_hdf5(path, {"u": u})
        with raises(hp.Error, "replace=True"):
            hp.write_hdf5(path, {"u": u})
        with raises(TypeError if rank == size - 1 else hp.Error, "give a Field"):
            hp.write_hdf5(path, {"u": u, "w": np.zeros(3) if rank == size - 1 else 1}, replace=True)
        hp.write_hdf5(path, {"u": u}, replace=True)
        if found := datasets_in(path):
            assert list(found) == ["u"]


@needs_hdf5
def test_components_keep_their_indices_in_any_storage_order():
    u, _ = fields(components=(2, 3), order="column_major")
    u.fill(number)
    mask, other_mask = fields(dtype=bool)
    mask.fill(lambda i, j: (i + 2 * j) % 3 == 0)
    with folder() as here:
        hp.write_hdf5(here / "a.h5", {"u": u, "mask": mask})
        if found := datasets_in(here / "a.h5"):
            same(found["u"][0], np.fromfunction(number, (*CELLS, 2, 3)).reshape(*CELLS, 6))
            same(found["mask"][0], np.fromfunction(lambda i, j: (i + 2 * j) % 3 == 0, CELLS))
        for order in ("row_major", "column_major"):
            _, v = fields(components=(2, 3), order=order)
            hp.read_hdf5(here / "a.h5", {"u": v, "mask": other_mask})
            same(v[v.owned], np.fromfunction(number, (*CELLS, 2, 3))[v.owned.slices])
            i, j = v.owned.indices()
            same(other_mask[v.owned], (i + 2 * j) % 3 == 0)


@needs_hdf5
def test_a_series_is_continued_and_cut_back():
    u, v = fields()
    options = {
        "axis_names": ("x", "y"),
        "coordinates": {"x": np.arange(7) / 2},
        "units": {"u": "m/s"},
        "attributes": {"u/long_name": "<wind> & 'more'", "u/level": np.int32(3), "u/scale": 0.5},
    }
    with folder() as here:
        assert hp.Series(here / "run.h5", comm=world).times().size == 0
        for step in range(3):
            with hp.Series(here / "run.h5", **options) as series:
                u.fill(lambda i, j, step=step: number(i, j, step))
                series.append(step / 2, {"u": u, "n": 10 * step})
        with raises(hp.Error, "cut_back=True"):
            series.append(0.5, {"u": u, "n": 0})
        assert series.read(1, {"u": v, "n": int}) == {"time": 0.5, "n": 10}
        same(v[v.owned], number(*v.owned.indices(), 1))
        series.append(0.5, {"u": u, "n": -1}, cut_back=True)
        same(series.times(), [0, 0.5])
        assert series.read(-1, {"n": int}) == {"time": 0.5, "n": -1}
        if found := datasets_in(here / "run.h5"):
            values, attributes = found["u"]
            same(
                values,
                [np.fromfunction(lambda i, j, step=step: number(i, j, step), CELLS) for step in (0, 2)],
            )
            same(found["x"][0], np.arange(7) / 2)
            assert [attributes[name] for name in ("level", "scale")] == [3, 0.5]
            assert np.asarray(attributes["level"]).dtype.kind == "i"
            assert attributes["long_name"] in ("<wind> & 'more'", b"<wind> & 'more'")
        assert (here / "run.xdmf").exists()
    with raises(TypeError, "give a str or a real number"):
        hp.Series("a.h5", attributes={"a": [1]})
    with raises(ValueError, "one dimension"):
        hp.Series("a.h5", coordinates={"x": np.zeros((2, 2))})
    with raises(hp.Error, "give comm to the Series"):
        hp.Series("a.h5").times()


@needs_hdf5
def test_ranks_that_a_grid_leaves_out_and_bad_datasets_on_one_rank():
    last = world.split(0 if rank == size - 1 else -1)
    u = hp.Field(hp.Grid(last, CELLS), components=(2, 3), order="column_major") if last else None
    if u:
        u.fill(number)
    _, v = fields(components=(2, 3))
    with folder() as here:
        series = hp.Series(here / "run.h5", comm=world)
        with raises(TypeError if rank == 0 else hp.Error, "give a dict"):
            series.append(0, [("u", u)] if rank == 0 else {"u": u})
        with raises(hp.Error, "no rank has a field"):
            series.append(0, {"u": None})
        with raises(TypeError, "not str"):
            series.append("7", {"u": u})
        series.append(0, {"u": u, "done": True})
        assert series.read(0, {"u": v, "done": bool})["done"] is True
        same(v[v.owned], np.fromfunction(number, (*CELLS, 2, 3))[v.owned.slices])
        if u:
            u.fill(0)
        series.read(0, {"u": u})
        if u:
            same(u.array, np.fromfunction(number, (*CELLS, 2, 3)))
        with raises(TypeError, "is an array; give a Field"):
            hp.write_hdf5(here / "a.h5", {"u": v.array})


@needs_hdf5
def test_a_series_stays_where_it_was_named():
    u, before = fields()[0], os.getcwd()
    with folder() as here:
        os.chdir(here)
        series = hp.Series("run.h5")
        os.chdir(before)
        series.append(0, {"u": u})
        same(hp.Series(here / "run.h5", comm=world).times(), [0])
