#include "comm/check_numbers.hpp"

#include <cstdint>
#include <cstring>

namespace haloport::detail {

namespace {

// A sum has powers of two, so that it rounds nothing. An extreme has a number and its negative, so that
// another rank's pair wins in one of them.
template <class T>
std::array<T, 2> check_numbers(const Reducer& reducer, std::int64_t ranks) {
  const auto kind = static_cast<int>(reducer.operand.number.kind);
  if (reducer.how == Reduction::sum) return {static_cast<T>(ranks << kind), static_cast<T>(64 * ranks)};
  const int number = (reducer.how == Reduction::min ? 48 : 40) + kind;
  return {static_cast<T>(number), static_cast<T>(-number)};
}

}  // namespace

void write_check_numbers(const Reducer& reducer, std::byte* at) {
  with_real_type(reducer.operand.number, [&]<class T>(T /*zero*/) {
    if (reducer.operand.located) std::memset(at, 0, 2 * reducer.size);
    for (const T number : check_numbers<T>(reducer, 1)) {
      std::memcpy(at, &number, sizeof number);
      at += reducer.size;
    }
  });
}

void verify_check_numbers(const Reducer& reducer, const std::byte* at, int ranks,
                          const Signature& signature) {
  const bool right = with_real_type(reducer.operand.number, [&]<class T>(T /*zero*/) {
    std::array<T, 2> found{};
    std::memcpy(found.data(), at, sizeof(T));
    std::memcpy(&found[1], at + reducer.size, sizeof(T));
    return found == check_numbers<T>(reducer, ranks);
  });
  if (right) return;
  const std::array<Signature::Term, 4> terms = signature.terms();
  fail(signature.name(), ": this rank gave ", terms[3].value, " of ", terms[2].value,
       ", but another did not; make the same call on every rank, with as many elements of the same type "
       "(HALOPORT_CHECK=1 names the rank)");
}

}  // namespace haloport::detail
