"""What was started and never finished is refused at the next use, unless it was cancelled."""

import contextlib
import warnings

import haloport as hp
import numpy as np
from support import number, raises, rank, same, size, stored_indices, world, wrapped

grid = hp.Grid(world, cells=(7, 5), periodic=True)


def drop(start):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        start()
    assert ["dropped unfinished" in str(warning.message) for warning in caught] == [True]


def cancel(start):
    pending = start()
    pending.cancel()
    pending.finish()


def leave_by_exception(start):
    with contextlib.suppress(KeyError), start():
        raise KeyError


def test_exchanges():
    u = hp.Field(grid, ghosts=1)
    halo = hp.Halo(u)
    for start in (halo.start, halo.start_accumulate):
        for end in (drop, cancel, leave_by_exception):
            u.fill(-1)
            end(lambda start=start: start(u))
            u.fill(number)
            if end is drop:
                with raises(hp.Error, "never finished"):
                    halo.exchange(u)
            halo.exchange(u)
            same(u.array, number(*wrapped(u)))


def test_sums():
    for count in (1, 200):
        for end in (drop, cancel, leave_by_exception):
            out = np.zeros(count)
            end(lambda out=out: world.start_sum(np.ones(out.size), out))
            if end is drop:
                with raises(hp.Error, "never finished"):
                    world.start_sum(rank)
            same(world.start_sum(np.full(count, rank)).result(), sum(range(size)))
            same(out, 0)
    pending = world.start_sum(1)
    pending.cancel()
    with raises(hp.Error, "cancelled"):
        pending.result()


def test_moves():
    u, v = hp.Field(grid), hp.Field(hp.Grid(world, cells=(7, 5), ranks=(1, size)))
    for end in (drop, cancel, leave_by_exception):
        plan = hp.Redistribution(u, v)
        end(lambda plan=plan: plan.start(u, v))
        with raises(hp.Error, "make a new plan"):
            plan.run(u, v)


def test_moves_finish_in_any_order():
    rows, columns = (hp.Grid(world, cells=(512, 512), ranks=ranks) for ranks in ((size, 1), (1, size)))
    u, first, second = hp.Field(rows), hp.Field(columns), hp.Field(columns)
    u.fill(number)
    plans = [hp.Redistribution(u, target) for target in (first, second)]
    pending = [plan.start(u, target) for plan, target in zip(plans, (first, second), strict=True)]
    pending[rank % 2].finish()
    assert world.sum(1) == size
    pending[1 - rank % 2].finish()
    for target in (first, second):
        same(target.array, number(*stored_indices(target)))
