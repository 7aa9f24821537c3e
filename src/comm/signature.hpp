// The arguments that must match across ranks, packed small enough to travel with a call's messages.
#pragma once

#include <haloport/comm.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace haloport::detail {

/// Such as "Comm::sum".
const char* name_of(CommCall call);

class Signature {
 public:
  /// One thing that can differ, in the words of `Agreement::same`.
  struct Term {
    std::string_view subject;
    std::string value;
    std::string_view remedy;
  };

  /// A signature that matches no call.
  Signature() = default;
  /// `bytes` is the total size, or 0 where ranks may give different counts.
  explicit Signature(CommCall call, const Operand& element = {}, std::size_t bytes = 0, int root = 0) noexcept
      : bytes_(bytes),
        rest_(std::uint64_t{static_cast<std::uint8_t>(call)} |
              static_cast<std::uint64_t>(element.number.kind) << kind_shift |
              (element.located ? std::uint64_t{1} : 0) << located_shift |
              (element.number.size <= most_size ? element.number.size : 1) << size_shift |
              std::uint64_t{static_cast<std::uint32_t>(root)} << root_shift) {}

  [[nodiscard]] const char* name() const { return name_of(static_cast<CommCall>(rest_ & 0xff)); }
  /// The call, the root, the element and the count.
  [[nodiscard]] std::array<Term, 4> terms() const;

  friend bool operator==(const Signature&, const Signature&) = default;

 private:
  static constexpr int kind_shift = 8;
  static constexpr int located_shift = 11;
  static constexpr int size_shift = 12;
  static constexpr int root_shift = 32;
  // Larger elements count as bytes.
  static constexpr std::size_t most_size = (std::size_t{1} << (root_shift - size_shift)) - 1;

  std::uint64_t bytes_ = 0;
  std::uint64_t rest_ = 0;
};

/// The type of an element of `items`.
template <class Byte>
Operand element_of(const BasicItems<Byte>& items) noexcept {
  return {{.kind = items.kind, .size = items.element}};
}

/// "the root is 1 on rank 2 but 0 on rank 0; give every rank the same", for two that differ.
std::string difference_text(const Signature& a, int rank_a, const Signature& b, int rank_b);

}  // namespace haloport::detail
