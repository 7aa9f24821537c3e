"""The files that the command and the examples write. Usage: outputs_test.py FAULTS_LIBRARY PROGRAM SUITE"""

import errno
import os
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

FAULTS = sys.argv.pop(1)
PROGRAM = shlex.quote(sys.argv.pop(1))
SHORT_TRANSFERS = -1


class Outputs:
    """`writes` is a command line that ends where a file's name goes, and that file starts with `start`."""

    writes: str
    start: str

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()
        self.file = self.folder / "out"
        self.file.write_text("earlier\n")

    def shell(self, line: str, call: str = "", error: int = 0) -> subprocess.CompletedProcess[str]:
        environment = {k: v for k, v in os.environ.items() if not k.startswith(("SLURM_", "HALOPORT_"))}
        environment["OMPI_MCA_ess_singleton_isolated"] = "1"  # starts no daemon
        environment["ASAN_OPTIONS"] = "detect_leaks=0"  # MPI's own leaks are suppressed only in launched jobs
        if call:
            environment |= {"LD_PRELOAD": FAULTS, "TEST_FILE_FAULT": f"{call} {error} 0 {self.folder}"}
        return subprocess.run(
            line, shell=True, cwd=self.folder, env=environment, capture_output=True, text=True, timeout=120
        )

    def assert_fails(self, result: subprocess.CompletedProcess[str], error: int) -> None:
        self.assertNotEqual(result.returncode, 0)
        self.assertIn(os.strerror(error), result.stderr)

    def test_a_failed_write_fails_and_keeps_the_earlier_file(self) -> None:
        for call, error in (
            ("write", errno.ENOSPC),
            ("sync", errno.EIO),
            ("close", errno.EDQUOT),
            ("rename", errno.EIO),
        ):
            with self.subTest(call):
                self.assert_fails(self.shell(f"{self.writes} {self.file}", call, error), error)
                self.assertEqual(self.file.read_text(), "earlier\n")
                self.assertEqual(list(self.folder.iterdir()), [self.file])

    def test_the_folder_is_synced(self) -> None:
        self.assert_fails(self.shell(f"{self.writes} out", "sync_folder", errno.EIO), errno.EIO)

    def test_short_writes_give_the_whole_file_and_a_link_to_no_file_stays(self) -> None:
        self.file.chmod(0o640)
        (self.folder / "link").symlink_to("new")
        self.assertEqual(self.shell(f"{self.writes} out", "write", SHORT_TRANSFERS).returncode, 0)
        self.assertEqual(self.shell(f"{self.writes} link").returncode, 0)
        self.assertTrue(self.file.read_text().startswith(self.start))
        self.assertEqual(self.file.read_text(), (self.folder / "new").read_text())
        self.assertEqual(self.file.stat().st_mode & 0o777, 0o640)

    def test_a_log_that_the_shell_opened_keeps_its_text(self) -> None:
        self.assertEqual(self.shell(f"{self.writes} /dev/fd/3 3>>out").returncode, 0)
        self.assertTrue(self.file.read_text().startswith("earlier\n" + self.start))

    def test_a_full_standard_output_is_a_failure(self) -> None:
        self.assert_fails(self.shell(f"{self.writes} out >/dev/full"), errno.ENOSPC)


class Command(Outputs, unittest.TestCase):
    writes = f"{PROGRAM} machine --machine cluster:2x3 --save"
    start = "haloport-machine"

    def test_a_file_and_the_report_share_standard_output(self) -> None:
        report = self.shell(f"{self.writes} saved").stdout
        both = (self.folder / "saved").read_text() + report
        self.shell(f"{self.writes} /dev/stdout >>out")
        self.assertEqual(self.file.read_text(), "earlier\n" + both)
        self.shell(f"{self.writes} /dev/stdout >out")
        self.assertEqual(self.file.read_text(), both)

    def test_help_that_is_lost_is_a_failure(self) -> None:
        for option in "--help", "--version":
            result = self.shell(f"{PROGRAM} {option} >/dev/full")
            self.assertEqual(result.returncode, 1)
            self.assertIn("cannot write to standard output", result.stderr)

    def test_a_file_named_after_the_process_is_neither_in_the_way_nor_removed(self) -> None:
        self.assertEqual(self.shell(f"echo mine >.haloport-$$-1; exec {self.writes} out").returncode, 0)
        self.assertEqual([path.read_text() for path in self.folder.glob(".haloport-*")], ["mine\n"])


class Example(Outputs, unittest.TestCase):
    writes = f"{PROGRAM} 8 2"
    start = "<"


unittest.main()
