// Random halo problems, and their answers from the definition of a ghost. Nothing here calls the library.
#pragma once

#include <haloport/haloport.hpp>

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace haloport::test {

struct FieldCase {
  std::size_t element = 8;  ///< bytes
  FieldSpec spec;
  bool padded = false;  ///< whether each rank nests and pads the axes in its own way
};

struct HaloCase {
  GridSpec grid;  ///< with every list spelled out
  std::vector<FieldCase> fields;
  Stencil stencil = Stencil::box;
};

/// A case for `ranks` ranks, each of which stores up to about `cells` cells.
HaloCase random_halo_case(std::uint64_t seed, int ranks, std::int64_t cells);

std::string describe(const HaloCase& problem);

/// Where one rank keeps each point of a field.
struct TestLayout {
  /// If `padded`, it draws strides and writes them into the spec.
  TestLayout(FieldSpec& spec, const Box& cells, bool padded, std::uint64_t seed);

  /// In elements, from a global index that is not wrapped.
  [[nodiscard]] std::size_t offset(const Index& at, std::int64_t component) const;

  Box stored;
  std::vector<std::int64_t> strides;  ///< the axes, then the components
  std::size_t size = 1;
};

/// One rank's storage of one field. Owned cells hold a value made from their global index; all else starts
/// as sentinels that differ by rank and position.
class TestArray {
 public:
  enum class Filled { none, from_own_cells, all };

  TestArray(const HaloCase& problem, std::size_t field, const Box& owned, std::uint64_t seed);

  /// The storage with the owned cells of one round, and the ghosts of another.
  [[nodiscard]] std::vector<std::byte> image(int owned_round, Filled ghosts = Filled::none,
                                             int ghost_round = 0) const;
  [[nodiscard]] testing::AssertionResult holds(int owned_round, Filled ghosts, int ghost_round) const;
  /// Writes the owned cells only.
  void write_owned(int round);

  FieldSpec spec;
  std::size_t element;
  std::vector<std::byte> bytes;

 private:
  void paint(std::vector<std::byte>& storage, int owned_round, Filled ghosts, int ghost_round) const;

  const HaloCase* problem_;
  std::size_t field_;
  Box owned_;
  std::uint64_t seed_;
  TestLayout layout_;
};

/// Whether the boxes tile the owned cells, and the interior is exactly the cells whose stencil reaches no
/// cell of another rank.
testing::AssertionResult splits_rightly(const HaloCase& problem, const Box& owned, const LocalBox& interior,
                                        std::span<const LocalBox> rims);

}  // namespace haloport::test
