"""Files to and from h5py. The arguments launch restart_tests, whose `Outside` tests are the other half."""

import fcntl
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import h5py
import numpy as np

X, Y, C = np.indices((5, 4, 2))
VELOCITY = 100.0 * X + 10 * Y + C
WAVE = (X + 1j * Y)[:, :, 0].astype(np.complex64)


class Outside(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.path = self.folder / "state.h5"

    def launch(self, test, succeeds=True):
        command = [*sys.argv[1:], "--gtest_color=no", f"--gtest_filter=Outside.{test}"]
        job = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(job.returncode == 0, succeeds, job.stdout + job.stderr)
        self.assertEqual("[  PASSED  ] 1 test" in job.stdout, succeeds)

    def test_h5py_reads_plain_datasets_and_a_killed_write_changes_nothing(self):
        self.launch("Write")
        with h5py.File(self.path) as file:
            np.testing.assert_array_equal(file["flow/velocity"], VELOCITY, strict=True)
            np.testing.assert_array_equal(file["ψ"], WAVE, strict=True)
            self.assertEqual(file["step"][()], 12)
        before = self.path.read_bytes()
        self.launch("DieInMidWrite", succeeds=False)
        self.assertEqual(self.path.read_bytes(), before)
        self.assertEqual(len(list(self.folder.glob("*.haloport-*"))), 1)
        self.launch("Write")
        self.assertEqual(list(self.folder.glob("state*")), [self.path])

    def test_haloport_reads_other_programs_datasets_unless_elements_are_missing(self):
        with h5py.File(self.folder / "other.h5", "w", libver=("v110", "v110")) as file:
            file["velocity"] = -VELOCITY
        with h5py.File(self.path, "w", userblock_size=512) as file:
            file.create_dataset("flow/velocity", data=VELOCITY.astype(">f8"))
            file.create_dataset("ψ", data=WAVE, chunks=(2, 3), compression="gzip")
            file["step"] = np.int32(12)
            file["title"] = "a run"
            file["elsewhere"] = h5py.ExternalLink("other.h5", "velocity")
            like = {"shape": VELOCITY.shape, "dtype": float}
            file.create_dataset("unwritten", **like)
            file.create_dataset("half_written", chunks=(2, 4, 2), compression="gzip", **like)[:4] = 1
            file.create_dataset("external", external=[("missing.bin", 0, VELOCITY.nbytes)], **like)
            layout = h5py.VirtualLayout(**like)
            layout[:] = h5py.VirtualSource("missing.h5", "velocity", VELOCITY.shape)
            file.create_virtual_dataset("virtual", layout)
            file.create_dataset("lzf", data=VELOCITY, compression="lzf")
            damaged = file.create_dataset("damaged", chunks=VELOCITY.shape, fletcher32=True, **like)
            damaged.id.write_direct_chunk((0, 0, 0), VELOCITY.tobytes() + b"oops")
        with h5py.File(self.folder / "broken.h5", "w") as file:
            header = h5py.h5o.get_info(file.create_dataset("u", data=VELOCITY).id).addr
        with open(self.folder / "broken.h5", "r+b") as file:
            file.seek(header + 24)  # the version of its dataspace
            file.write(b"\xff")
        with open(self.folder / "other.h5") as linked:
            fcntl.flock(linked, fcntl.LOCK_EX)  # HDF5's own lock then fails, as on a file system without any
            self.launch("Read")

    def test_a_write_names_all_that_another_program_added(self):
        with h5py.File(self.path, "w", userblock_size=512) as file:
            file["flow/velocity"] = VELOCITY
            file.attrs["title"] = "a run"
            file["flow"].attrs["solver"] = 3
            file["flow/velocity"].attrs["units"] = "m/s"
            file["flow/velocity"].attrs["first_index"] = "my own note"
            file.id.set_comment(b"flow", b"checked")
            file["alias"] = file["flow/velocity"]
            file.create_group("empty")
            file["soft"] = h5py.SoftLink("/nowhere")
            file["far"] = h5py.ExternalLink("missing.h5", "u")
            file["real"] = np.dtype(float)
        with h5py.File(self.folder / "many.h5", "w") as file:
            file.update({str(i): i for i in range(25)})
        with h5py.File(self.folder / "same.h5", "w", libver=("v110", "v110")) as file:
            file.create_dataset("flow/velocity", data=[1, 2], compression="gzip")
        before = self.path.read_bytes()
        self.launch("KeepAdditions")
        self.assertEqual(self.path.read_bytes(), before)
        with h5py.File(self.folder / "same.h5") as file:
            np.testing.assert_array_equal(file["flow/velocity"], VELOCITY, strict=True)


unittest.main(argv=sys.argv[:1])
