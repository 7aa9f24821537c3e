#include "matrix/blas_module.hpp"

#include <array>

extern "C" {

haloport::detail::FortranGemm sgemm_, dgemm_, cgemm_, zgemm_;

// These make the linker keep the BLAS. The library finds the routines by name, since a program's own could
// take their places here.
[[gnu::visibility("default")]] extern const std::array<haloport::detail::FortranGemm*, 4> haloport_gemms{
    sgemm_, dgemm_, cgemm_, zgemm_};
}
