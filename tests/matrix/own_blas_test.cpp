// Products in a program that has a BLAS of its own. Usage: own_blas_test [LIBRARY]
#include <haloport/haloport.hpp>

#include <dlfcn.h>

#include <complex>
#include <cstdio>
#include <vector>

namespace hp = haloport;

namespace {

// A(i, l) = i + l and B(l, j) = l - j, so C(i, j) follows from the sums of l and of its square.
template <class T>
int wrong_elements(const hp::ProcessGrid& processes) {
  constexpr int n = 150;  // beyond OpenBLAS's short cut for small matrices
  constexpr int sum = n * (n - 1) / 2;
  constexpr int squares = sum * (2 * n - 1) / 3;
  const auto number = [](int value) { return T(static_cast<float>(value)); };
  std::vector<T> a, b, expected;
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < n; ++i) {
      a.push_back(number(i + j));
      b.push_back(number(i - j));
      expected.push_back(number(squares + (i - j) * sum - n * i * j));
    }
  }
  std::vector<T> c(a.size());
  const auto view = [&](std::vector<T>& storage) {
    return hp::MatrixView<T>(processes, storage, {.rows = n, .cols = n});
  };
  hp::gemm(T(1), view(a), view(b), T(0), view(c));
  int wrong = 0;
  for (std::size_t i = 0; i < c.size(); ++i) wrong += c[i] != expected[i] ? 1 : 0;
  return wrong;
}

}  // namespace

int main(int argc, char** argv) {
  // Its symbols then come before those of anything loaded later, as if it were linked.
  if (argc > 1 && dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL) == nullptr) return std::puts(dlerror());
  const hp::Session session;
  const hp::ProcessGrid processes(session.world(), {.ranks = {1, 1}});
  const void* const before = dlsym(RTLD_DEFAULT, "dgemm_");
  std::printf("%d elements are wrong\n", wrong_elements<float>(processes) +
                                             wrong_elements<double>(processes) +
                                             wrong_elements<std::complex<float>>(processes) +
                                             wrong_elements<std::complex<double>>(processes));
  if (dlsym(RTLD_DEFAULT, "dgemm_") != before) std::puts("our BLAS would answer the program's calls");
}
