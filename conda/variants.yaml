mpi:
  - openmpi
  - mpich
