#include "pack/kernels.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace haloport::detail {
namespace {

TEST(Kernels, CopyEveryLengthAtEveryAlignmentAndNothingElse) {
  constexpr std::int64_t pitch = 701;
  std::vector<std::byte> source(5 * pitch);
  for (std::size_t i = 0; i < source.size(); ++i) source[i] = static_cast<std::byte>(1 + i % 251);
  for (const auto choose : {copying_kernel, portable_copying_kernel}) {
    for (std::int64_t run = 1; run < 340; ++run) {
      for (std::int64_t skew = 0; skew < 32; ++skew) {
        Inner inner{.run = static_cast<std::size_t>(run),
                    .pair = {.count = 1 + skew % 2, .from = 3, .to = 350},
                    .rows = {.count = 3, .from = pitch - 1, .to = pitch}};
        std::vector<std::byte> target(source.size());
        std::vector<std::byte> expected = target;
        for (std::int64_t row = 0; row < 3; ++row) {
          for (std::int64_t side = 0; side < inner.pair.count; ++side)
            std::copy_n(source.begin() + row * (pitch - 1) + side * 3, run,
                        expected.begin() + skew + row * pitch + side * 350);
        }
        choose(inner)(inner, source.data(), target.data() + skew);
        ASSERT_EQ(target, expected) << run << " bytes at " << skew;
      }
    }
  }
}

}  // namespace
}  // namespace haloport::detail
