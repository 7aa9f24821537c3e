"""The heat equation of heat.py on GPUs, with the same checksum.

Usage: python heat_cupy.py [cells along each axis] [steps]
"""

import sys

import cupy  # type: ignore[import-not-found, import-untyped, unused-ignore]
import haloport as hp
from heat import analytic, update

cells = int(sys.argv[1]) if len(sys.argv) > 1 else 64
steps = int(sys.argv[2]) if len(sys.argv) > 2 else 200

cupy.cuda.Device(hp.use_own_device(hp.world())).use()
grid = hp.Grid(hp.world(), cells=(cells, cells, cells), periodic=True)
first = analytic(grid, 0).array
u, new = (hp.Field(grid, cupy.asarray(first), ghosts=1) for _ in range(2))
halo = hp.Halo(u, stencil="star", name="temperature")
halo.set_stream(cupy.cuda.get_current_stream())

for _ in range(steps):
    with halo.start(u) as pending:
        update(u, new, pending.interior)  # u[box] is a view by CuPy, so the host's code serves
    for rim in pending.rims:
        update(u, new, rim)
    u, new = new, u

checksum = hp.exact_dot(u, u)
if grid.comm.rank == 0:
    print(f"{halo.describe()}checksum: {checksum.hex()} (the same on any number of ranks)")
