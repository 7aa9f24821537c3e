#include "arguments.hpp"

using namespace haloport;
using namespace haloport::bindings;

namespace {

haloport_place c_place(const Place& place) { return {place.node, place.slot}; }

}  // namespace

haloport_status haloport_machine_parse(const char* spec_or_path, haloport_machine** machine) {
  return created(__func__, machine,
                 [&] { return new haloport_machine{Machine::parse(&GIVEN(spec_or_path))}; });
}

haloport_status haloport_machine_from_host_file(const char* path, int default_slots,
                                                haloport_machine** machine) {
  return created(__func__, machine,
                 [&] { return new haloport_machine{Machine::from_host_file(&GIVEN(path), default_slots)}; });
}

haloport_status haloport_machine_detect(int cores_per_rank, haloport_machine** machine) {
  return created(__func__, machine, [&] { return new haloport_machine{Machine::detect(cores_per_rank)}; });
}

haloport_status haloport_machine_nodes(const haloport_machine* machine, int* nodes) {
  return guarded(__func__, [&] { GIVEN(nodes) = GIVEN(machine).nodes(); });
}

haloport_status haloport_machine_slots(const haloport_machine* machine, int* slots) {
  return guarded(__func__, [&] { GIVEN(slots) = GIVEN(machine).slots(); });
}

haloport_status haloport_machine_distance(const haloport_machine* machine, int a, int b, int* hops) {
  return guarded(__func__, [&] { GIVEN(hops) = GIVEN(machine).distance(a, b); });
}

void haloport_machine_free(haloport_machine* machine) { delete machine; }

haloport_status haloport_placement_create(const haloport_machine* machine,
                                          const haloport_placement_spec* spec,
                                          haloport_placement** placement) {
  return created(__func__, placement, [&] {
    const auto given = read_spec(&GIVEN(spec), haloport_placement_spec_defaults());
    const PlacementSpec options{.cells = unless_zero(given.cells, given.axes),
                                .ranks = per_axis(given.ranks, given.axes),
                                .periodic = per_axis(given.periodic, given.axes),
                                .traffic = CHOICE(given.traffic, Traffic::transpose),
                                .bytes = per_axis(given.bytes, given.axes),
                                .numbering = CHOICE(given.numbering, Order::column_major),
                                .divide = given.divide != 0,
                                .leave_out = given.leave_out != 0,
                                .keep_first = given.keep_first != 0,
                                .effort = given.effort,
                                .seed = given.seed};
    return new haloport_placement{Placement(GIVEN(machine), options)};
  });
}

haloport_status haloport_placement_unplaced(const haloport_placement* placement,
                                            haloport_placement** unplaced) {
  return created(__func__, unplaced, [&] { return new haloport_placement{GIVEN(placement).unplaced()}; });
}

haloport_status haloport_placement_ranks(const haloport_placement* placement, int64_t* ranks) {
  return guarded(__func__, [&] { std::ranges::copy(GIVEN(placement).ranks(), &GIVEN(ranks)); });
}

haloport_status haloport_placement_place(const haloport_placement* placement, int rank,
                                         haloport_place* place) {
  return guarded(__func__, [&] { GIVEN(place) = c_place(GIVEN(placement).place(rank)); });
}

haloport_status haloport_placement_launch_rank(const haloport_placement* placement, int rank,
                                               int* launch_rank) {
  return guarded(__func__, [&] { GIVEN(launch_rank) = GIVEN(placement).launch_rank(rank); });
}

haloport_status haloport_placement_loads(const haloport_placement* placement, haloport_loads* loads) {
  return guarded(__func__, [&] {
    const Loads counted = GIVEN(placement).loads();
    GIVEN(loads) = {counted.cost, counted.busiest_node, counted.busiest_link.value_or(-1),
                    counted.between_domains};
  });
}

haloport_status haloport_placement_lower_bound(const haloport_placement* placement, double* cost) {
  return guarded(__func__, [&] { GIVEN(cost) = GIVEN(placement).lower_bound(); });
}

haloport_status haloport_placement_file_text(const haloport_placement* placement,
                                             haloport_launcher_file format, int cores_per_rank,
                                             const char** text) {
  return guarded(__func__, [&] {
    GIVEN(text) =
        lend_text(GIVEN(placement).file_text(CHOICE(format, LauncherFile::blue_gene), cores_per_rank));
  });
}

void haloport_placement_free(haloport_placement* placement) { delete placement; }

haloport_status haloport_sites_create(const haloport_comm* comm, haloport_sites** sites) {
  return created(__func__, sites, [&] { return new haloport_sites{Sites(GIVEN(comm))}; });
}

haloport_status haloport_sites_machine(const haloport_sites* sites, const haloport_machine** machine) {
  return guarded(__func__, [&] { GIVEN(machine) = &GIVEN(sites).lent_machine; });
}

haloport_status haloport_sites_place(const haloport_sites* sites, int rank, haloport_place* place) {
  return guarded(__func__, [&] { GIVEN(place) = c_place(GIVEN(sites).place(rank)); });
}

haloport_status haloport_sites_node(const haloport_sites* sites, haloport_comm** comm) {
  return created(__func__, comm, [&] { return new haloport_comm{GIVEN(sites).node()}; });
}

haloport_status haloport_sites_across_nodes(const haloport_sites* sites, haloport_comm** comm) {
  return created(__func__, comm, [&] { return new haloport_comm{GIVEN(sites).across_nodes()}; });
}

void haloport_sites_free(haloport_sites* sites) { delete sites; }
