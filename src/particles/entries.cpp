#include "particles/entries.hpp"

#include "core/hash.hpp"
#include "core/text.hpp"

#include <cstring>
#include <limits>

namespace haloport::detail {

namespace {

// The usual sizes become constants, so that their copies need no call.
template <class Use>
void with_entry_size(std::size_t bytes, const Use& use) {
  const auto attempt = [&]<std::size_t... Size>(std::index_sequence<Size...>) {
    return ((bytes == Size && (use(std::integral_constant<std::size_t, Size>()), true)) || ...);
  };
  if (!attempt(std::index_sequence<8, 24, 4, 12, 16, 32>())) use(bytes);
}

}  // namespace

void gather_entries(ParticleArrays arrays, Indices listed, std::byte* to) noexcept {
  for (const ParticleArray& array : arrays) {
    with_entry_size(array.entry_bytes(),
                    [from = static_cast<const std::byte*>(array.data), listed, to](auto size) {
                      for (std::size_t i = 0; i < listed.size(); ++i)
                        std::memcpy(to + i * size, from + static_cast<std::size_t>(listed[i]) * size, size);
                    });
    to += listed.size() * array.entry_bytes();
  }
}

void scatter_entries(const std::byte* from, Indices listed, std::size_t entry_bytes, std::byte* to) noexcept {
  with_entry_size(entry_bytes, [=](auto size) {
    for (std::size_t i = 0; i < listed.size(); ++i)
      std::memcpy(to + static_cast<std::size_t>(listed[i]) * size, from + i * size, size);
  });
}

std::size_t bytes_a_particle(ParticleArrays arrays) noexcept {
  std::size_t bytes = 0;
  for (const ParticleArray& array : arrays) bytes += array.entry_bytes();
  return bytes;
}

std::uint64_t signature_of(std::string_view call, ParticleArrays arrays) noexcept {
  std::uint64_t hash = hash_of(call);
  for (const ParticleArray& array : arrays)
    hash = mixed(hash + array.layout + (array.entry_bytes() << 24) + (array.number.size << 3) +
                 static_cast<std::uint64_t>(array.number.kind));
  return hash;
}

std::string entries_text(ParticleArrays arrays) {
  std::string text;
  for (const ParticleArray& array : arrays) {
    text +=
        concat(text.empty() ? "" : ", ", array.components == 1 ? "" : concat(array.components, " x "),
               array.number, array.layout != 0 ? concat(" with the layout ", array.layout % 1000003) : "");
  }
  return text;
}

void check_arrays(ParticleArrays arrays, const char* call) {
  if (arrays.empty()) fail(call, ": there is no array; give at least one");
  for (std::size_t number = 0; number < arrays.size(); ++number) {
    const ParticleArray& array = arrays[number];
    if (array.length > std::numeric_limits<EntryIndex>::max())
      fail(call, ": array ", number, " has ", array.length,
           " entries; give a rank fewer than 2^31 particles");
    if (array.length == 0) continue;
    check_on_host(array.data, call);
    if (std::ranges::count(arrays.first(number), array.data, &ParticleArray::data) > 0)
      fail(call, ": array ", number, " is given twice; give each once");
  }
}

}  // namespace haloport::detail
