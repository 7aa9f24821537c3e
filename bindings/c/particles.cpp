#include "fortran.h"
#include "generated/specs.hpp"

using namespace haloport;
using namespace haloport::bindings;
using haloport::detail::GhostCall;
using haloport::detail::ParticleSteps;

namespace {

ParticleSpec particle_spec_of(const haloport_particle_spec* spec, int axes) {
  const haloport_particle_spec given = c_spec(spec);
  const auto lengths = [&](const double* list) {
    return Lengths(std::span(list, list != nullptr ? static_cast<std::size_t>(axes) : 0));
  };
  ParticleSpec options = cxx_spec(spec);
  options.low = lengths(given.low);
  options.high = lengths(given.high);
  options.reach = lengths(given.reach);
  return options;
}

detail::ParticleArray particle_array_of(const haloport_particle_array& array) {
  if (array.components < 1)
    throw BadArgument("an array has " + std::to_string(array.components) + " components; give 1 or more");
  const bool has_records = array.type == HALOPORT_RECORDS;
  const std::int64_t components = has_records ? 1 : array.components;
  const ElementType number =
      has_records ? ElementType{.size = static_cast<std::size_t>(array.components)} : element_of(array.type);
  checked_count(array.length, array.data, number.size * static_cast<std::size_t>(components), "an array");
  return {array.data, array.length, number, components};
}

// Runs `use` with the steps and the arrays.
template <class Use>
haloport_status on_arrays(const char* call, const haloport_particles* particles, int count,
                          const haloport_particle_array* arrays, const Use& use) {
  return guarded(call, [&] {
    GIVEN(particles).arrays.clear();
    std::ranges::transform(elements<const haloport_particle_array>(arrays, count, "arrays"),
                           std::back_inserter(particles->arrays), particle_array_of);
    use(ParticleSteps(*particles), detail::ParticleArrays(particles->arrays));
  });
}

// An array of single numbers has one axis.
std::size_t position_arrays(const haloport_particles& particles, detail::ParticleArrays arrays) {
  const bool one_for_each_axis = !arrays.empty() && arrays[0].components == 1 && particles.axes() > 1;
  return one_for_each_axis ? std::min(static_cast<std::size_t>(particles.axes()), arrays.size()) : 1;
}

void keep_in_place(const ParticleSteps& steps, detail::ParticleArrays arrays) {
  for (std::size_t number = 0; number < arrays.size(); ++number)
    steps.keep(number, arrays[number].data, arrays[number].data);
}

haloport_status run_on_ghosts(const char* name, GhostCall call, haloport_particles* particles, int count,
                              const haloport_particle_array* arrays) {
  return on_arrays(name, particles, count, arrays,
                   [&](const ParticleSteps& steps, auto all) { steps.run(call, all); });
}

haloport_status start_on_ghosts(const char* name, GhostCall call, haloport_particles* particles, int count,
                                const haloport_particle_array* arrays) {
  return on_arrays(name, particles, count, arrays, [&](const ParticleSteps& steps, auto all) {
    particles->pending = steps.start(call, all);
  });
}

int checked_axis(const haloport_particles& particles, int axis) {
  if (particles.axes() == 0) throw BadArgument("these particles have no grid; make them on one");
  if (axis < 0 || axis >= particles.axes())
    throw BadArgument("there is no axis " + std::to_string(axis) + "; give 0 to " +
                      std::to_string(particles.axes() - 1));
  return axis;
}

}  // namespace

haloport_status haloport_particles_create(const haloport_grid* grid, const haloport_particle_spec* spec,
                                          haloport_particles** particles) {
  return created(__func__, particles, [&] {
    return new haloport_particles{{Particles(GIVEN(grid), particle_spec_of(spec, GIVEN(grid).axes()))},
                                  grid->axes()};
  });
}

haloport_status haloport_particles_create_without_grid(const haloport_comm* comm,
                                                       const haloport_particle_spec* spec,
                                                       haloport_particles** particles) {
  return created(__func__, particles,
                 [&] { return new haloport_particles{{Particles(GIVEN(comm), particle_spec_of(spec, 1))}}; });
}

haloport_status haloport_particles_migrate(haloport_particles* particles, int count,
                                           const haloport_particle_array* arrays, int64_t* length) {
  return on_arrays(__func__, particles, count, arrays, [&](const ParticleSteps& steps, auto all) {
    std::int64_t& result = GIVEN(length);
    result = steps.migrate(all, position_arrays(*particles, all));
    keep_in_place(steps, all);
  });
}

haloport_status haloport_particles_migrate_to(haloport_particles* particles,
                                              const haloport_particle_array* destinations, int count,
                                              const haloport_particle_array* arrays, int64_t* length) {
  return on_arrays(__func__, particles, count, arrays, [&](const ParticleSteps& steps, auto all) {
    std::int64_t& result = GIVEN(length);
    result = steps.migrate_to(particle_array_of(GIVEN(destinations)), all);
    keep_in_place(steps, all);
  });
}

haloport_status haloport_particles_find_ghosts(haloport_particles* particles, int count,
                                               const haloport_particle_array* arrays, int64_t* length) {
  return on_arrays(__func__, particles, count, arrays, [&](const ParticleSteps& steps, auto all) {
    std::int64_t& result = GIVEN(length);
    result = steps.find_ghosts(all, position_arrays(*particles, all));
  });
}

haloport_status haloport_particles_place(haloport_particles* particles, int count,
                                         const haloport_particle_array* arrays) {
  return on_arrays(__func__, particles, count, arrays, [&](const ParticleSteps& steps, auto all) {
    for (std::size_t number = 0; number < all.size(); ++number) steps.append(number, all[number]);
  });
}

haloport_status haloport_fortran_particles_check_place(haloport_particles* particles, int number,
                                                       const haloport_particle_array* array) {
  return on_arrays("haloport_particles_place", particles, 1, array,
                   [&](const ParticleSteps& steps, auto all) {
                     steps.check_place(static_cast<std::size_t>(number), all[0]);
                   });
}

haloport_status haloport_fortran_particles_place(haloport_particles* particles, int number,
                                                 const haloport_particle_array* array) {
  return on_arrays(
      "haloport_particles_place", particles, 1, array,
      [&](const ParticleSteps& steps, auto all) { steps.append(static_cast<std::size_t>(number), all[0]); });
}

haloport_status haloport_particles_drop_ghosts(haloport_particles* particles, int count,
                                               const haloport_particle_array* arrays, int64_t* length) {
  return on_arrays(__func__, particles, count, arrays, [&](const ParticleSteps& steps, auto all) {
    std::int64_t& result = GIVEN(length);
    result = steps.drop_ghosts(all);
  });
}

haloport_status haloport_particles_exchange_positions(haloport_particles* particles, int count,
                                                      const haloport_particle_array* arrays) {
  return run_on_ghosts(__func__, GhostCall::exchange_positions, particles, count, arrays);
}

haloport_status haloport_particles_exchange(haloport_particles* particles, int count,
                                            const haloport_particle_array* arrays) {
  return run_on_ghosts(__func__, GhostCall::exchange, particles, count, arrays);
}

haloport_status haloport_particles_accumulate(haloport_particles* particles, int count,
                                              const haloport_particle_array* arrays) {
  return run_on_ghosts(__func__, GhostCall::accumulate, particles, count, arrays);
}

haloport_status haloport_particles_start_exchange_positions(haloport_particles* particles, int count,
                                                            const haloport_particle_array* arrays) {
  return start_on_ghosts(__func__, GhostCall::exchange_positions, particles, count, arrays);
}

haloport_status haloport_particles_start_exchange(haloport_particles* particles, int count,
                                                  const haloport_particle_array* arrays) {
  return start_on_ghosts(__func__, GhostCall::exchange, particles, count, arrays);
}

haloport_status haloport_particles_start_accumulate(haloport_particles* particles, int count,
                                                    const haloport_particle_array* arrays) {
  return start_on_ghosts(__func__, GhostCall::accumulate, particles, count, arrays);
}

haloport_status haloport_particles_cell(const haloport_particles* particles, int axis, double position,
                                        int64_t* cell) {
  return guarded(
      __func__, [&] { GIVEN(cell) = GIVEN(particles).cell(checked_axis(GIVEN(particles), axis), position); });
}

haloport_status haloport_particles_copy_removed(const haloport_particles* particles, int count,
                                                const haloport_particle_array* arrays) {
  return on_arrays(__func__, particles, count, arrays,
                   [](const ParticleSteps& steps, auto all) { steps.copy_removed(all); });
}

haloport_status haloport_particles_balanced_cuts(haloport_particles* particles, int count,
                                                 const haloport_particle_array* arrays, int axis,
                                                 int64_t* cut_count, const int64_t** cuts) {
  return on_arrays(__func__, particles, count, arrays, [&](const ParticleSteps& steps, auto all) {
    const auto along = static_cast<std::size_t>(checked_axis(*particles, axis));
    lend_list(particles->lent_cuts[along] = steps.balanced_cuts(all).lists()[along], cut_count, cuts);
  });
}

haloport_status haloport_particles_field(const haloport_particles* particles,
                                         const haloport_particle_array* array, haloport_field** field) {
  return created(__func__, field, [&] {
    if (GIVEN(array).type == HALOPORT_RECORDS)
      throw BadArgument("the array holds records; give an array of numbers");
    return new haloport_field{{}, ParticleSteps(GIVEN(particles)).field(particle_array_of(GIVEN(array)))};
  });
}
