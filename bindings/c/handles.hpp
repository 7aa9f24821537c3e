// What the opaque handles are. The Python module's objects are these too, so compiled loops can use them.
#pragma once

#include <haloport.h>
#include <haloport/haloport.hpp>

#include <array>
#include <complex>
#include <list>
#include <optional>
#include <variant>
#include <vector>

struct haloport_comm : haloport::Comm {};

struct haloport_session {
  haloport::Session session;
  haloport_comm lent_world{session.world()};
};

struct haloport_pending_sum : haloport::PendingSum {};

struct haloport_messages {
  std::vector<int> ranks;
  std::vector<std::int64_t> counts;
  std::vector<std::byte> data;
};

struct haloport_exact_sum {
  std::variant<haloport::ExactSum<float>, haloport::ExactSum<double>, haloport::ExactSum<std::complex<float>>,
               haloport::ExactSum<std::complex<double>>>
      sum;
};

struct haloport_machine : haloport::Machine {};

struct haloport_placement : haloport::Placement {
  [[nodiscard]] int axes() const { return ranks().size(); }
};

struct haloport_sites : haloport::Sites {
  haloport_machine lent_machine{machine()};
};

struct haloport_process_grid : haloport::ProcessGrid {
  haloport_comm lent_comm{comm()};
  mutable std::list<haloport_comm> lent_lines{};
};

struct haloport_grid : haloport::Grid {
  haloport_process_grid lent_processes{processes()};
  haloport_comm lent_comm{comm()};
};

struct haloport_index_map : haloport::IndexMap {
  haloport_comm lent_comm{comm()};
};

struct haloport_domain : haloport::Domain {};

struct haloport_block_grid : haloport::BlockGrid {
  [[nodiscard]] int axes() const { return domain().axes(); }

  haloport_comm lent_comm{comm()};
  haloport_domain lent_domain{domain()};
};

struct haloport_array {
  bool is_matrix = false;
};

struct haloport_field : haloport_array, haloport::AnyField {
  /// Files count several dimensions of components as C does. See `BasicDataset::numbering`.
  std::vector<std::uint64_t> numbering_in_files{};
  /// In Fortran, each block's index of its first cell.
  std::vector<haloport::Index> first_indices{};
  /// Where all blocks lie in one array: the bytes from one to the next, and the blocks on other storage.
  std::optional<std::size_t> block_step{};
  std::vector<haloport::AnyField> moved_blocks{};
};

struct haloport_matrix : haloport_array, haloport::AnyMatrix {};

namespace haloport::bindings {

/// A plan has at most one call in flight, so it holds that too, and a start allocates nothing.
template <class Plan, class Pending>
struct WithPending : Plan {
  bool test() { return pending.test(); }
  void finish() { pending.finish(); }
  void cancel() { pending.cancel(); }

  Pending pending{};
};

}  // namespace haloport::bindings

struct haloport_halo : haloport::bindings::WithPending<haloport::Halo, haloport::PendingExchange> {
  using List = std::span<haloport_field* const>;

  void start(List fields) { keep(Halo::start(fields)); }
  void start_accumulate(haloport::Reduction how, List fields) { keep(Halo::start_accumulate(how, fields)); }
  void start_combine(haloport::Reduction how, List fields) { keep(Halo::start_combine(how, fields)); }
  void keep(haloport::PendingExchange started) {
    pending = std::move(started);
    has_started = true;
  }
  [[nodiscard]] auto interior() const { return has_started ? pending.interior() : Halo::interior(); }
  [[nodiscard]] auto rims() const { return has_started ? pending.rims() : Halo::rims(); }
  [[nodiscard]] auto block_interior(int block) const {
    return has_started ? pending.interior(number(block)) : Halo::interior(number(block));
  }
  [[nodiscard]] auto block_rims(int block) const {
    return has_started ? pending.rims(number(block)) : Halo::rims(number(block));
  }
  static std::size_t number(int block) { return static_cast<std::size_t>(block); }

  bool has_started = false;
};

struct haloport_redistribution
    : haloport::bindings::WithPending<haloport::Redistribution, haloport::PendingMove> {
  std::array<std::variant<haloport::FieldBase, haloport::MatrixBase>, 2> layouts;  // for bare storage
};

struct haloport_shift : haloport::bindings::WithPending<haloport::Shift, haloport::PendingMove> {};

struct haloport_particles : haloport::bindings::WithPending<haloport::Particles, haloport::PendingGhosts> {
  [[nodiscard]] int axes() const { return axis_count; }

  int axis_count = 0;
  haloport_comm lent_comm{comm()};
  std::array<std::vector<std::int64_t>, haloport::max_axes> lent_cuts{};
  mutable std::vector<haloport::detail::ParticleArray>
      arrays{};  // of the running call, so that it allocates nothing
};

struct haloport_channel : haloport::Channel<std::byte> {};

struct haloport_series : haloport::Series {
  using Series::Series;

  void set_comm(const haloport::Comm& comm) { spec_.comm = comm; }
  void set_units(const char* name, const char* units) { spec_.units[name] = units; }
  void set_text_attribute(const char* name, const char* text) { spec_.attributes[name] = text; }
  void set_integer_attribute(const char* name, std::int64_t number) { spec_.attributes[name] = number; }
  void set_real_attribute(const char* name, double number) { spec_.attributes[name] = number; }
  void set_coordinates(const char* name, std::span<const double> positions) {
    spec_.coordinates[name].assign(positions.begin(), positions.end());
  }
};

/// Ports whose element type is known only at run time.
struct haloport_ports {
  struct Port : haloport::PortBase {
    using PortBase::buffer_bytes;
    using PortBase::receive_bytes;
  };

  haloport_ports(const haloport::Comm& comm, const haloport::ElementType& type, std::int64_t capacity,
                 const std::vector<haloport::Wire>& wires)
      : element(type), capacity_(capacity), ports_(wires.size()) {
    for (Port& port : ports_) list_.push_back(&port);
    haloport::detail::open_ports(comm, element, capacity, wires, list_);
  }

  [[nodiscard]] Port& at(int port) const {
    return static_cast<Port&>(*list_[static_cast<std::size_t>(haloport::detail::checked_port(list_, port))]);
  }
  [[nodiscard]] std::size_t size() const { return ports_.size(); }
  [[nodiscard]] std::int64_t capacity() const { return capacity_; }
  [[nodiscard]] haloport::Wire peer(int port) const { return at(port).peer(); }
  [[nodiscard]] haloport::Route route(int port) const { return at(port).route(); }
  [[nodiscard]] bool present(int port) const { return at(port).present(); }
  [[nodiscard]] std::string describe(int port) const { return at(port).describe(); }
  [[nodiscard]] bool test(int port) const { return at(port).test(); }
  void send(int port, std::int64_t count) const { at(port).send(count); }
  int wait_any() { return last_ = haloport::detail::wait_any(list_, last_ + 1); }

  haloport::ElementType element;

 private:
  std::int64_t capacity_;
  std::vector<Port> ports_;
  std::vector<haloport::PortBase*> list_;
  int last_ = -1;
};

namespace haloport::bindings {

/// Calls `use` with the field or the matrix, or with an empty field for null.
template <class Use>
decltype(auto) with_array(const haloport_array* array, const Use& use) {
  if (array == nullptr) return use(AnyField());
  if (array->is_matrix)
    return use(static_cast<const AnyMatrix&>(*static_cast<const haloport_matrix*>(array)));
  return use(static_cast<const AnyField&>(*static_cast<const haloport_field*>(array)));
}

/// Null stands for the field of a rank that is left out.
template <class Dataset>
Dataset dataset_of(const std::string& name, haloport_field* field) {
  if (field == nullptr) return {name, AnyField()};
  Dataset dataset(name, static_cast<AnyField&>(*field));
  dataset.numbering = field->numbering_in_files;
  return dataset;
}

template <class Use>
decltype(auto) with_arrays(const haloport_array* from, const haloport_array* to, const Use& use) {
  return with_array(from, [&](const auto& source) {
    return with_array(to, [&](const auto& target) { return use(source, target); });
  });
}

/// `List` is `Sources` or `Targets`.
template <class List>
List array_list(std::span<haloport_array* const> arrays) {
  return List(detail::ArrayList(arrays.size(), arrays.data(), [](const void* first, std::size_t index) {
    return with_array(static_cast<haloport_array* const*>(first)[index],
                      [](const auto& array) { return detail::array_ref(array, array.data()); });
  }));
}

}  // namespace haloport::bindings
