"""One rank on a GPU: a periodic halo against CuPy's slices. The arguments are the sizes."""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import cupy  # type: ignore[import-not-found, import-untyped, unused-ignore]
import haloport as hp
import numpy as np


def by_slices(u: Any) -> None:
    u[:, :, 0], u[:, :, -1] = u[:, :, -2], u[:, :, 1]
    u[:, 0], u[:, -1] = u[:, -2], u[:, 1]
    u[0], u[-1] = u[-2], u[1]


def seconds(exchange: Callable[[], None], repeats: int = 100) -> float:
    cupy.cuda.Device().synchronize()
    start = time.perf_counter()
    for _ in range(repeats):
        exchange()
    cupy.cuda.Device().synchronize()
    return (time.perf_counter() - start) / repeats


for n in [int(size) for size in sys.argv[1:]] or (32, 64, 128, 256, 512):
    numbers = np.arange((n + 2) ** 3, dtype=float).reshape((n + 2,) * 3)
    ours, theirs = cupy.asarray(numbers), cupy.asarray(numbers)
    field = hp.Field(hp.Grid(hp.world(), (n, n, n), periodic=True), ours, ghosts=1)
    halo = hp.Halo(field)
    halo.set_stream(cupy.cuda.get_current_stream())
    turns = [(seconds(partial(halo.exchange, field)), seconds(partial(by_slices, theirs))) for _ in range(11)]
    assert (cupy.asnumpy(ours) == cupy.asnumpy(theirs)).all()
    our_time, their_time = (1e6 * statistics.median(column) for column in zip(*turns, strict=True))
    speed = their_time / our_time
    print(
        f"halo against CuPy, {n}^3: {our_time:.1f} us against {their_time:.1f} us, {speed:.2f}x (target 5x)"
        + ": MISSED" * (speed < 5)
    )
