"""Races Particles.migrate against NumPy masks with mpi4py, and prints the ratio for ./dev bench.

Usage: mpiexec -n 2 --bind-to core python particles.py
"""

import json
import statistics
import time
from collections.abc import Callable
from typing import Any

import haloport as hp
import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray

Swarm = tuple[NDArray[Any], ...]  # positions, velocities and ids
world = hp.world()


def with_masks(*swarm: NDArray[Any]) -> Swarm:
    """Two ranks, each with a unit cube. All that leaves travels in one message."""
    x, v, ids = swarm
    for axis, period in enumerate((2, 1, 1)):
        column = x[:, axis]
        column[column < 0] += period
        column[column >= period] -= period
    stays = (x[:, 0] < 1) == (world.rank == 0)
    leaving = np.flatnonzero(~stays)
    out = np.concatenate([x[leaving], v[leaving], ids[leaving, None].view(float)], axis=1)
    request, status = MPI.COMM_WORLD.Isend(out, 1 - world.rank), MPI.Status()
    MPI.COMM_WORLD.Probe(1 - world.rank, status=status)
    come = np.empty((status.Get_count(MPI.DOUBLE) // 7, 7))
    MPI.COMM_WORLD.Recv(come, 1 - world.rank)
    request.Wait()
    parts = (come[:, :3], come[:, 3:6], come[:, 6].view(np.int64))
    return tuple(
        np.concatenate([old.compress(stays, axis=0), new]) for old, new in zip(swarm, parts, strict=True)
    )


def speed(count: int, share: float) -> float:
    grid = hp.Grid(world, cells=(2, 1, 1), ranks=(2, 1, 1), periodic=True)
    contenders: list[Callable[..., Swarm]] = [hp.Particles(grid).migrate, with_masks]
    random = np.random.default_rng(world.rank)
    x = random.random((count, 3)) + np.array([world.rank, 0, 0])
    v = random.choice([-share, share], (count, 3)) * np.array([1, 0.5, 0.5])
    swarms: list[Swarm] = [(x.copy(), v, np.arange(count) + world.rank * count) for _ in contenders]
    times: list[list[float]] = [[], []]
    for _ in range(max(15, 300_000 // count)):
        for number, migrate in enumerate(contenders):
            x, v, _ids = swarms[number]
            x += v
            world.barrier()
            start = time.perf_counter()
            swarms[number] = migrate(*swarms[number])
            times[number].append(time.perf_counter() - start)
    ours, theirs = (x[np.argsort(ids)] for x, _, ids in swarms)
    if not np.array_equal(ours, theirs):
        raise SystemExit("the contenders differ")
    return world.max(statistics.median(times[1])) / world.max(statistics.median(times[0]))


speeds = [speed(10**power, share) for power in (3, 4, 5, 6) for share in (0.01, 0.1)]
if world.rank == 0:
    name = "migrate from Python: Haloport against NumPy masks with mpi4py"
    ratio = {"name": name, "mean": statistics.geometric_mean(speeds), "worst": min(speeds), "mean_target": 3}
    print(json.dumps({"mpi": MPI.get_vendor()[0], "tables": [], "ratios": [ratio]}))
