"""The time of a step in a long series against one in a short series, and against a restart file.

The files go in the current folder. It prints JSON for ./dev bench.
"""

import itertools
import json
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import haloport as hp

EARLIER_STEPS = 5000
TURNS = 41


def ratio(world: hp.Comm, ours: Callable[[], None], theirs: Callable[[], None]) -> float:
    def seconds(write: Callable[[], None]) -> float:
        world.barrier()
        start = time.perf_counter()
        write()
        return world.max(time.perf_counter() - start)

    return statistics.median(seconds(theirs) / seconds(ours) for _ in range(TURNS))


def appender(path: Path, u: hp.Field) -> Callable[[], None]:
    series, times = hp.Series(path), itertools.count()
    return lambda: series.append(next(times), {"u": u})


def main() -> None:
    world = hp.world()
    small, large = (hp.Field(hp.Grid(world, cells)) for cells in ((16, 16), (128, 128, 128)))
    with tempfile.TemporaryDirectory(dir=".") as own:
        folder = Path(world.broadcast(own))
        late = appender(folder / "long.h5", small)
        for _ in range(EARLIER_STEPS):
            late()
        speeds = {
            f"series: a step after {EARLIER_STEPS} others against an early one": ratio(
                world, late, appender(folder / "short.h5", small)
            ),
            "series: a step of 128^3 against a restart file": ratio(
                world,
                appender(folder / "large.h5", large),
                lambda: hp.write_hdf5(folder / "state.h5", {"u": large}),
            ),
        }
    if world.rank == 0:
        ratios = [{"name": name, "mean": speed, "worst": speed} for name, speed in speeds.items()]
        print(json.dumps({"mpi": "", "tables": [], "ratios": ratios}))


if __name__ == "__main__":
    main()
