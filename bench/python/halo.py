"""Races Halo.exchange against NumPy slices with mpi4py: a periodic box halo of doubles, 1 wide.

Usage: mpiexec -n 2 --bind-to core python halo.py [--quick]
"""

import argparse
import json
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import haloport as hp
import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray

Exchange = Callable[[], None]


def numpy_exchange(grid: hp.Grid, comm: MPI.Comm, array: NDArray[Any]) -> Exchange:
    """Axis by axis, so that corners travel with the faces.

    Views, buffers and requests are made once. A contiguous face travels from and to the array itself, and
    a rank that is its own neighbour copies.
    """
    steps: list[Callable[[], object]] = []
    for axis in range(3):
        low_ghosts, low, high, high_ghosts = (array[(slice(None),) * axis + (i,)] for i in (0, 1, -2, -1))
        if grid.ranks[axis] == 1:
            steps += [partial(np.copyto, low_ghosts, high), partial(np.copyto, high_ghosts, low)]
            continue
        receives, sends, unpacking = [], [], []
        for tag, (step, face, ghosts) in enumerate(((-1, low, high_ghosts), (1, high, low_ghosts))):
            outgoing, incoming = face, ghosts
            if not face.flags.c_contiguous:
                outgoing, incoming = face.copy(), face.copy()
                steps.append(partial(np.copyto, outgoing, face))
                unpacking.append(partial(np.copyto, ghosts, incoming))
            receives.append(comm.Recv_init(incoming, grid.neighbour(axis, -step), tag))
            sends.append(comm.Send_init(outgoing, grid.neighbour(axis, step), tag))
        steps += [
            partial(MPI.Prequest.Startall, receives + sends),
            partial(MPI.Request.Waitall, receives + sends),
        ]
        steps += unpacking

    def exchange() -> None:
        for step in steps:
            step()

    return exchange


def check(u: hp.Field, exchange: Exchange) -> None:
    cells = u.grid.cells
    i, j, k = (index % n for index, n in zip(u.grid.to_global(u.with_ghosts).indices(), cells, strict=True))
    expected = (i * cells[1] + j) * cells[2] + k
    u.array[...] = -1
    u[u.local] = expected[1:-1, 1:-1, 1:-1]
    exchange()
    if not np.array_equal(u.array, expected):
        raise SystemExit("a contender has filled the ghosts wrongly")


def seconds(world: hp.Comm, exchange: Callable[[], object], repeats: int) -> float:
    exchange()
    world.barrier()
    start = time.perf_counter()
    for _ in range(repeats):
        exchange()
    return world.max(time.perf_counter() - start) / repeats


def race(world: hp.Comm, size: int, axis: int, turns: int, turn_seconds: float) -> list[float]:
    ranks = [world.size if a == axis else 1 for a in range(3)]
    grid = hp.Grid(world, cells=[size * n for n in ranks], ranks=ranks, periodic=True)
    u = hp.Field(grid, ghosts=1)
    contenders: list[Exchange] = [
        partial(hp.Halo(u).exchange, u),
        numpy_exchange(grid, MPI.COMM_WORLD, u.array),
    ]
    for exchange in contenders:
        check(u, exchange)
    repeats = [max(1, round(turn_seconds / seconds(world, exchange, 5))) for exchange in contenders]
    times = [[seconds(world, *pair) for pair in zip(contenders, repeats, strict=True)] for _ in range(turns)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only check that it runs")
    parser.add_argument("--json", action="store_true", help="print only the ratio, for ./dev bench")
    options = parser.parse_args()
    quick = options.quick
    world = hp.world()
    say = print if world.rank == 0 and not options.json else lambda line: None
    say(f"{world.size} ranks; microseconds an exchange, the median of the turns")
    say("cells a rank  cut axis  haloport  numpy+mpi4py  speed")
    speeds = []
    for size in (16,) if quick else (16, 32, 64, 128):
        for axis in range(3):
            ours, theirs = race(world, size, axis, 1 if quick else 15, 0 if quick else 0.02)
            speeds.append(theirs / ours)
            say(f"{size:10}^3  {axis:8}  {ours * 1e6:8.1f}  {theirs * 1e6:12.1f}  {speeds[-1]:4.2f}x")
    say(f"geometric mean: {statistics.geometric_mean(speeds):.2f}x")
    if options.json and world.rank == 0:
        ratio = {"mean": statistics.geometric_mean(speeds), "worst": min(speeds), "mean_target": 3}
        name = "halo from Python: Haloport against NumPy slices with mpi4py"
        print(json.dumps({"mpi": MPI.get_vendor()[0], "tables": [], "ratios": [{"name": name, **ratio}]}))


if __name__ == "__main__":
    main()
