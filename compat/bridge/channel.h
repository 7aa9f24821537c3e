/// \file
/// Persistent one-way transfers between neighbours. Making one involves no other rank: the k-th send channel
/// in a direction pairs with that neighbour's k-th receive channel from the opposite one.
#ifndef CHANNEL_H_INCLUDED
#define CHANNEL_H_INCLUDED

#include <mpi.h>

#include <cassert>
#include <cstddef>
#include <memory>
#include <new>
#include <vector>

#include "Communicator/communicator.h"

// Bridge++ 2.0 has this, and its sources count on getting it from here.
#ifdef __has_include
#if __has_include("aligned_allocator_impl.h")
#include "aligned_allocator_impl.h"
#endif
#endif

template <typename T, int Alignment>
struct aligned_allocator_impl;

template <typename T>
constexpr int alignment_size();

namespace haloport_bridge {

struct End;

/// A channel, whatever allocates its buffer. Copies stand for the same channel.
class AnyChannel {
 public:
  using element_type = char;

  /// Starts a transfer. Leave the buffer alone until `wait` has returned.
  int start();
  /// Waits until the transfer is over. Does nothing if none is in flight.
  int wait();

  /// The buffer.
  element_type* ptr() const { return m_bytes; }
  element_type& operator[](std::size_t index) { return m_bytes[index]; }
  element_type operator[](std::size_t index) const { return m_bytes[index]; }

 protected:
  /// Ends the job if `count` is negative.
  static std::size_t checked_size(int count);
  /// Makes the channel on `m_bytes`, which `owner` keeps alive unless they are the caller's.
  int open(bool sends, int count, int idir, int ipm, std::shared_ptr<void> owner);

  element_type* m_bytes = nullptr;

 private:
  friend class AnyChannelSet;
  std::shared_ptr<End> m_end;
};

/// Channels that start and finish together. It keeps them alive.
class AnyChannelSet {
 public:
  /// Adds a channel that has been through `send_init` or `recv_init`.
  int append(const AnyChannel& channel);
  int append(const AnyChannel* channel);
  /// Starts every channel.
  int start();
  /// Waits for every channel.
  int wait();

 protected:
  std::vector<std::shared_ptr<End>> m_ends;
};

}  // namespace haloport_bridge

/// A channel whose buffer comes from an `Allocator` of `char`.
template <typename Allocator>
class Channel_impl : public haloport_bridge::AnyChannel {
 public:
  using allocator_t = Allocator;
  using container_type = std::vector<element_type, Allocator>;

  Channel_impl() = default;
  /// With a buffer of `count` zeros, but no peer yet.
  Channel_impl(int count) { provide(count, nullptr); }

  /// Makes this a channel of `count` bytes to the neighbour at `ipm` along `idir`, on `buf` or its own
  /// buffer.
  int send_init(int count, int idir, int ipm, void* buf = nullptr) {
    provide(count, buf);
    return open(true, count, idir, ipm, m_own);
  }
  /// The same, from that neighbour.
  int recv_init(int count, int idir, int ipm, void* buf = nullptr) {
    provide(count, buf);
    return open(false, count, idir, ipm, m_own);
  }

 private:
  void provide(int count, void* buf) {
    const std::size_t size = checked_size(count);
    if (buf == nullptr && (!m_own || m_own->size() != size)) m_own = std::make_shared<container_type>(size);
    m_bytes = buf != nullptr ? static_cast<element_type*>(buf) : m_own->data();
  }

  std::shared_ptr<container_type> m_own;
};

/// A channel whose buffer starts at a multiple of `Alignment` bytes.
template <int Alignment>
using Channel_aligned = Channel_impl<aligned_allocator_impl<char, Alignment>>;

/// What `Communicator::send_init` and `recv_init` give. The caller deletes it.
class Channel : public Channel_impl<std::allocator<char>> {
 public:
  using Channel_impl::Channel_impl;
};

/// Channels that start and finish together.
class ChannelSet : public haloport_bridge::AnyChannelSet {
 public:
  /// The set grows beyond `capacity` if it must.
  ChannelSet(int capacity = 8) { m_ends.reserve(capacity > 0 ? static_cast<std::size_t>(capacity) : 0); }
};

#endif
