"""Every rank runs every case in one order, and the first failure ends the job."""

import contextlib
import re
import signal

import haloport as hp
import numpy as np

world = hp.world()
rank, size = world.rank, world.size


@contextlib.contextmanager
def raises(kind, pattern):
    try:
        yield
    except kind as error:
        assert re.search(pattern, str(error)), f"{pattern!r} is not in {str(error)!r}"
    else:
        raise AssertionError(f"no {kind.__name__} about {pattern!r}")


def same(actual, expected):
    np.testing.assert_array_equal(actual, expected)


def number(*indices):
    """Differs for every cell and component."""
    return 1 + sum(index * 13**place for place, index in enumerate(indices))


def stored_indices(u):
    return u.grid.to_global(u.with_ghosts).indices()


def wrapped(u):
    return [index % cells for index, cells in zip(stored_indices(u), u.grid.cells, strict=True)]


@contextlib.contextmanager
def interrupted():
    """Raises KeyboardInterrupt once the block waits in Haloport, which then refuses calls from a handler."""

    def handler(*_):
        try:
            world.route(rank)
        except hp.Error as error:
            assert "signal's handler" in str(error)
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt("from the handler") from None

    before = signal.signal(signal.SIGALRM, handler)
    signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02)
    try:
        with raises(KeyboardInterrupt, "from the handler"):
            yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
