import haloport as hp
import numpy as np
from support import number, raises, rank, same, world


def test_the_three_halves_rule_keeps_numpys_frequencies():
    def spectra(cells, ranks):
        return [hp.Field(hp.Grid(world, cells, ranks=ranks), dtype=complex) for _ in range(2)]

    narrow, wide = spectra((8, 5), (0, 1)), spectra((12, 7), (1, 0))
    for part, u in enumerate(narrow):
        u.fill(lambda i, j, part=part: number(i, j) * 1j**part)
    plan = hp.Redistribution(narrow, wide, resize=("middle", "end"))
    wide[1].fill(9)
    plan.run(narrow, wide)
    expected = np.zeros((12, 7), complex)
    expected[np.fft.fftfreq(8, 1 / 8).astype(int), :5] = np.fromfunction(number, (8, 5)) * 1j
    whole = hp.gather(wide[1])
    if rank == 0:
        same(whole, expected)

    with plan.reversed().start(tuple(wide), narrow[::-1]):
        pass
    same(narrow[0].array, number(*narrow[0].owned.indices()) * 1j)
    with raises(hp.Error, "made for 2 of each"):
        plan.run(narrow[0], wide[0])
    with raises(hp.Error, "resize"):
        hp.redistribute(narrow[0], wide[0])
    with raises(TypeError, "one for each axis"):
        hp.redistribute(narrow[0], wide[0], resize="middle")
