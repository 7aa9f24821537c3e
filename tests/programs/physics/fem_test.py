import unittest
from xml.etree import ElementTree

from program import MOST_RANKS, ProgramTest, numbers


class Fem(ProgramTest):
    def test_converges_at_second_order_on_any_partition(self):
        errors = []
        for ranks in sorted({1, min(5, MOST_RANKS)}):
            result = self.launch(ranks, "--layers=8")
            self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
            errors.append(numbers(result.stdout, "error"))
            self.assertAlmostEqual(errors[-1][0] / errors[-1][2], 16, delta=2.5)
            fills = [
                each.get("fill")
                for each in ElementTree.parse(self.folder / "fem.svg").iterfind(".//{*}polygon")
            ]
            self.assertEqual(len(fills), 2 * 2 * 8 * 56)
            self.assertEqual(len({fill for fill in fills if fill.startswith("hsl")}), ranks)
        self.assertEqual(errors[0], errors[-1])


unittest.main()
