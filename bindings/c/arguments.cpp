#include "arguments.hpp"

#include <array>
#include <cstddef>
#include <limits>

namespace haloport::bindings {

using std::to_string;

void refuse_null(const char* name) {
  throw BadArgument(std::string(name) + " is null; if a call was to make it, look at that call's status");
}

void refuse_choice(int value, const char* name) {
  throw BadArgument(std::string(name) + " is " + to_string(value) + ", which is none of its constants");
}

void refuse_type(const ElementType& type, const char* wanted) {
  throw BadArgument("the elements are " + haloport::to_string(type) + "; give " + wanted);
}

void check_spec_size(std::size_t given, std::size_t known) {
  if (given <= sizeof given || given > known || given % alignof(std::size_t) != 0) {
    throw BadArgument("the spec's size is " + to_string(given) + " where this library's is " +
                      to_string(known) +
                      "; start from the spec's defaults function, in a header no newer than the library");
  }
}

std::size_t checked_count(std::int64_t count, const void* data, std::size_t element_size, const char* name) {
  if (count < 0 || static_cast<std::size_t>(count) > (std::size_t{1} << 60) / element_size)
    throw BadArgument("the count of " + std::string(name) + " is " + to_string(count) +
                      "; give 0 or more, up to 2^60 bytes");
  if (count > 0 && data == nullptr) refuse_null(name);
  return static_cast<std::size_t>(count);
}

int checked_axes(int axes) {
  if (axes < 1 || axes > max_axes)
    throw BadArgument("axes is " + to_string(axes) + "; set it to the number of axes, 1 to " +
                      to_string(max_axes));
  return axes;
}

ElementType element_of(haloport_type type) {
  static constexpr auto all =
      std::apply([]<class... T>(T... /*zeros*/) { return std::array{element_type<T>...}; }, Types{});
  if (type < 1 || type > std::ssize(all)) refuse_choice(type, "type");
  return all[static_cast<std::size_t>(type - 1)];
}

}  // namespace haloport::bindings
