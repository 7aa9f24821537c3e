"""Usage: failing.py mpi4py|haloport raise|exit|stuck|alike. The other ranks wait for the one that fails."""

import atexit
import sys
import time

import haloport as hp

starter, how = sys.argv[1:]
if starter == "mpi4py":
    from mpi4py import MPI

    comm = hp.Comm(MPI.COMM_WORLD)
else:
    comm = hp.world()

comm.barrier()
if how == "alike":
    if comm.rank == 0:
        time.sleep(0.3)
        print("rank 0 says why")
    sys.exit(2)
if comm.rank == comm.size - 1:
    if how == "stuck":
        atexit.register(time.sleep, 1000)
    if how == "exit":
        print("exiting")
        sys.exit(3)
    raise ValueError("the cause")
comm.sleeping_barrier()
print("went on")
