import unittest

from program import ProgramTest, numbers


class Melt(ProgramTest):
    def test_has_the_energies_of_lammps(self):
        """LAMMPS prints these for bench/lammps/same_melt.lmp with 10 cells."""
        for ranks in (1, 6):
            result = self.launch(ranks, "--steps=50")
            self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
            found = numbers(result.stdout, "pair energy") + numbers(result.stdout, "total energy")
            for ours, theirs in zip(found, (-6.7733681, -4.7769989, -2.2744931, -2.2827287), strict=True):
                self.assertAlmostEqual(ours, theirs, delta=2e-7)


unittest.main()
