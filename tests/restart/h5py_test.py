"""Files to and from h5py. The arguments launch restart_tests, whose `Outside` tests are the other half."""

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

    def test_haloport_reads_big_endian_and_compressed_datasets(self):
        with h5py.File(self.path, "w") as file:
            file.create_dataset("flow/velocity", data=VELOCITY.astype(">f8"))
            file.create_dataset("ψ", data=WAVE, chunks=(2, 3), compression="gzip")
            file["step"] = np.int32(12)
            file["title"] = "a run"
        self.launch("Read")


unittest.main(argv=sys.argv[:1])
