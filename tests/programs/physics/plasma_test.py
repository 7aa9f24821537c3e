import cmath
import math
import unittest

from program import ProgramTest, numbers, results


def landau_root(k):
    """The least damped root of k^2 + 1 + z Z(z) = 0, with z = omega / (k sqrt 2), by Newton's method."""

    def dispersion_function(z):
        total, term = 0, -2 * z
        for n in range(100):
            total += term
            term *= -2 * z * z / (2 * n + 3)
        return total + 1j * math.sqrt(math.pi) * cmath.exp(-z * z)

    z = complex(math.sqrt(1 + 3 * k * k) / (k * math.sqrt(2)))
    for _ in range(30):
        value = dispersion_function(z)
        z -= (k * k + 1 + z * value) / (value - 2 * z * (1 + z * value))
    return z * k * math.sqrt(2)


class Plasma(ProgramTest):
    def test_landau_damping(self):
        omega = landau_root(0.5)
        self.assertAlmostEqual(omega, 1.4156 - 0.1533j, delta=1e-4)
        output = self.output(2, "--cells=12 --velocities=32 --steps=170")
        self.assertAlmostEqual(numbers(output, "rate:")[0] / omega.imag, 1, delta=0.01)
        self.assertAlmostEqual(numbers(output, "frequency:")[0] / omega.real, 1, delta=0.01)

    def test_same_bits(self):
        self.assert_same_on_all_rank_counts("--cells=7 --velocities=8 --steps=6", axes={0, 2, 3})


class Restart(ProgramTest):
    def test_continues_bit_for_bit_on_other_ranks(self):
        size = "--cells=10 --velocities=7"  # cut in space, along x and then along both axes
        straight = results(self.output(1, f"{size} --steps=8"))
        halfway = results(self.output(3, f"{size} --steps=5 --save=state.h5"))
        resumed = results(self.output(4, f"{size} --steps=8 --restart=state.h5"))
        self.assertEqual(resumed, ["restarted after step 5", *straight[5:]])
        self.assertNotEqual(halfway[-2], straight[-2], "the checksum ignores the state")


unittest.main()
