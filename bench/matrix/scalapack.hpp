// The parts of ScaLAPACK that serve as a reference. It has no header of its own.
#pragma once

#include <haloport/process_grid.hpp>

extern "C" {
int Csys2blacs_handle(MPI_Comm comm);
void Cfree_blacs_system_handle(int handle);
void Cblacs_gridinit(int* context, const char* order, int rows, int cols);
void Cblacs_gridexit(int context);
void pdgemm_(const char* op_a, const char* op_b, const int* m, const int* n, const int* k,
             const double* alpha, const void* a, const int* ia, const int* ja, const int* desc_a,
             const void* b, const int* ib, const int* jb, const int* desc_b, const double* beta, void* c,
             const int* ic, const int* jc, const int* desc_c);
}

namespace haloport::bench {

/// A BLACS context, and the process grid with the same places.
class Blacs {
 public:
  /// Collective.
  Blacs(const Comm& comm, int rows, int cols, Order numbering = Order::row_major)
      : processes(comm, {.ranks = {rows, cols}, .numbering = numbering}),
        handle_(Csys2blacs_handle(comm.mpi())) {
    context = handle_;
    Cblacs_gridinit(&context, numbering == Order::row_major ? "R" : "C", rows, cols);
  }
  Blacs(const Blacs&) = delete;
  Blacs& operator=(const Blacs&) = delete;
  ~Blacs() {
    Cblacs_gridexit(context);
    Cfree_blacs_system_handle(handle_);
  }

  /// `PDGEMM` on whole matrices of doubles, with "N" or "T" for each factor. Collective.
  template <class M>
  void gemm(const char* ops, double alpha, const M& a, const M& b, double beta, M& c) const {
    const auto m = static_cast<int>(c.rows());
    const auto n = static_cast<int>(c.cols());
    const auto k = static_cast<int>(ops[0] == 'N' ? a.cols() : a.rows());
    const int one = 1;
    pdgemm_(ops, ops + 1, &m, &n, &k, &alpha, a.data(), &one, &one, a.descriptor(context).data(), b.data(),
            &one, &one, b.descriptor(context).data(), &beta, c.data(), &one, &one,
            c.descriptor(context).data());
  }

  ProcessGrid processes;
  int context = 0;

 private:
  int handle_;
};

}  // namespace haloport::bench
