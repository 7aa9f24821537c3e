#include "device/driver.hpp"

#include "core/text.hpp"

#include <dlfcn.h>
#if __has_include(<link.h>)
#include <link.h>
#endif

#include <atomic>

namespace haloport::device {

namespace {

constexpr const char* library_name = "libcuda.so.1";

std::atomic<const Driver*> known_driver = nullptr;

const Driver* driver_in(void* library) noexcept {
  if (library == nullptr) return nullptr;
  static const Driver table = [&] {
    Driver found;
#define HALOPORT_FIND(member, symbol, parameters) \
  found.member.address = reinterpret_cast<decltype(found.member.address)>(dlsym(library, #symbol));
    HALOPORT_DRIVER_CALLS(HALOPORT_FIND)
#undef HALOPORT_FIND
    return found;
  }();
  return known_driver = &table;
}

// How many libraries the process has ever loaded. This takes nanoseconds, and a failing dlopen microseconds.
unsigned long long libraries_loaded() noexcept {
  unsigned long long count = 0;
#if __has_include(<link.h>)
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* result) {
        *static_cast<unsigned long long*>(result) = info->dlpi_adds;
        return 1;
      },
      &count);
#endif
  return count;
}

}  // namespace

const Driver* loaded_driver() noexcept {
  if (const Driver* const known = known_driver.load(std::memory_order_acquire)) return known;
  static std::atomic<unsigned long long> searched = 0;
  const unsigned long long loaded = libraries_loaded();
  if (loaded == searched.load(std::memory_order_acquire)) return known_driver;
  const Driver* const found = driver_in(dlopen(library_name, RTLD_NOW | RTLD_NOLOAD));
  searched = loaded;
  return found;
}

const Driver* started_driver() {
  const Driver* table = loaded_driver();
  if (table == nullptr) table = driver_in(dlopen(library_name, RTLD_NOW));
  const Result result = table != nullptr ? table->init.attempt(0) : 0;
  if (result != 0 && !means_no_device(result)) refuse_result(table->init.name, result);
  return result == 0 ? table : nullptr;
}

bool means_no_device(Result result) noexcept {
  constexpr Result not_started = 3;
  constexpr Result ended = 4;
  constexpr Result toolkits_stub = 34;
  constexpr Result no_device = 100;
  return result == not_started || result == ended || result == toolkits_stub || result == no_device;
}

void refuse_result(const char* function, Result result) {
  const char* name = nullptr;
  driver().error_name.attempt(result, &name);
  detail::fail("the GPU driver's ", std::string_view(function), " has failed with ",
               std::string_view(name != nullptr ? name : "an error"), " (", result,
               "); the cause may be an earlier kernel of the program's");
}

}  // namespace haloport::device
