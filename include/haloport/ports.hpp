/// \file
#pragma once

#include <haloport/comm.hpp>
#include <haloport/element_type.hpp>
#include <haloport/route.hpp>

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace haloport {

/// Where a port leads: to a port of some rank, which must lead back. A port to `no_rank` drops what is
/// sent and receives nothing.
struct Wire {
  int rank = no_rank;
  int port = 0;
};

namespace detail {
struct PortState;
}

/// The part of a `Port` that does not depend on its element type.
class HALOPORT_API PortBase {
 public:
  /// No port, until one is assigned.
  PortBase() noexcept;
  PortBase(PortBase&& other) noexcept;
  PortBase& operator=(PortBase&& other) noexcept;
  /// Never waits, even with a message in flight.
  ~PortBase();

  /// Gives the buffer away with its first `count` elements, and returns at once. The port is then absent,
  /// and every span that it handed out is dead.
  void send(std::int64_t count);
  /// Whether `receive` would return without waiting.
  [[nodiscard]] bool test();

  /// Whether the buffer is here.
  [[nodiscard]] bool present() const;
  /// The most elements that one `send` can carry.
  [[nodiscard]] std::int64_t capacity() const;
  /// The other end.
  [[nodiscard]] Wire peer() const;
  /// The way to the other end.
  [[nodiscard]] Route route() const;
  /// The state in one line, for debugging.
  [[nodiscard]] std::string describe() const;

 protected:
  [[nodiscard]] std::span<std::byte> buffer_bytes() const;
  std::span<std::byte> receive_bytes();

 private:
  friend struct detail::Access;
  static constexpr const char* type_name = "Port";
  std::unique_ptr<detail::PortState> state_;
};

/// Prints `port.describe()`.
HALOPORT_API std::ostream& operator<<(std::ostream& out, const PortBase& port);

/// One end of an edge between two ranks. `send` gives its buffer away and `receive` takes the peer's, which
/// is the one to fill next. Both ends send once a round.
template <Element T>
class Port : public PortBase {
 public:
  /// No port, until one is assigned.
  Port() = default;

  /// The whole buffer, while the port is present. Any thread may read and write it.
  [[nodiscard]] std::span<T> buffer() const { return typed(buffer_bytes()); }

  /// Waits for the peer's buffer, and returns the elements that it sent. The port is then present.
  std::span<T> receive() { return typed(receive_bytes()); }

 private:
  static std::span<T> typed(std::span<std::byte> bytes) noexcept {
    return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
};

namespace detail {

// Ports of any element type, since the compiled code cannot step through an array of Port<T>.
using PortList = std::span<PortBase* const>;

HALOPORT_API void open_ports(const Comm& comm, const ElementType& element, std::int64_t capacity,
                             std::span<const Wire> wires, PortList ports);
HALOPORT_API int checked_port(PortList ports, std::int64_t port);
HALOPORT_API int wait_any(PortList ports, int first);
HALOPORT_API std::vector<Wire> ring_wires(const Comm& comm);
HALOPORT_API std::vector<Wire> fan_wires(const Comm& comm, int root);

}  // namespace detail

/// A rank's ports, all of one capacity.
template <Element T>
class Ports {
 public:
  /// No ports.
  Ports() = default;

  /// Any graph: port `p` of this rank leads to `wires[p]`. Collective.
  Ports(const Comm& comm, std::int64_t capacity, const std::vector<Wire>& wires) : ports_(wires.size()) {
    for (Port<T>& port : ports_) list_.push_back(&port);
    detail::open_ports(comm, element_type<T>, capacity, wires, list_);
  }

  Ports(Ports&&) noexcept = default;
  Ports& operator=(Ports&&) noexcept = default;

  /// The number of ports on this rank.
  [[nodiscard]] int size() const noexcept { return static_cast<int>(ports_.size()); }

  /// A port by its number, checked.
  Port<T>& operator[](std::int64_t port) { return begin()[detail::checked_port(list_, port)]; }
  const Port<T>& operator[](std::int64_t port) const { return begin()[detail::checked_port(list_, port)]; }

  /// The ports in order.
  [[nodiscard]] Port<T>* begin() noexcept { return ports_.data(); }
  [[nodiscard]] Port<T>* end() noexcept { return begin() + size(); }
  [[nodiscard]] const Port<T>* begin() const noexcept { return ports_.data(); }
  [[nodiscard]] const Port<T>* end() const noexcept { return begin() + size(); }

  /// Waits until some absent port can `receive` at once, and returns its number. Ports take turns.
  [[nodiscard]] int wait_any() { return last_ = detail::wait_any(list_, last_ + 1); }

  /// The state of every port, a line each.
  [[nodiscard]] std::string describe() const {
    std::string text;
    for (const Port<T>& port : ports_) text.append(port.describe()).append("\n");
    return text;
  }

 private:
  std::vector<Port<T>> ports_;
  std::vector<PortBase*> list_;
  int last_ = -1;
};

/// Port 0 leads to rank - 1 and port 1 to rank + 1, wrapping round. Collective.
template <Element T>
[[nodiscard]] Ports<T> ring(const Comm& comm, std::int64_t capacity) {
  return {comm, capacity, detail::ring_wires(comm)};
}

/// The root has a port for each other rank, in rank order; each of those has one. Collective.
template <Element T>
[[nodiscard]] Ports<T> fan(const Comm& comm, std::int64_t capacity, int root = 0) {
  return {comm, capacity, detail::fan_wires(comm, root)};
}

}  // namespace haloport
