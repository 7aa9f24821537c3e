import itertools
import math
import unittest

from program import ProgramTest, numbers


def yee_frequencies(cells, courant):
    """The low modes of a box, from sin(omega dt / 2)^2 = courant^2 times the sum of sin(k dx / 2)^2."""
    dt = courant / cells[0]
    for halves in itertools.product(range(4), repeat=3):
        if halves.count(0) <= 1:
            sines = [math.sin(math.pi * m / (2 * n)) for m, n in zip(halves, cells, strict=True)]
            yield 2 / dt * math.asin(courant * math.hypot(*sines))


class Cavity(ProgramTest):
    def test_modes(self):
        output = self.output(2, "--cells=12")
        expected = sorted(yee_frequencies((12, 10, 8), courant=0.5))
        found = numbers(output, "mode:")
        self.assertGreaterEqual(len(found), 5)
        # The lowest mode lies 0.01 from that of Maxwell's own equations. The others have nearer neighbours.
        self.assertAlmostEqual(found[0], expected[0], delta=1e-5)
        for mode, frequency in enumerate(found):
            self.assertAlmostEqual(frequency, expected[mode], delta=1e-3)

        energies = numbers(output, "energy")
        self.assertAlmostEqual(max(energies) / min(energies), 1, delta=1e-12)

    def test_same_bits(self):
        self.assert_same_on_all_rank_counts("--cells=6 --time=3", axes={0, 1, 2})


unittest.main()
