#include "device/memory.hpp"

#include "core/memory.hpp"
#include "core/text.hpp"
#include "device/context.hpp"

#include <algorithm>

namespace haloport {

using namespace device;
using detail::fail;

namespace {

struct Attributes {
  Context context = nullptr;
  MemoryType type = unknown_memory;
  unsigned managed = 0;
  int ordinal = 0;
  Address start = 0;
  std::size_t size = 0;
};

// An address may be freed and come back as another kind of memory, so nothing is cached.
Attributes attributes_of(const void* data) {
  Attributes found;
  const Driver* const table = loaded_driver();
  if (table == nullptr || data == nullptr) return found;
  std::array asked{pointer_context, memory_type, is_managed, device_ordinal, range_start, range_size};
  std::array<void*, asked.size()> places{&found.context, &found.type,  &found.managed,
                                         &found.ordinal, &found.start, &found.size};
  const Result result =
      table->pointer_attributes.attempt(asked.size(), asked.data(), places.data(), address_of(data));
  // Without a context, some drivers answer so for ordinary host memory.
  const bool is_unknown = result == invalid_value || result == invalid_context;
  if (result != 0 && !is_unknown && !means_no_device(result))
    refuse_result(table->pointer_attributes.name, result);
  return result == 0 ? found : Attributes{};
}

// Some GPUs reach registered memory only at another address.
bool has_same_device_address(const void* pinned, Context context) {
  const InContext current(context);
  PointerAttribute asked = device_address;
  Address found = 0;
  void* place = &found;
  driver().pointer_attributes(1, &asked, &place, address_of(pinned));
  return found == address_of(pinned);
}

// As on Grace Hopper, whose GPU reaches all of the host's memory.
bool reaches_host_memory(Context context) {
  const InContext current(context);
  int device = 0;
  int shares = 0;
  driver().current_device(&device);
  driver().device_attribute(&shares, shares_host_page_tables, device);
  return shares != 0;
}

}  // namespace

detail::Residence device::locate(const void* data, std::size_t bytes, Memory stated, std::string_view call) {
  if (bytes == 0) return {};
  const Attributes found = attributes_of(data);
  const bool on_device = found.type == device_memory || found.managed != 0;
  if (stated == Memory::host && on_device && found.managed == 0)
    fail(call, ": the memory is said to be the host's, but the array lies on a GPU; leave the option out");
  if (stated == Memory::host || (stated == Memory::automatic && !on_device)) return {Memory::host};
  if (!on_device) {
    Context context = current_context();
    if (!(found.type == pinned_memory && has_same_device_address(data, context)) &&
        !reaches_host_memory(context)) {
      fail(
          call,
          ": the memory is said to be a device's, but the array lies in host memory; give its address on the "
          "device, as within host_data use_device or use_device_addr");
    }
    return {Memory::device, context};
  }
  if (const Address room = found.start + found.size - address_of(data); found.size > 0 && bytes > room)
    fail(call, ": the array needs ", bytes, " bytes, but its allocation on the GPU ends after ", room,
         "; allocate more");
  // Memory from a pool has no context of its own.
  return {Memory::device, found.context != nullptr ? found.context : context_on(found.ordinal)};
}

detail::Elements device::allocate(Context context, std::size_t bytes) {
  const InContext current(context);
  Address address = 0;
  driver().allocate(&address, std::max<std::size_t>(bytes, 1));
  detail::Elements memory(pointer_to(address), {context});
  driver().set_bytes(address, 0, bytes);
  driver().wait_for_stream(nullptr);
  return memory;
}

std::shared_ptr<std::byte> device::allocate_pinned(Context context, std::size_t bytes) {
  const InContext current(context);
  void* memory = nullptr;
  driver().allocate_pinned(&memory, std::max<std::size_t>(bytes, 1), portable_and_mapped);
  return {static_cast<std::byte*>(memory), [context](std::byte* pinned) {
            release_when_idle(context, [&] { driver().free_pinned.attempt(pinned); });
          }};
}

void detail::FreeElements::operator()(void* elements) const noexcept {
  if (context == nullptr) return FreeBytes{}(static_cast<std::byte*>(elements));
  release_when_idle(context, [&] { driver().free.attempt(address_of(elements)); });
}

void detail::check_on_host(const void* address, const char* call) {
  if (const Attributes found = attributes_of(address); found.type == device_memory && found.managed == 0) {
    fail(std::string_view(call),
         ": the data lies in GPU memory, which only fields may; copy it to the host first");
  }
}

void detail::copy_with_device(void* to, const void* from, std::size_t bytes, const Residence& device) {
  const InContext current(device.context);
  driver().wait_for_context();
  driver().copy(address_of(to), address_of(from), bytes);
  driver().wait_for_context();
}

}  // namespace haloport
