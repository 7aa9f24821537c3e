#include "matrix/blas.hpp"

#include "core/modules.hpp"
#include "core/text.hpp"

#include <dlfcn.h>
#ifdef __GLIBC__
#include <gnu/lib-names.h>
#endif

#include <string>

namespace haloport::detail {

namespace {

#ifdef HALOPORT_BLAS_GLOBAL
constexpr int blas_scope = RTLD_GLOBAL;
#else
constexpr int blas_scope = RTLD_LOCAL;
#endif

// A BLAS's parts call each other by name, so those of another BLAS in the program would answer, unless the
// module's own come first. But then it also calls the C library's `free`, which sanitizers forbid and which
// must not get memory from another allocator.
int binding_flag() {
#ifdef __GLIBC__
  void* const libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
  if (libc != nullptr && dlsym(libc, "free") == dlsym(RTLD_DEFAULT, "free")) return RTLD_DEEPBIND;
#endif
  return 0;
}

// By whether the numbers are complex, and then by whether they have double precision.
using FortranGemms = std::array<std::array<FortranGemm*, 2>, 2>;

FortranGemms load_gemms() {
  const int binding = binding_flag();
  void* const programs_openblas = dlsym(RTLD_DEFAULT, "gotoblas");
  void* const module = dlopen(module_path("libhaloport_blas.so").c_str(), RTLD_NOW | blas_scope | binding);
  if (module == nullptr) {
    fail("gemm: there is no BLAS (", std::string_view(dlerror()),
         "); install one such as OpenBLAS, and build Haloport with it");
  }
  // Our OpenBLAS crashes on the parts of another version. Where those would answer, only that one is whole.
  void* const our_openblas = dlsym(module, "gotoblas");
  const bool mixed = binding == 0 && programs_openblas != nullptr && our_openblas != nullptr &&
                     programs_openblas != our_openblas;
  const auto find = [&](const char* name) {
    void* const routine = dlsym(mixed ? RTLD_DEFAULT : module, name);
    if (routine == nullptr) {
      fail("gemm: another OpenBLAS, without ", name,
           ", takes the place of parts of Haloport's; load that one with RTLD_LOCAL, or run without a "
           "sanitizer or a replacement for malloc");
    }
    return reinterpret_cast<FortranGemm*>(routine);
  };
  return {{{find("sgemm_"), find("dgemm_")}, {find("cgemm_"), find("zgemm_")}}};
}

char letter_of(Op op) { return op == Op::none ? 'N' : op == Op::transpose ? 'T' : 'C'; }

}  // namespace

Blas::Blas(const ElementType& element)
    : single_(element == element_type<float> || element == element_type<std::complex<float>>) {
  static const FortranGemms gemms = load_gemms();
  gemm_ = gemms[element.kind == ElementType::Kind::complex ? 1 : 0][single_ ? 0 : 1];
}

void Blas::operator()(const LocalProduct& product) const {
  const auto narrow = [](const std::array<std::int64_t, 3>& values) {
    return std::array{static_cast<BlasInt>(values[0]), static_cast<BlasInt>(values[1]),
                      static_cast<BlasInt>(values[2])};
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
