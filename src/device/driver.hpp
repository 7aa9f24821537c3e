// All that Haloport calls of a GPU's driver. The signatures are CUDA's, and HIP has the same.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace haloport::device {

using Result = int;
using Address = unsigned long long;
using Context = void*;
using Stream = void*;
using Module = void*;
using Function = void*;

struct IpcHandle {
  std::array<char, 64> bytes;
};

enum PointerAttribute {
  pointer_context = 1,
  memory_type = 2,
  device_address = 3,
  is_managed = 8,
  device_ordinal = 9,
  range_start = 11,
  range_size = 12
};
enum MemoryType : unsigned { unknown_memory = 0, pinned_memory = 1, device_memory = 2 };
inline constexpr int shares_host_page_tables = 100;  ///< an attribute of a device
inline constexpr unsigned portable_and_mapped = 3;   ///< flags of pinned memory
inline constexpr unsigned with_peer_access = 1;      ///< a flag for opening an IPC handle
inline constexpr Address per_thread_stream = 2;      ///< a handle that means another stream on each thread
inline constexpr Result invalid_value = 1;
inline constexpr Result out_of_memory = 2;
inline constexpr Result invalid_context = 201;
inline constexpr Result not_found = 500;
inline constexpr Result context_is_destroyed = 709;

[[noreturn]] void refuse_result(const char* function, Result result);

template <class Signature>
struct Call;

template <class... Arguments>
struct Call<Result(Arguments...)> {
  /// A function that an old driver lacks gives `not_found`.
  Result attempt(Arguments... arguments) const noexcept {
    return address != nullptr ? address(arguments...) : not_found;
  }
  /// Throws an Error that names the function and the cause.
  void operator()(Arguments... arguments) const {
    if (const Result result = attempt(arguments...); result != 0) refuse_result(name, result);
  }

  const char* name;
  Result (*address)(Arguments...);
};

/// The member, the symbol, and the parameters. A symbol without its suffix `_v2` has an older ABI.
#define HALOPORT_DRIVER_CALLS(CALL)                                                                     \
  CALL(init, cuInit, (unsigned))                                                                        \
  CALL(error_name, cuGetErrorName, (Result, const char**))                                              \
  CALL(device_count, cuDeviceGetCount, (int*))                                                          \
  CALL(device_at, cuDeviceGet, (int*, int))                                                             \
  CALL(device_attribute, cuDeviceGetAttribute, (int*, int, int))                                        \
  CALL(primary_context, cuDevicePrimaryCtxRetain, (Context*, int))                                      \
  CALL(current_context, cuCtxGetCurrent, (Context*))                                                    \
  CALL(current_device, cuCtxGetDevice, (int*))                                                          \
  CALL(context_id, cuCtxGetId, (Context, unsigned long long*))                                          \
  CALL(set_context, cuCtxSetCurrent, (Context))                                                         \
  CALL(push_context, cuCtxPushCurrent_v2, (Context))                                                    \
  CALL(pop_context, cuCtxPopCurrent_v2, (Context*))                                                     \
  CALL(wait_for_context, cuCtxSynchronize, ())                                                          \
  CALL(wait_for_stream, cuStreamSynchronize, (Stream))                                                  \
  CALL(is_capturing, cuStreamIsCapturing, (Stream, int*))                                               \
  CALL(pointer_attributes, cuPointerGetAttributes, (unsigned, PointerAttribute*, void**, Address))      \
  CALL(allocate, cuMemAlloc_v2, (Address*, std::size_t))                                                \
  CALL(free, cuMemFree_v2, (Address))                                                                   \
  CALL(allocate_pinned, cuMemHostAlloc, (void**, std::size_t, unsigned))                                \
  CALL(free_pinned, cuMemFreeHost, (void*))                                                             \
  CALL(set_bytes, cuMemsetD8_v2, (Address, unsigned char, std::size_t))                                 \
  CALL(copy, cuMemcpy, (Address, Address, std::size_t))                                                 \
  CALL(queue_upload, cuMemcpyHtoDAsync_v2, (Address, const void*, std::size_t, Stream))                 \
  CALL(load_module, cuModuleLoadData, (Module*, const void*))                                           \
  CALL(find_function, cuModuleGetFunction, (Function*, Module, const char*))                            \
  CALL(launch, cuLaunchKernel,                                                                          \
       (Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Stream, void**, \
        void**))                                                                                        \
  CALL(export_memory, cuIpcGetMemHandle, (IpcHandle*, Address))                                         \
  CALL(import_memory, cuIpcOpenMemHandle_v2, (Address*, IpcHandle, unsigned))                           \
  CALL(close_import, cuIpcCloseMemHandle, (Address))

struct Driver {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are a name and part of a type
#define HALOPORT_MEMBER(member, symbol, parameters) Call<Result parameters> member{#symbol, nullptr};
  HALOPORT_DRIVER_CALLS(HALOPORT_MEMBER)
#undef HALOPORT_MEMBER
};

/// Null unless the program has loaded the driver itself. Until then it has no device memory.
const Driver* loaded_driver() noexcept;

/// Loads and starts the driver if need be. Null if there is none, or no GPU.
const Driver* started_driver();

/// For code that has device memory in hand.
inline const Driver& driver() noexcept { return *loaded_driver(); }

/// Whether the result says that the process has no GPU, or has not begun or has ceased to use it.
bool means_no_device(Result result) noexcept;

inline Address address_of(const void* pointer) noexcept { return reinterpret_cast<std::uintptr_t>(pointer); }
inline std::byte* pointer_to(Address address) noexcept {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's addresses are integers
  return reinterpret_cast<std::byte*>(static_cast<std::uintptr_t>(address));
}

}  // namespace haloport::device
