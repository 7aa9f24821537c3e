#include "matrix/blas_module.hpp"

extern "C" {

haloport::detail::FortranGemm sgemm_, dgemm_, cgemm_, zgemm_;

[[gnu::visibility("default")]] extern const haloport::detail::FortranGemms haloport_gemms{
    {{sgemm_, dgemm_}, {cgemm_, zgemm_}}};
}
