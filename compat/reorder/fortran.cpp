// Fortran's entry points, since an MPI's own may go straight to PMPI_. Those of mpif.h, `mpi` and `mpi_f08`
// take the same arguments: a handle's type holds one integer, and an absent ierror is null.
#include "errors.hpp"
#include "job.hpp"

#include <dlfcn.h>

#include <algorithm>

namespace haloport::reorder {

namespace {

void give(MPI_Fint* ierror, int code) {
  if (ierror != nullptr) *ierror = code;
}

// Never empty, so that MPI sees no null pointer.
std::vector<int> integers(const MPI_Fint* values, MPI_Fint count) {
  std::vector<int> copy(values, values + std::max<MPI_Fint>(count, 0));
  copy.push_back(0);
  return copy;
}

// MPI's own function may have to set up Fortran's constants, so it runs where it can be found.
void fortran_init(const char* name, MPI_Fint* ierror) {
  MPI_Fint code = MPI_SUCCESS;
  if (auto* const next = reinterpret_cast<void (*)(MPI_Fint*)>(dlsym(RTLD_NEXT, name))) {
    next(&code);
  } else {
    code = PMPI_Init(nullptr, nullptr);
  }
  if (code == MPI_SUCCESS) survey();
  give(ierror, code);
}

void fortran_init_thread(const char* name, MPI_Fint* required, MPI_Fint* provided, MPI_Fint* ierror) {
  MPI_Fint code = MPI_SUCCESS;
  if (auto* const next =
          reinterpret_cast<void (*)(MPI_Fint*, MPI_Fint*, MPI_Fint*)>(dlsym(RTLD_NEXT, name))) {
    next(required, provided, &code);
  } else {
    int level = 0;
    code = PMPI_Init_thread(nullptr, nullptr, *required, &level);
    *provided = level;
  }
  if (code == MPI_SUCCESS) survey();
  give(ierror, code);
}

int fortran_cart_create(MPI_Fint old, MPI_Fint ndims, const MPI_Fint* dims, const MPI_Fint* periods,
                        MPI_Fint reorder, MPI_Fint* cart) {
  MPI_Comm comm = PMPI_Comm_f2c(old);
  return guarded("MPI_Cart_create", comm, [&] {
    MPI_Comm made = MPI_COMM_NULL;
    const int code = MPI_Cart_create(comm, ndims, integers(dims, ndims).data(),
                                     integers(periods, ndims).data(), reorder != 0 ? 1 : 0, &made);
    if (code == MPI_SUCCESS) *cart = PMPI_Comm_c2f(made);
    return code;
  });
}

int fortran_cart_map(MPI_Fint old, MPI_Fint ndims, const MPI_Fint* dims, const MPI_Fint* periods,
                     MPI_Fint* new_rank) {
  MPI_Comm comm = PMPI_Comm_f2c(old);
  return guarded("MPI_Cart_map", comm, [&] {
    int rank = MPI_UNDEFINED;
    const int code =
        MPI_Cart_map(comm, ndims, integers(dims, ndims).data(), integers(periods, ndims).data(), &rank);
    *new_rank = rank;
    return code;
  });
}

int fortran_dims_create(MPI_Fint nnodes, MPI_Fint ndims, MPI_Fint* dims) {
  return guarded("MPI_Dims_create", MPI_COMM_WORLD, [&] {
    std::vector<int> extents = integers(dims, ndims);
    const int code = MPI_Dims_create(nnodes, ndims, extents.data());
    std::copy(extents.begin(), extents.end() - 1, dims);
    return code;
  });
}

}  // namespace

#define HALOPORT_ENTRY_POINTS(init, init_thread, cart_create, cart_map, dims_create)             \
  extern "C" void init(MPI_Fint* ierror) { fortran_init(#init, ierror); }                        \
  extern "C" void init_thread(MPI_Fint* required, MPI_Fint* provided, MPI_Fint* ierror) {        \
    fortran_init_thread(#init_thread, required, provided, ierror);                               \
  }                                                                                              \
  extern "C" void cart_create(const MPI_Fint* comm, const MPI_Fint* ndims, const MPI_Fint* dims, \
                              const MPI_Fint* periods, const MPI_Fint* reorder, MPI_Fint* cart,  \
                              MPI_Fint* ierror) {                                                \
    give(ierror, fortran_cart_create(*comm, *ndims, dims, periods, *reorder, cart));             \
  }                                                                                              \
  extern "C" void cart_map(const MPI_Fint* comm, const MPI_Fint* ndims, const MPI_Fint* dims,    \
                           const MPI_Fint* periods, MPI_Fint* new_rank, MPI_Fint* ierror) {      \
    give(ierror, fortran_cart_map(*comm, *ndims, dims, periods, new_rank));                      \
  }                                                                                              \
  extern "C" void dims_create(const MPI_Fint* nnodes, const MPI_Fint* ndims, MPI_Fint* dims,     \
                              MPI_Fint* ierror) {                                                \
    give(ierror, fortran_dims_create(*nnodes, *ndims, dims));                                    \
  }

// Each compiler spells them in one of these ways. Plain `mpi_init` is left out: C programs have their own.
HALOPORT_ENTRY_POINTS(mpi_init_, mpi_init_thread_, mpi_cart_create_, mpi_cart_map_, mpi_dims_create_)
HALOPORT_ENTRY_POINTS(mpi_init__, mpi_init_thread__, mpi_cart_create__, mpi_cart_map__, mpi_dims_create__)
HALOPORT_ENTRY_POINTS(MPI_INIT, MPI_INIT_THREAD, MPI_CART_CREATE, MPI_CART_MAP, MPI_DIMS_CREATE)
HALOPORT_ENTRY_POINTS(mpi_init_f08_, mpi_init_thread_f08_, mpi_cart_create_f08_, mpi_cart_map_f08_,
                      mpi_dims_create_f08_)

}  // namespace haloport::reorder
