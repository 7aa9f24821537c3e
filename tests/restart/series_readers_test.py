"""A series in h5py, xarray and VTK. The arguments launch the `ForReaders` tests of restart_tests."""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
import xarray
from numpy.testing import assert_array_equal
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline
from vtkmodules.vtkIOXdmf2 import vtkXdmfReader

PSI = '<"ψ"> & co'
TIMES = (0.5, 1.5, 2.5, 3.5)
RAMP = np.arange(72).reshape(6, 4, 3)


def numbered(*shape):
    x, y, *component = np.indices(shape)
    return 100.0 * x + 10 * y + sum(component)


def in_vtk(path, time):
    """The times, and the mesh at one of them."""
    reader = vtkXdmfReader()
    reader.SetFileName(str(path))
    reader.UpdateInformation()
    times = reader.GetOutputInformation(0).Get(vtkStreamingDemandDrivenPipeline.TIME_STEPS())
    reader.UpdateTimeStep(time)
    return times, reader.GetOutputDataObject(0)


def points_of(mesh, name):
    return vtk_to_numpy(mesh.GetPointData().GetArray(name)).reshape(mesh.GetDimensions()[::-1]).squeeze()


class Readers(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.flow = self.folder / "a <flow> & 12:30.h5"

    def launch(self, test):
        command = [*sys.argv[1:], "--gtest_color=no", f"--gtest_filter=ForReaders.{test}"]
        job = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(job.returncode, 0, job.stdout + job.stderr)
        self.assertIn("[  PASSED  ] 1 test", job.stdout)

    def test_xarray_has_the_dimensions_coordinates_and_attributes(self):
        self.launch("WriteSeries")
        with xarray.open_dataset(self.flow, engine="h5netcdf") as data:
            self.assertEqual(data[PSI].dims, ("time", "x", "y&'"))
            self.assertEqual(data.v.dims, ("time", "x", "y&'", "component"))
            assert_array_equal(data[PSI].sel(time=1.5), numbered(6, 4) + 1.5)
            assert_array_equal(data.v.sel(time=3.5, x=8), numbered(6, 4, 2)[4] - 3.5)
            assert_array_equal(data.energy, np.square(TIMES))
            self.assertEqual(data.attrs, {"title": "a & b", "seed": 7, "haloport_series": 1})
            self.assertEqual(
                (data.x.attrs, data[PSI].attrs), ({"units": "µm", "scale": 0.25}, {"units": "K"})
            )
        with xarray.open_dataset(self.folder / "mixed.h5", engine="h5netcdf") as data:
            self.assertEqual(data.flux.dims, ("time", "x_face", "y"))
            assert_array_equal(data.flux.sel(time=2.5), numbered(7, 4) + 2.5)
            self.assertEqual((data.wave.dims, data.wave.dtype), (("time", "x", "y", "z"), complex))

    def test_vtk_has_every_step_of_every_array(self):
        self.launch("WriteSeries")
        for time in TIMES:
            times, mesh = in_vtk(self.flow.with_suffix(".xdmf"), time)
            self.assertEqual(times, TIMES)
            assert_array_equal(vtk_to_numpy(mesh.GetYCoordinates()), [0, 1, 2, 4, 8, 16])
            assert_array_equal(points_of(mesh, PSI), numbered(6, 4) + time)
            assert_array_equal(points_of(mesh, "v[1]"), numbered(6, 4) + 1 - time)
            assert_array_equal(points_of(mesh, "a b"), numbered(6, 4) + 2 * time)

        _, blocks = in_vtk(self.folder / "mixed.xdmf", 2.5)
        assert_array_equal(points_of(blocks.GetBlock(1), "flux"), numbered(7, 4) + 2.5)
        firsts = {"float": 2.5, "int8": -9, "uint8": 150, "int16": -999, "uint16": 40000, "int32": -99999}
        for name, first in (firsts | {"uint32": 3 * 10**9, "int64": -(2**40)}).items():
            with self.subTest(name):
                assert_array_equal(points_of(blocks.GetBlock(0), name), RAMP + first)
        self.assertEqual(
            blocks.GetBlock(0).GetPointData().GetNumberOfArrays(), 8
        )  # XDMF lacks the other types

    def test_greek_names_and_the_components_of_fields_with_fewer_axes(self):
        self.launch("WriteSeries")
        _, mesh = in_vtk(self.folder / "θ.xdmf", 0)
        assert_array_equal(points_of(mesh, "u"), numbered(6, 4) + 1)
        assert_array_equal(points_of(mesh, "u₀[1]"), numbered(6, 4) + 3)
        with xarray.open_dataset(self.folder / "θ.h5", engine="h5netcdf") as data:
            self.assertEqual(data["u₀"].dims, ("time", "r", "φ", "direction"))
        with xarray.open_dataset(self.folder / "layers.h5", engine="h5netcdf") as data:
            self.assertEqual(data.wind.dims, ("time", "x", "y", "component"))

    def test_a_series_goes_on_after_other_programs_have_touched_it(self):
        self.launch("WriteSeries")
        with h5py.File(self.flow, "r+") as file:
            file["notes/mine"] = [1, 2, 3]
            file["v"].attrs["checked"] = True
        self.flow.with_suffix(".xdmf").write_bytes(self.flow.with_suffix(".xdmf").read_bytes()[:-100])
        with h5py.File(shutil.copy(self.flow, self.folder / "newer.h5"), "r+") as file:
            file.attrs["haloport_series"] = 2
        packed = xarray.Dataset(
            {"u": (("time", "x", "y"), [numbered(6, 4)])}, {"time": [0.0]}, {"haloport_series": 1}
        )
        packed.to_netcdf(self.folder / "packed.h5", engine="h5netcdf", encoding={"u": {"zlib": True}})

        with h5py.File(self.flow):  # a reader does not stop the job
            self.launch("ContinueSeries")
        with h5py.File(self.flow) as file:
            assert_array_equal(file["time"], (*TIMES, 9))
            assert_array_equal(file[PSI][3:], [numbered(6, 4) + 3.5, numbered(6, 4) + 9])
            assert_array_equal(file["notes/mine"], [1, 2, 3])
            self.assertEqual((file.attrs["seed"], file.attrs["title"]), (8, "a & b"))
        self.assertEqual(in_vtk(self.flow.with_suffix(".xdmf"), 9)[0], (*TIMES, 9))

    def test_the_files_of_a_killed_job_open_as_they_are(self):
        self.launch("KilledSeries")
        lengths = set()
        for killed in self.folder.glob("killed-*"):
            with self.subTest(killed.name), h5py.File(killed / "run.h5") as file:
                steps = np.arange(len(file["time"]))
                lengths.add(len(steps))
                assert_array_equal(file["time"], steps)
                assert_array_equal(file["count"], 3 * steps)
                assert_array_equal(file["u"], np.add.outer(1e4 * steps, numbered(13, 8, 2)))
                assert_array_equal(file["flux"], np.add.outer(-1e4 * steps, numbered(14, 8)))
                self.assertLessEqual(
                    len(ElementTree.parse(killed / "run.xdmf").findall(".//Time")), len(steps)
                )
        self.assertEqual(lengths, {1, 2, 40, 41, 64, 65, 121, 122, 124})


unittest.main(argv=sys.argv[:1])
