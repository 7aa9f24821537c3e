"""The heat equation du/dt = laplace(u) in a periodic unit cube, from a hot and a cold blob.

Usage: python heat.py [cells along each axis] [steps]
"""

import argparse
import math

import haloport as hp
import numpy as np

DIFFUSION_NUMBER = 0.125  # dt / dx^2; stable up to 1/6


def blob(x: float, centre: float, time: float) -> float:
    """A Gaussian stays a Gaussian, and its periodic images add up."""
    first_variance = 0.07 * 0.07
    variance = first_variance + 2 * time
    images = 1 + int(8 * math.sqrt(variance))
    # NumPy's exp and Python's sum may round differently from the C++ example.
    total = 0.0
    for image in range(-images, images + 1):
        distance = x - centre + image
        total += math.exp(-distance * distance / (2 * variance))
    return total * math.sqrt(first_variance / variance)


def analytic(grid: hp.Grid, time: float) -> hp.Field:
    cells = grid.cells[0]
    heat, chill = np.array(1.0), np.array(0.7)
    for index, hot, cold in zip(grid.owned.indices(), (0.42, 0.38, 0.5), (0.66, 0.88, 0.5), strict=True):
        xs = [(i + 0.5) / cells for i in index.flat]
        heat = heat * np.reshape([blob(x, hot, time) for x in xs], index.shape)
        chill = chill * np.reshape([blob(x, cold, time) for x in xs], index.shape)
    u = hp.Field(grid, ghosts=1)
    u[grid.owned] = heat - chill
    return u


def update(u: hp.Field, new: hp.Field, box: hp.LocalBox) -> None:
    around = sum(u[box.shifted(axis, step)] for axis in range(3) for step in (-1, 1))
    new[box] = u[box] + DIFFUSION_NUMBER * (around - 6 * u[box])


def solve(u: hp.Field, steps: int) -> hp.Field:
    new = u.copy()
    halo = hp.Halo(u, stencil="star", name="temperature")
    for _ in range(steps):
        with halo.start(u) as pending:
            update(u, new, pending.interior)  # while the ghosts travel
        for rim in pending.rims:
            update(u, new, rim)
        u, new = new, u
    return u


def main() -> None:
    parser = argparse.ArgumentParser(description="The heat equation in a periodic unit cube.")
    parser.add_argument("cells", nargs="?", type=int, default=64, help="along each axis")
    parser.add_argument("steps", nargs="?", type=int, default=200)
    arguments = parser.parse_args()
    cells, steps = arguments.cells, arguments.steps
    if cells < 1 or steps < 0:
        parser.error("give at least 1 cell, and 0 or more steps")
    time = steps * DIFFUSION_NUMBER / cells / cells

    grid = hp.Grid(hp.world(), cells=(cells, cells, cells), periodic=True, reorder=True)
    u = solve(analytic(grid, 0), steps)

    error = analytic(grid, time)
    norm = hp.exact_dot(error, error)
    error[grid.local] -= u[grid.local]
    relative_error = math.sqrt(hp.exact_dot(error, error) / norm)
    checksum = hp.exact_dot(u, u)
    if grid.comm.rank == 0:
        print(f"{grid.describe()}{steps} steps to t = {time:.3g}")
        print(f"error against the analytic solution: {relative_error:.3e} (relative, L2)")
        print(f"checksum: {checksum.hex()} (the same on any number of ranks)")


if __name__ == "__main__":
    main()
