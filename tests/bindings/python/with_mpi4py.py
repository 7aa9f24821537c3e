"""Usage: with_mpi4py.py mpi4py|haloport, the one that starts MPI."""

import sys
import threading

import haloport as hp
import mpi4py

if sys.argv[1] == "haloport":
    hp.world()
else:
    mpi4py.rc.thread_level = "funneled"

from mpi4py import MPI  # noqa: E402

world = MPI.COMM_WORLD
backwards = world.Split(0, -world.rank)
grid = hp.Grid(backwards, cells=(8,))
backwards.Free()
assert grid.comm.rank == world.size - 1 - world.rank

from support import interrupted, raises  # noqa: E402

lent = hp.Comm(world).split(0, -world.rank).mpi()
hp.Comm(world)  # frees what is unused
assert lent.allgather(world.rank) == list(reversed(range(world.size)))
assert hp.Comm(lent).rank == grid.comm.rank
with raises(hp.Error, "MPI_COMM_NULL"):
    hp.Comm(MPI.COMM_NULL)
line = hp.ProcessGrid(world, (1, 0)).row()
assert line.mpi().allgather(world.rank) == list(range(world.size))
alone = world.Dup()
if world.rank == 0:
    with interrupted():
        hp.Comm(alone)
    with raises(hp.Error, "out of step"):
        hp.Comm(alone)
world.Barrier()
try:
    sys.exit(3)
except SystemExit as caught:
    assert caught.code == 3


def from_another_thread():
    with raises(hp.Error, "thread level"):
        grid.comm.barrier()
    sys.stdout.write("refused\n")


if sys.argv[1] == "mpi4py":
    thread = threading.Thread(target=from_another_thread)
    thread.start()
    thread.join()
    MPI.Finalize()
    with raises(hp.Error, "finalized"):
        hp.Comm(world)
sys.stdout.write("done\n")  # in one piece, so that the ranks' lines stay apart
