"""Compares the cubed sphere's ghosts with those of pace-util, and races the two: a tile on each of six ranks.

Usage: mpiexec -n 6 python cube.py
"""

import statistics
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import haloport as hp
import numpy as np
from mpi4py import MPI
from pace import util as pace  # type: ignore[import-not-found]

from halo import seconds

WIDTH = 3


class Case(NamedTuple):
    name: str
    staggering: tuple[tuple[bool, bool, bool], ...]  # of a scalar, or of a vector's two components


CASES = (
    Case("scalar", ((False, False, False),)),
    Case("vector, A grid", ((False, False, False), (False, False, False))),
    Case("vector, C grid", ((True, False, False), (False, True, False))),
    Case("vector, D grid", ((False, True, False), (True, False, False))),
)


class Contenders(NamedTuple):
    ours: Callable[[], object]
    theirs: Callable[[], object]
    values: int


def as_quantity(field: hp.BlockField, staggered: tuple[bool, bool, bool]) -> tuple[Any, Any]:
    """A copy of the field for pace-util, and the description from which it plans."""
    array = field[0].array.copy()
    dims = (
        pace.X_INTERFACE_DIM if staggered[0] else pace.X_DIM,
        pace.Y_INTERFACE_DIM if staggered[1] else pace.Y_DIM,
        pace.Z_DIM,
    )
    origin = (WIDTH, WIDTH, 0)
    extent = tuple(length - 2 * start for length, start in zip(array.shape, origin, strict=True))
    spec = pace.QuantityHaloSpec(
        WIDTH, array.strides, array.itemsize, array.shape, origin, extent, dims, np, array.dtype
    )
    return pace.Quantity(array, dims, "m", origin, extent), spec


def checked(grid: hp.BlockGrid, cube: Any, case: Case) -> Contenders:
    scalar = len(case.staggering) == 1
    fields = [
        hp.BlockField(
            grid,
            ghosts=(WIDTH, WIDTH, 0),
            staggered=staggered,
            quantity=None if scalar else hp.Quantity.vector(axis),
        )
        for axis, staggered in enumerate(case.staggering)
    ]
    for number, field in enumerate(fields):
        array = field[0].array
        array[...] = np.random.default_rng([grid.comm.rank, number]).random(array.shape)
    quantities, specs = zip(*map(as_quantity, fields, case.staggering), strict=True)
    plan = cube.get_scalar_halo_updater if scalar else cube.get_vector_halo_updater
    theirs = partial(plan(*([spec] for spec in specs)).update, *([each] for each in quantities))
    ours = partial(hp.Halo(*fields, seam="leave").exchange, *fields)
    ours()
    theirs()
    differ = sum(np.count_nonzero(u[0].array != q.data) for u, q in zip(fields, quantities, strict=True))
    if grid.comm.sum(differ) > 0:
        raise SystemExit(f"{case.name}: {differ} values of tile {grid.comm.rank} differ from pace-util's")
    return Contenders(ours, theirs, grid.comm.sum(sum(u[0].array.size for u in fields)))


def main() -> None:
    world = hp.world()
    say = print if world.rank == 0 else lambda line: None
    cube = pace.CubedSphereCommunicator(
        MPI.COMM_WORLD, pace.CubedSpherePartitioner(pace.TilePartitioner((1, 1)))
    )
    say("microseconds an exchange, the median of the turns")
    say("tile          field           haloport  pace-util  speed")
    speeds, values = [], 0
    for side in (12, 24, 48):
        cells = (side, side, 79)
        tile = hp.Block(world.rank, hp.Box((0, 0, 0), cells))
        grid = hp.BlockGrid.from_owned(world, hp.Domain.cubed_sphere(cells), [tile])
        for case in CASES:
            pair = checked(grid, cube, case)
            turns = [(seconds(world, pair.ours, 50), seconds(world, pair.theirs, 50)) for _ in range(9)]
            ours, theirs = (statistics.median(column) for column in zip(*turns, strict=True))
            speeds.append(theirs / ours)
            values += pair.values
            times = f"{ours * 1e6:8.0f}  {theirs * 1e6:9.0f}"
            say(f"{side} x {side} x 79  {case.name:14}  {times}  {speeds[-1]:4.1f}x")
    say(f"all {values} values agree")
    say(f"geometric mean: {statistics.geometric_mean(speeds):.2f}x; worst: {min(speeds):.2f}x")


if __name__ == "__main__":
    main()
