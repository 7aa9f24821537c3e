"""Usage: failing.py mpi4py|haloport raise|thread|exit|stuck|alike. The others wait for the one that fails."""

import atexit
import sys
import threading
import time

import haloport as hp


def fail():
    raise ValueError("the cause")


def main(starter, how):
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
        return 2
    if comm.rank == comm.size - 1:
        if how == "stuck":
            atexit.register(time.sleep, 1000)
        if how == "exit":
            print("exiting")
            return 3
        if how == "thread":
            return threading.Thread(target=fail).start()
        fail()
    comm.sleeping_barrier()
    print("went on")


sys.exit(main(*sys.argv[1:]))
