// What the opaque handles are. The Python module's objects are these too, so compiled loops can use them.
#pragma once

#include <haloport.h>
#include <haloport/haloport.hpp>

#include <complex>
#include <list>
#include <variant>
#include <vector>

struct haloport_comm : haloport::Comm {};

struct haloport_session {
  haloport::Session session;
  haloport_comm world{session.world()};
};

struct haloport_pending_sum : haloport::PendingSum {};

struct haloport_exact_sum {
  std::variant<haloport::ExactSum<float>, haloport::ExactSum<double>, haloport::ExactSum<std::complex<float>>,
               haloport::ExactSum<std::complex<double>>>
      sum;
};

struct haloport_machine : haloport::Machine {};

struct haloport_placement : haloport::Placement {};

struct haloport_sites : haloport::Sites {
  haloport_machine lent_machine{machine()};
};

struct haloport_process_grid : haloport::ProcessGrid {
  haloport_comm lent_comm{comm()};
  mutable std::list<haloport_comm> lent_lines{};
};

struct haloport_grid : haloport::Grid {
  haloport_process_grid lent_processes{processes()};
};

struct haloport_array {
  bool is_matrix = false;
};

struct haloport_field : haloport_array, haloport::AnyField {};

struct haloport_matrix : haloport_array, haloport::AnyMatrix {};

// A plan has at most one call in flight, so it holds that too, and a start allocates nothing.
struct haloport_halo : haloport::Halo {
  haloport::PendingExchange pending{};
  bool has_started = false;
};

struct haloport_redistribution : haloport::Redistribution {
  haloport::PendingMove pending{};
};

struct haloport_shift : haloport::Shift {
  haloport::PendingMove pending{};
};

struct haloport_channel : haloport::Channel<std::byte> {};

struct haloport_ports {
  struct Port : haloport::PortBase {
    using PortBase::buffer_bytes;
    using PortBase::receive_bytes;
  };

  std::vector<Port> ports;
  std::vector<haloport::PortBase*> list;
  std::size_t element_size = 1;
  int last = -1;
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

template <class Use>
decltype(auto) with_arrays(const haloport_array* from, const haloport_array* to, const Use& use) {
  return with_array(from, [&](const auto& source) {
    return with_array(to, [&](const auto& target) { return use(source, target); });
  });
}

}  // namespace haloport::bindings
