// Compiles only if the hand-written table of the driver agrees with the toolkit's header.
#include "device/driver.hpp"

#include <cuda.h>

#include <type_traits>

namespace haloport::device {

// Whether a caller passes both alike.
template <class Ours, class Theirs>
constexpr bool alike() {
  if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    using Pointee = std::remove_pointer_t<Ours>;
    if constexpr (std::is_void_v<Pointee>)
      return true;
    else
      return alike<Pointee, std::remove_pointer_t<Theirs>>();
  } else {
    return sizeof(Ours) == sizeof(Theirs) && std::is_class_v<Ours> == std::is_class_v<Theirs> &&
           std::is_pointer_v<Ours> == std::is_pointer_v<Theirs>;
  }
}

template <class... Ours, class... Theirs>
constexpr bool agree(Result (* /*ours*/)(Ours...), CUresult (* /*theirs*/)(Theirs...)) {
  return (alike<Ours, Theirs>() && ...);
}

constexpr bool same_text(const char* a, const char* b) {
  return *a == *b && (*a == 0 || same_text(a + 1, b + 1));
}

// The header maps a name with an older ABI to its successor, so ours must stay as they are.
#define TEXT_OF(symbol) #symbol
#define CHECK(member, symbol, parameters)                            \
  static_assert(agree(decltype(Driver::member.address){}, &symbol)); \
  static_assert(same_text(#symbol, TEXT_OF(symbol)));
HALOPORT_DRIVER_CALLS(CHECK)

static_assert(+pointer_context == CU_POINTER_ATTRIBUTE_CONTEXT &&
              +memory_type == CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
static_assert(+is_managed == CU_POINTER_ATTRIBUTE_IS_MANAGED &&
              +device_ordinal == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
static_assert(+range_start == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR &&
              +range_size == CU_POINTER_ATTRIBUTE_RANGE_SIZE);
static_assert(+pinned_memory == CU_MEMORYTYPE_HOST && +device_memory == CU_MEMORYTYPE_DEVICE);
static_assert(shares_host_page_tables == CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES);
static_assert(portable_and_mapped == (CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP));
static_assert(with_peer_access == CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
static_assert(out_of_memory == CUDA_ERROR_OUT_OF_MEMORY && not_found == CUDA_ERROR_NOT_FOUND);
static_assert(invalid_value == CUDA_ERROR_INVALID_VALUE && invalid_context == CUDA_ERROR_INVALID_CONTEXT);
static_assert(+device_address == CU_POINTER_ATTRIBUTE_DEVICE_POINTER);
static_assert(context_is_destroyed == CUDA_ERROR_CONTEXT_IS_DESTROYED);

}  // namespace haloport::device
