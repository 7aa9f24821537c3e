/// \file
#pragma once

#include <haloport/data.hpp>
#include <haloport/process_grid.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace haloport {

namespace detail {

class ChannelState;

struct ChannelSpec {
  bool sends = false;
  int axis = 0;
  Side side = Side::low;
  ElementType element;
  std::int64_t count = 0;
  bool own_buffer = false;
  const void* buffer = nullptr;
};

}  // namespace detail

/// The part of a `Channel` that does not depend on its element type.
class HALOPORT_API ChannelBase {
 public:
  /// No channel, until one is assigned.
  ChannelBase() = default;
  ChannelBase(ChannelBase&&) noexcept = default;
  ChannelBase& operator=(ChannelBase&&) noexcept = default;

  /// Starts a transfer. The buffer is then the library's until `finish` returns, or `test` returns true. A
  /// sender waits here only if the receiver has not yet started the transfer before this one.
  void start();
  /// Whether the transfer is over, without waiting.
  [[nodiscard]] bool test();
  /// Waits until the transfer is over. Does nothing if none is in flight.
  void finish();

  /// The other end; `no_rank` beyond a wall, where a transfer does nothing.
  [[nodiscard]] int peer() const;
  /// The way that the next transfer takes. On a node the first few go through MPI, while the ends meet.
  [[nodiscard]] Route route() const;

 protected:
  ChannelBase(const ProcessGrid& processes, const detail::ChannelSpec& spec);
  [[nodiscard]] std::span<std::byte> bytes() const;

 private:
  friend struct detail::Access;
  static constexpr const char* type_name = "Channel";
  std::shared_ptr<detail::ChannelState> state_;
};

/// One end of a one-way transfer to a neighbour, to be repeated with one buffer. Destroying it waits only
/// while MPI is moving the caller's own buffer.
template <Element T>
class Channel : public ChannelBase {
 public:
  /// No channel, until one is assigned.
  Channel() = default;
  /// Use `send_channel` or `receive_channel`.
  Channel(const ProcessGrid& processes, const detail::ChannelSpec& spec) : ChannelBase(processes, spec) {}

  /// The elements, whose address never changes.
  [[nodiscard]] std::span<T> buffer() const {
    const std::span<std::byte> all = bytes();
    return {reinterpret_cast<T*>(all.data()), all.size() / sizeof(T)};
  }
};

/// A channel with its own `count` elements, to the neighbour on one side. It involves no other rank: the k-th
/// send channel to a side pairs with that neighbour's k-th receive channel from the opposite side.
template <Element T>
[[nodiscard]] Channel<T> send_channel(const ProcessGrid& processes, int axis, Side to, std::int64_t count) {
  return {processes, {true, axis, to, element_type<T>, count, true}};
}

/// The same on the caller's buffer, which must outlive the channel.
template <Contiguous R>
requires std::ranges::borrowed_range<R>
[[nodiscard]] auto send_channel(const ProcessGrid& processes, int axis, Side to, R&& buffer) {
  using T = typename detail::SpanOf<R>::element_type;
  return Channel<T>(processes, {true, axis, to, element_type<T>, std::ranges::ssize(buffer), false,
                                std::ranges::data(buffer)});
}

/// A channel with its own `count` elements, from the neighbour on one side. It involves no other rank.
template <Element T>
[[nodiscard]] Channel<T> receive_channel(const ProcessGrid& processes, int axis, Side from,
                                         std::int64_t count) {
  return {processes, {false, axis, from, element_type<T>, count, true}};
}

/// The same on the caller's buffer, which must outlive the channel.
template <WritableRange R>
[[nodiscard]] auto receive_channel(const ProcessGrid& processes, int axis, Side from, R&& buffer) {
  using T = detail::ValueOf<R>;
  return Channel<T>(processes, {false, axis, from, element_type<T>, std::ranges::ssize(buffer), false,
                                std::ranges::data(buffer)});
}

/// Channels that start and end together. It keeps them alive.
class HALOPORT_API ChannelSet {
 public:
  /// Adds a channel, which can still be used by itself.
  void add(const ChannelBase& channel);

  /// Starts every channel, the receiving ones first. Throws, starting none, if any is in flight.
  void start();
  /// Whether every transfer is over, without waiting.
  [[nodiscard]] bool test();
  /// Waits until every transfer is over.
  void finish();

 private:
  std::vector<std::shared_ptr<detail::ChannelState>> channels_;
};

}  // namespace haloport
