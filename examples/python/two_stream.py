"""Two cold beams of electrons become unstable, by particle-in-cell in one dimension.

The plasma frequency is 1, and the speeds are 1 and -1. The box holds one wave of the fastest mode, which
linear theory lets grow at the rate 1 / sqrt(8).

Usage: two_stream.py [PICTURE.svg]
"""

import math
import sys
from pathlib import Path

import haloport as hp
import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]

CELLS, EACH_BEAM, TIME_STEP, STEPS = 128, 8192, 0.1, 500
WAVE_NUMBER = math.sqrt(3 / 8)
LENGTH = 2 * math.pi / WAVE_NUMBER
SPACING = LENGTH / CELLS

grid = hp.Grid(hp.world(), cells=CELLS, periodic=True)
comm, first, cells = grid.comm, grid.owned.start[0], grid.owned.volume
particles = hp.Particles(grid, high=LENGTH, name="electrons")
density, field = hp.Field(grid, ghosts=1), hp.Field(grid, ghosts=1)  # on each cell's low end
halo = hp.Halo(density)


def field_at(x: Reals) -> Reals:
    """Deposits the electrons, integrates Gauss's law, and interpolates back."""
    cell = particles.cell(0, x)
    low, part = cell - first + 1, x / SPACING - cell
    density.array[:] = np.bincount(low, 1 - part, cells + 2) + np.bincount(low + 1, part, cells + 2)
    halo.accumulate(density)
    charge = SPACING * (1 - density[density.local] * CELLS / (2 * EACH_BEAM))
    field[field.local] = comm.exclusive_scan(charge.sum()) + np.cumsum(charge) - charge / 2
    field[field.local] -= hp.sum(field) / CELLS
    halo.exchange(field)
    return np.asarray((1 - part) * field.array[low] + part * field.array[low + 1])


def draw(path: str, x: Reals, v: Reals, beam: NDArray[np.int8]) -> None:
    colours = {1: "#c0392b", -1: "#2471a3"}
    dots = "".join(
        f'<circle cx="{40 + 600 * a / LENGTH:.1f}" cy="{180 - 60 * b:.1f}" r="1" fill="{colours[c]}"/>'
        for a, b, c in zip(x[::4], v[::4], beam[::4].tolist(), strict=True)
    )
    Path(path).write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 660 390" font-family="sans-serif">'
        '<rect width="660" height="390" fill="white"/><path d="M40 10V350H640" fill="none" stroke="black"/>'
        f'<text x="15" y="185">v</text><text x="335" y="375">x</text>{dots}</svg>\n'
    )


# Any rank may make any particles, since the first migration sends them to their owners.
number = np.arange(comm.rank, 2 * EACH_BEAM, comm.size)
beam = np.where(number < EACH_BEAM, 1, -1).astype(np.int8)
x, v = (number + 0.5) * LENGTH / EACH_BEAM, beam.astype(float)
x -= 1e-6 * np.sin(WAVE_NUMBER * x)

amplitudes = []
for _ in range(STEPS):
    x, v, beam = particles.migrate(x, v, beam)
    v -= TIME_STEP * field_at(x)
    x += TIME_STEP * v
    wave = np.exp(1j * WAVE_NUMBER * SPACING * (first + np.arange(cells)))
    amplitudes.append(abs(comm.sum(complex(field[field.local] @ wave))))

x, v, beam = particles.migrate(x, v, beam)
everyone = [hp.gather(particles.field(array)) for array in (x, v, beam)]
if comm.rank == 0:
    linear = np.arange(
        150, 280
    )  # after the stable modes have fallen behind, and before the beams are trapped
    rate = np.polyfit(TIME_STEP * linear, np.log(amplitudes)[linear], 1)[0]
    print(f"growth rate {rate:.4f}, against {1 / math.sqrt(8):.4f}")
    draw(sys.argv[1] if len(sys.argv) > 1 else "two_stream.svg", *map(np.asarray, everyone))
