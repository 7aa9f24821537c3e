"""A mode of the heat equation decays in a box with insulated walls, and a series records it.

cos(x) cos(y) decays at the rate 2. The program measures that from the file that it has written.

Usage: decay.py [FILE]
"""

import math
import sys

import haloport as hp
import numpy as np

POINTS = 33  # along each axis, from 0 to pi; the first and the last lie on the walls
SPACING = math.pi / (POINTS - 1)
TIME_STEP = SPACING**2 / 6  # at which the errors of second order cancel

grid = hp.Grid(hp.world(), cells=(POINTS, POINTS))
u = hp.Field(grid, ghosts=1, walls=hp.Wall.even(about="centre"))
u.fill(lambda i, j: np.cos(i * SPACING) * np.cos(j * SPACING))
halo = hp.Halo(u)


def advance() -> None:
    """Along one axis and then the other."""
    for axis in (0, 1):
        halo.exchange(u)
        u[u.local] += (u[u.local.shifted(axis, -1)] - 2 * u[u.local] + u[u.local.shifted(axis, 1)]) / 6


positions = SPACING * np.arange(POINTS)
with hp.Series(
    sys.argv[1] if len(sys.argv) > 1 else "decay.h5",
    axis_names=("x", "y"),
    coordinates={"x": positions, "y": positions},
    units={"u": "K", "time": "s"},
    attributes={"title": "A decaying mode"},
) as series:
    for step in range(201):
        if step % 20 == 0:
            series.append(step * TIME_STEP, {"u": u}, cut_back=step == 0)  # a new run starts afresh
        advance()

    times = series.times()
    amplitudes = []
    for step in range(len(times)):
        series.read(step, {"u": u})
        amplitudes.append(math.sqrt(hp.exact_dot(u, u)))

if grid.comm.rank == 0:
    print(f"{len(times)} steps; decay rate {-np.polyfit(times, np.log(amplitudes), 1)[0]:.4f}, against 2")
