import array
import cmath
import itertools
import math
import unittest

from program import ProgramTest, numbers

PAULI = [[[0, 1], [1, 0]], [[0, -1j], [1j, 0]], [[1, 0], [0, -1]]]
BLOCKS = [[[-1j * entry for entry in row] for row in sigma] for sigma in PAULI] + [[[1, 0], [0, 1]]]
PION = r"pion at t = \d+:"


def gamma(mu, row, column):
    if row // 2 == column // 2:
        return 0
    return BLOCKS[mu][row][column - 2] if row < 2 else BLOCKS[mu][column][row - 2].conjugate()


def free_propagator(extents, mass):
    """A spin matrix for each site: the mean over p of exp(i p x) (M - i gamma sin p) / (M^2 + sin^2 p)."""
    sites = list(itertools.product(*map(range, extents)))
    modes = []
    for n in sites:
        # Time is antiperiodic, so its momenta lie half way between the periodic ones.
        p = [2 * math.pi * (n[mu] + (mu == 3) / 2) / extents[mu] for mu in range(4)]
        terms = [mass + sum(1 - math.cos(q) for q in p), *map(math.sin, p)]
        denominator = len(sites) * sum(term**2 for term in terms)
        modes.append((p, [term / denominator for term in terms]))
    for x in sites:
        waves = [cmath.exp(1j * (p[0] * x[0] + p[1] * x[1] + p[2] * x[2] + p[3] * x[3])) for p, _ in modes]
        scalar, *vector = (
            sum(wave * terms[i] for wave, (_, terms) in zip(waves, modes, strict=True)) for i in range(5)
        )
        yield [
            [scalar * (a == b) - 1j * sum(gamma(mu, a, b) * vector[mu] for mu in range(4)) for b in range(4)]
            for a in range(4)
        ]


class Qcd(ProgramTest):
    def propagator(self):
        parts = array.array("d", (self.folder / "quark").read_bytes())
        return list(map(complex, parts[::2], parts[1::2]))

    def assert_close(self, found, expected, tolerance):
        self.assertLess(max(abs(a - b) for a, b in zip(found, expected, strict=True)), tolerance)

    def test_free_propagator(self):
        output = self.output(2, "--space=4 --time=6 --mass=0.3 --disorder=0 --propagator=quark")
        spins = list(free_propagator((4, 4, 4, 6), 0.3))
        expected = [
            matrix[row // 3][column // 3] * (row % 3 == column % 3)
            for column in range(12)
            for matrix in spins
            for row in range(12)
        ]
        self.assert_close(self.propagator(), expected, 1e-11)
        pion = [
            3 * sum(abs(z) ** 2 for matrix in spins[t::6] for row in matrix for z in row) for t in range(6)
        ]
        self.assert_close(numbers(output, PION), pion, 1e-11)

    def test_gauge_invariance(self):
        arguments = "--space=4 --time=6 --mass=0.5 --disorder=0.5 --propagator=quark"
        before, quark_before = self.output(2, arguments), self.propagator()
        after, quark_after = self.output(2, f"{arguments} --gauge=7"), self.propagator()
        ratios = [a / b for a, b in zip(numbers(after, PION), numbers(before, PION), strict=True)]
        self.assert_close(ratios, [1] * 6, 1e-10)
        self.assert_close(numbers(after, "plaquette:"), numbers(before, "plaquette:"), 1e-13)

        # Neither the links nor the transformation is trivial.
        self.assertTrue(0.1 < numbers(before, "plaquette:")[0] < 0.7)
        change = sum(abs(a - b) ** 2 for a, b in zip(quark_after, quark_before, strict=True))
        self.assertGreater(change, 0.1 * sum(abs(z) ** 2 for z in quark_before))

    def test_same_bits(self):
        # A heavy quark takes few iterations.
        self.assert_same_on_all_rank_counts("--space=4 --time=6 --mass=30 --gauge=1", axes={0, 3})


unittest.main()
