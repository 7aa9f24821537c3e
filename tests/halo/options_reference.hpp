// Walls, factors, staggering, partial exchanges and sums, point by point from their definitions.
#pragma once

#include "support/ghost_reference.hpp"

#include <complex>
#include <optional>

namespace haloport::test {

/// Holds every value of these tests exactly.
using Exact = std::complex<double>;

void write_exact(const ElementType& type, Exact value, std::byte* bytes);
Exact read_exact(const ElementType& type, const std::byte* bytes);

struct OptionsCase {
  HaloCase base;
  std::vector<ElementType> elements;  ///< of each field
  HaloSpec halo;                      ///< with its layers spelled out
};

OptionsCase random_options_case(std::uint64_t seed, int ranks, std::int64_t cells);

/// One field on all ranks. Indices are global, and not wrapped.
class OptionsReference {
 public:
  /// `cells` are those of each rank.
  OptionsReference(const OptionsCase& problem, std::size_t field, std::vector<Box> cells);

  /// What a rank stores at first: it differs by rank, index and component.
  [[nodiscard]] Exact before(std::size_t rank, const Index& at, std::int64_t component) const;
  [[nodiscard]] Exact after_exchange(std::size_t rank, const Index& at, std::int64_t component) const;
  /// Changes a rank's storage from `before` to what an accumulation leaves.
  void accumulate(std::size_t rank, Reduction how, const TestLayout& layout,
                  std::vector<Exact>& values) const;

  [[nodiscard]] const Box& owned(std::size_t rank) const { return owned_[rank]; }
  [[nodiscard]] const Box& domain() const { return domain_; }

 private:
  struct Source {
    Index point;
    Exact factor = 1;
    std::optional<Exact> value{};  // from a constant or a callback, instead
  };

  [[nodiscard]] Box points_of(const Box& cells) const;
  [[nodiscard]] const Wall* wall_before(int axis, std::int64_t index) const;
  [[nodiscard]] bool is_asked_for(std::size_t rank, const Index& at, bool carry) const;
  [[nodiscard]] std::optional<Source> source(std::size_t rank, const Index& at, std::int64_t component,
                                             bool carry) const;
  [[nodiscard]] bool stays(int axis) const;
  [[nodiscard]] std::size_t owner(std::size_t rank, Index point) const;

  const OptionsCase* problem_;
  const FieldSpec* spec_;
  std::size_t field_;
  std::vector<Box> cells_;
  std::vector<Box> owned_;
  Box domain_;
};

}  // namespace haloport::test
