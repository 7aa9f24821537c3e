/// \file
/// Host memory and GPU memory.
#pragma once

#include <haloport/config.hpp>

#include <cstddef>
#include <memory>

namespace haloport {

class Comm;

/// Where a field's elements lie.
enum class Memory {
  automatic,  ///< a view finds out from its pointer, and a `Field` takes host memory
  host,
  device,  ///< a GPU's, or managed memory
};

/// Makes one of the node's GPUs the calling thread's current one, as `cudaSetDevice` does: the n-th of the
/// ranks on a node gets GPU n, wrapping round. Returns its number, or -1 if there is no GPU. Collective.
HALOPORT_API int use_own_device(const Comm& comm);

namespace detail {

// Where an array lies. One without elements lies anywhere, and is `automatic`.
struct Residence {
  Memory memory = Memory::automatic;
  void* context = nullptr;  // the driver's, for device memory

  friend bool operator==(const Residence&, const Residence&) = default;
};

// Throws if the host cannot read at this address.
HALOPORT_API void check_on_host(const void* address, const char* call);

// One of the two lies at `device`. It waits for all of that GPU's work, before and after.
HALOPORT_API void copy_with_device(void* to, const void* from, std::size_t bytes, const Residence& device);

struct HALOPORT_API FreeElements {
  void operator()(void* elements) const noexcept;

  void* context = nullptr;  // null for host memory
};
using Elements = std::unique_ptr<void, FreeElements>;

}  // namespace detail

}  // namespace haloport
