#include "core/text.hpp"

#include <haloport/element_type.hpp>
#include <haloport/route.hpp>

#include <array>
#include <atomic>
#include <charconv>
#include <cstdio>

namespace haloport {

namespace {
constexpr std::string_view prefix = "haloport: ";
std::atomic<std::string (*)(std::string_view)> restate_report = nullptr;
}  // namespace

Error::Error(const std::string& cause) : std::runtime_error(detail::concat(prefix, cause)) {}

std::string_view Error::cause() const noexcept { return what() + prefix.size(); }

std::string_view to_string(Route route) noexcept {
  switch (route) {
    case Route::self: return "self";
    case Route::shared_memory: return "shared memory";
    case Route::mpi: break;
  }
  return "MPI";
}

std::string to_string(const ElementType& type) {
  const std::size_t bits = 8 * type.size;
  switch (type.kind) {
    case ElementType::Kind::signed_integer: return detail::concat("int", bits);
    case ElementType::Kind::unsigned_integer: return detail::concat("uint", bits);
    case ElementType::Kind::real: return detail::concat("float", bits);
    case ElementType::Kind::complex: return detail::concat("complex", bits);
    case ElementType::Kind::opaque: break;
  }
  return detail::concat("a ", type.size, "-byte type");
}

namespace detail {

std::string shape_text(const Index& extents) {
  std::string text;
  for (const std::int64_t extent : extents) text += concat(text.empty() ? "" : "x", extent);
  return text;
}

std::string counted(std::int64_t count, std::string_view one, std::string_view many) {
  if (count == 1) return concat("1 ", one);
  return many.empty() ? concat(count, " ", one, "s") : concat(count, " ", many);
}

std::string number_text(std::complex<double> number) {
  const auto shortest = [](double value) {
    std::array<char, 32> text{};
    return std::string(text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr);
  };
  if (number.imag() == 0) return shortest(number.real());
  return concat(shortest(number.real()), number.imag() < 0 ? "" : "+", shortest(number.imag()), "i");
}

std::string Quote::operator()(std::string_view text) const {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string out = "\"";
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    if (code < 0x20 || code == 0x7f) {
      out.append("\\x").append(1, digits[code / 16]).append(1, digits[code % 16]);
    } else {
      out.append(c == '"' || c == '\\' ? "\\" : "") += c;
    }
  }
  return out + '"';
}

void say(std::string_view line) { std::fputs(concat(prefix, line, "\n").c_str(), stderr); }

void restate_reports(std::string (*restate)(std::string_view)) noexcept { restate_report = restate; }

void say_restated(std::string_view report) {
  const auto restate = restate_report.load();
  say(restate != nullptr ? restate(report) : report);
}

}  // namespace detail
}  // namespace haloport
