"""Runs an example as a user does.

Usage: TEST.py PROGRAM MOST_RANKS LAUNCHER... -- [TEST...]   with @ for the launcher's rank count
"""

import pathlib
import re
import subprocess
import sys
import tempfile
import unittest
from xml.etree import ElementTree

END = sys.argv.index("--")
PROGRAM, MOST_RANKS, LAUNCHER = sys.argv[1], int(sys.argv[2]), sys.argv[3:END]
del sys.argv[1 : END + 1]


def numbers(output, label):
    """The number after each match of `label`."""
    return [float(text) for text in re.findall(rf"{label} (\S+)", output)]


def results(output):
    """The lines after the grid's description, which alone may depend on the ranks."""
    return [line for line in output.splitlines()[1:] if not line.startswith(("  axis", "rank 0 "))]


def cut_axes(output):
    ranks = re.search(r"cells on (\S+) rank", output)[1].split("x")
    return {axis for axis, count in enumerate(ranks) if count != "1"}


class ProgramTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def launch(self, ranks, arguments):
        launcher = [str(min(ranks, MOST_RANKS)) if word == "@" else word for word in LAUNCHER]
        command = [*launcher, PROGRAM, *arguments.split()]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def output(self, ranks, arguments):
        picture = self.folder / f"{pathlib.Path(PROGRAM).name}.svg"
        picture.unlink(missing_ok=True)
        result = self.launch(ranks, arguments)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        self.assertRegex(result.stdout, r"(?m)^(step|source) (\d+) of \2: ")
        self.assertRegex(result.stdout, r"(?m)^checksum: [0-9a-f]{16} ")
        self.assertIsNotNone(ElementTree.parse(picture).find(".//{*}polyline"))
        self.assertNotRegex(picture.read_text(), r"\b(nan|inf)\b")
        return result.stdout

    def assert_same_on_all_rank_counts(self, arguments, axes):
        """Returns the output on one rank. Between them, the runs must cut all `axes`."""
        outputs = [self.output(ranks, arguments) for ranks in range(1, MOST_RANKS + 1)]
        for ranks, output in enumerate(outputs, 1):
            self.assertEqual(results(output), results(outputs[0]), f"on {ranks} ranks")
        if MOST_RANKS > 1:
            self.assertLessEqual(axes, set().union(*map(cut_axes, outputs)))
        return outputs[0]
