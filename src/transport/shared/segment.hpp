// Memory that two processes on one host map.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace haloport::transport {

/// How memory is shared with another process, in the order in which the methods are tried.
enum class SharingMethod : std::int32_t {
  memfd,  ///< through /proc: needs no room in /dev/shm, and cannot outlive a killed job
  named,  ///< through /dev/shm: works between user namespaces too
  none,
};

/// What another process needs to map a segment.
struct SegmentAddress {
  SharingMethod method = SharingMethod::none;
  std::int32_t pid = 0;
  std::int32_t descriptor = -1;
  std::uint64_t nonce = 0;
  std::uint64_t size = 0;
};

/// `create` and `open` throw std::system_error.
class Segment {
 public:
  /// `size` bytes of zeros, all backed by memory now, so that no later touch can raise SIGBUS.
  static std::shared_ptr<Segment> create(SharingMethod method, std::size_t size);
  /// Maps another process's segment, and verifies it by its size and nonce.
  static std::shared_ptr<Segment> open(const SegmentAddress& address);

  /// How many segments of this process still hold a file descriptor.
  static int on_offer() noexcept;

  Segment(const Segment&) = delete;
  Segment& operator=(const Segment&) = delete;
  ~Segment();

  [[nodiscard]] const SegmentAddress& address() const noexcept { return address_; }
  [[nodiscard]] std::byte* data() const noexcept;

  /// Closes the descriptor and removes the name, once the peer has mapped the segment. The mappings stay.
  void withdraw() noexcept;

 private:
  explicit Segment(const SegmentAddress& address) : address_(address) {}

  [[nodiscard]] std::size_t mapped_size() const noexcept;
  void map();

  SegmentAddress address_;
  int descriptor_ = -1;
  std::byte* mapping_ = nullptr;
};

}  // namespace haloport::transport
