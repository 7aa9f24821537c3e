// Particles.
#include "core.hpp"

namespace haloport::python {

namespace {

using detail::GhostCall;
using detail::ParticleSteps;

// An array with a row for each particle. With a layout other than 0, a row has the bytes of a record.
using Rows = std::pair<Array, std::uint64_t>;

detail::ParticleArray array_of_rows(const Rows& rows) {
  const auto& [array, layout] = rows;
  const auto length = static_cast<std::int64_t>(array.shape(0));
  if (layout != 0) return {data_of(array), length, {.size = array.shape(1)}, 1, layout};
  return {data_of(array), length, element_of(array), static_cast<std::int64_t>(array.shape(1))};
}

std::vector<detail::ParticleArray> arrays_of_rows(const std::vector<Rows>& given) {
  std::vector<detail::ParticleArray> arrays(given.size());
  std::ranges::transform(given, arrays.begin(), array_of_rows);
  return arrays;
}

template <class Call>
auto on_ghosts(const std::shared_ptr<bool>& interrupted, const Call& call) {
  return unless_out_of_step(*interrupted,
                            "Particles: an exchange was interrupted, so the ghosts are out of step; make new "
                            "Particles on every rank",
                            call);
}

struct GhostsInFlight : PendingGhosts {
  void finish() {
    on_ghosts(interrupted, [&] { PendingGhosts::finish(); });
  }

  std::shared_ptr<bool> interrupted;
};

struct InterruptibleParticles : Particles {
  std::shared_ptr<bool> interrupted = std::make_shared<bool>(false);
};
using PyParticles = Held<InterruptibleParticles>;

void place_in_new_arrays(const PyParticles& particles, const std::vector<Rows>& old,
                         const std::vector<Rows>& made) {
  const ParticleSteps steps(particles);
  for (std::size_t number = 0; number < old.size(); ++number) {
    steps.keep(number, old[number].first.data(), data_of(made.at(number).first));
    steps.append(number, array_of_rows(made[number]));
  }
}

void find_cells(const PyParticles& particles, int axis,
                const nb::ndarray<const double, nb::ndim<1>>& positions,
                const nb::ndarray<std::int64_t, nb::ndim<1>>& cells) {
  for (std::size_t i = 0; i < positions.shape(0); ++i) cells(i) = particles.cell(axis, positions(i));
}

void bind_ghost_calls(nb::module_& module, nb::class_<PyParticles>& particles) {
  bind_pending<GhostsInFlight>(module, "PendingGhosts");
  nb::enum_<GhostCall>(module, "GhostCall")
      .value("exchange", GhostCall::exchange)
      .value("exchange_positions", GhostCall::exchange_positions)
      .value("accumulate", GhostCall::accumulate);
  particles
      .def(
          "run",
          [](const PyParticles& self, GhostCall call, const std::vector<Rows>& arrays) {
            on_ghosts(self.interrupted, [&] { ParticleSteps(self).run(call, arrays_of_rows(arrays)); });
          },
          Locked())
      .def(
          "start",
          [](const PyParticles& self, GhostCall call, const std::vector<Rows>& arrays) {
            return held_pending(GhostsInFlight{
                on_ghosts(self.interrupted,
                          [&] { return ParticleSteps(self).start(call, arrays_of_rows(arrays)); }),
                self.interrupted});
          },
          Locked());
}

}  // namespace

void bind_particles(nb::module_& module) {
  spec_class<ParticleSpec>().def(
      "set_lengths", [](ParticleSpec& spec, const std::vector<double>& low, const std::vector<double>& high,
                        const std::vector<double>& reach) {
        spec.low = low;
        spec.high = high;
        spec.reach = reach;
      });
  nb::class_<PyParticles> particles(module, "Particles");
  particles
      .def_static(
          "on_grid",
          [](const PyGrid& grid, const ParticleSpec& spec) { return PyParticles({Particles(grid, spec)}); },
          InCollective())
      .def_static(
          "on_comm",
          [](const PyComm& comm, const ParticleSpec& spec) { return PyParticles({Particles(comm, spec)}); },
          InCollective())
      .def(
          "migrate",
          [](const PyParticles& self, const std::vector<Rows>& arrays, std::size_t positions) {
            return ParticleSteps(self).migrate(arrays_of_rows(arrays), positions);
          },
          InCollective())
      .def(
          "migrate_to",
          [](const PyParticles& self, const Rows& destinations, const std::vector<Rows>& arrays) {
            return ParticleSteps(self).migrate_to(array_of_rows(destinations), arrays_of_rows(arrays));
          },
          InCollective())
      .def(
          "find_ghosts",
          [](const PyParticles& self, const std::vector<Rows>& arrays, std::size_t positions) {
            return ParticleSteps(self).find_ghosts(arrays_of_rows(arrays), positions);
          },
          InCollective())
      .def("place", place_in_new_arrays, Locked())
      .def(
          "drop_ghosts",
          [](const PyParticles& self, const std::vector<Rows>& arrays) {
            const ParticleSteps steps(self);
            const std::int64_t owned = steps.drop_ghosts(arrays_of_rows(arrays));
            for (std::size_t number = 0; number < arrays.size(); ++number)
              steps.append(number, array_of_rows(arrays[number]));
            return owned;
          },
          Locked())
      .def(
          "copy_removed",
          [](const PyParticles& self, const std::vector<Rows>& arrays) {
            ParticleSteps(self).copy_removed(arrays_of_rows(arrays));
          },
          Locked())
      .def(
          "balanced_cuts",
          [](const PyParticles& self, const std::vector<Rows>& arrays) {
            return ParticleSteps(self).balanced_cuts(arrays_of_rows(arrays)).lists();
          },
          InCollective())
      .def(
          "share_in_file",
          [](const PyParticles& self, const nb::bytes& path, const std::string& name) {
            return self.share_in_file(std::string(path.c_str(), path.size()), name);
          },
          InCollective())
      .def(
          "owned_in",
          [](const PyParticles& self, const Rows& array) {
            return ParticleSteps(self).owned_in(array_of_rows(array), "Particles::field");
          },
          InCollective())
      .def("owned_count", &Particles::owned_count)
      .def("ghost_count", &Particles::ghost_count)
      .def("removed_count", &Particles::removed_count)
      .def("cells", find_cells)
      .def("describe", &Particles::describe, Locked());
  bind_ghost_calls(module, particles);
}

}  // namespace haloport::python
