import unittest
from xml.etree import ElementTree

from program import MOST_RANKS, ProgramTest, numbers


class Bell(ProgramTest):
    def printed(self, ranks, cells):
        result = self.launch(ranks, f"--cells={cells}")
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def test_keeps_its_mass_and_converges_at_second_order(self):
        output = self.printed(2, 20)
        self.assertLess(max(map(abs, numbers(output, "mass of"))), 1e-14)
        self.assertGreater(numbers(output, "convergence:")[0], 1.8)
        self.assertIsNotNone(ElementTree.parse(self.folder / "bell.svg").find(".//{*}polygon"))

    def test_has_the_same_bits_on_any_ranks(self):
        self.assertEqual(len({self.printed(ranks, 7) for ranks in range(1, MOST_RANKS + 1)}), 1)


unittest.main()
