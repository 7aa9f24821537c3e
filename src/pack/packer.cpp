#include "pack/packer.hpp"

#include "core/memory.hpp"
#include "core/text.hpp"

namespace haloport::detail {

Packer::Packer(std::span<const Residence> arrays) {
  for (const Residence& array : arrays) {
    on_host_.push_back(array.memory == Memory::host);
    if (array.memory != Memory::device) continue;
    if (context_ != nullptr && context_ != array.context)
      fail("this rank's arrays lie on two GPUs, or in two contexts; make a plan for each");
    context_ = array.context;
  }
  if (context_ != nullptr) queue_ = std::make_unique<LaunchQueue>(context_);
}

std::shared_ptr<std::byte> Packer::allocate(std::size_t bytes, std::span<const std::byte> first_bytes) const {
  if (only_device()) {
    std::shared_ptr<std::byte> memory = device::allocate_shared(context_, bytes);
    if (!first_bytes.empty())
      copy_with_device(memory.get(), first_bytes.data(), first_bytes.size(), {Memory::device, context_});
    return memory;
  }
  std::shared_ptr<std::byte> memory = queue_ ? device::allocate_pinned(context_, bytes)
                                             : allocate_bytes(bytes, cache_line, "a plan's work space");
  std::ranges::copy(first_bytes, memory.get());
  return memory;
}

// The host's copy may use a buffer that the device's have used before it.
void Packer::run_beside_device(const CompiledCopy& copy, const std::byte* source, std::byte* target,
                               bool on_host) const noexcept {
  if (!on_host) return queue_->push(*copy.on_device, source, target);
  if (queue_->try_wait()) copy(source, target);
}

}  // namespace haloport::detail
