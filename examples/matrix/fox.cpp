// Fox's product C = A B on any p x q process grid: broadcast a block column of A along each
// process row, multiply, and roll B up by one block.
#include <haloport/haloport.hpp>

#include <algorithm>
#include <cstdio>
#include <vector>

namespace hp = haloport;

int main(int argc, char** argv) {
  const hp::Session session(argc, argv);
  const hp::ProcessGrid processes(session.world(), {.ranks = {0, 0}});
  const std::int64_t block = 8;
  const std::int64_t blocks = 12;
  const std::int64_t n = blocks * block;
  const hp::MatrixSpec spec{.rows = n, .cols = n, .block_rows = block, .block_cols = block};
  hp::Matrix<double> a(processes, spec), b(processes, spec), c(processes, spec);
  for (const hp::LocalIndex& at : a.local()) {
    const hp::Index global = a.to_global(at);
    a(at[0], at[1]) = static_cast<double>(global[0] + global[1]);
    b(at[0], at[1]) = static_cast<double>(global[1] - global[0]);
  }

  const hp::Index local = hp::local_extents(processes, spec);
  const hp::Index here = processes.coords();
  const hp::Index ranks = processes.ranks();
  std::vector<double> panel(static_cast<std::size_t>(local[0] * block));
  hp::Shift roll = hp::Shift::rows(b, block);
  for (std::int64_t step = 0; step < blocks; ++step) {
    // This rank's first block row of B now holds block row k, so it needs block column k of A.
    const std::int64_t k = (here[0] + step) % blocks;
    const auto owner = static_cast<int>(k % ranks[1]);
    if (here[1] == owner) std::copy_n(&a(0, k / ranks[1] * block), panel.size(), panel.data());
    processes.row().broadcast(std::span(panel), owner);
    for (std::int64_t j = 0; j < local[1]; ++j) {
      for (std::int64_t l = 0; l < block; ++l) {
        for (std::int64_t i = 0; i < local[0]; ++i) c(i, j) += panel.data()[i + l * local[0]] * b(l, j);
      }
    }
    roll.run(b);
  }

  // The sum over l of (i + l) (j - l).
  int wrong = 0;
  for (const hp::LocalIndex& at : c.local()) {
    const hp::Index global = c.to_global(at);
    const std::int64_t sum =
        n * global[0] * global[1] + (global[1] - global[0]) * n * (n - 1) / 2 - n * (n - 1) * (2 * n - 1) / 6;
    if (c(at[0], at[1]) != static_cast<double>(sum)) ++wrong;
  }
  wrong = processes.comm().sum(wrong);
  if (processes.comm().rank() == 0) std::printf("%d elements of C are wrong\n", wrong);
  return wrong == 0 ? 0 : 1;
}
