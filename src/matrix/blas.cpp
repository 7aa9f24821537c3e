#include "matrix/blas.hpp"

#include "core/text.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <string>

namespace haloport::detail {

namespace {

// The module lies beside this library. That path may be relative, so it is taken before any chdir.
const std::filesystem::path blas_module_path = [] {
  Dl_info library{};
  dladdr(&blas_module_path, &library);
  std::error_code ignored;
  return std::filesystem::absolute(library.dli_fname, ignored).replace_filename("libhaloport_blas.so");
}();

// Its symbols are global, as a linked BLAS's would be.
const FortranGemms& load_gemms() {
  void* const handle = dlopen(blas_module_path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (handle == nullptr) {
    fail("gemm: there is no BLAS (", std::string_view(dlerror()),
         "); install one such as OpenBLAS, and build Haloport with it");
  }
  return *static_cast<const FortranGemms*>(dlsym(handle, "haloport_gemms"));
}

char letter_of(Op op) { return op == Op::none ? 'N' : op == Op::transpose ? 'T' : 'C'; }

}  // namespace

Blas::Blas(const ElementType& element)
    : single_(element == element_type<float> || element == element_type<std::complex<float>>) {
  static const FortranGemms& gemms = load_gemms();
  gemm_ = gemms[element.kind == ElementType::Kind::complex ? 1 : 0][single_ ? 0 : 1];
}

void Blas::operator()(const LocalProduct& product) const {
  const auto narrow = [](const std::array<std::int64_t, 3>& values) {
    return std::array{static_cast<int>(values[0]), static_cast<int>(values[1]), static_cast<int>(values[2])};
  };
  const auto [m, n, k] = narrow(product.sizes);
  const auto [lda, ldb, ldc] = narrow(product.leading);
  const auto [a, b, c] = product.data;
  const char op_a = letter_of(product.ops.a);
  const char op_b = letter_of(product.ops.b);
  // A real BLAS reads the first half of a complex number.
  const std::complex<float> alpha(product.alpha);
  const std::complex<float> beta(product.beta);
  const auto scalar = [&](const void* single, const void* wide) { return single_ ? single : wide; };
  gemm_(&op_a, &op_b, &m, &n, &k, scalar(&alpha, &product.alpha), a, &lda, b, &ldb,
        scalar(&beta, &product.beta), const_cast<std::byte*>(c), &ldc, 1, 1);
}

}  // namespace haloport::detail
