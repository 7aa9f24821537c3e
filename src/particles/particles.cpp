// The handles, and particles in files.
#include "comm/comm_state.hpp"
#include "particles/particles_state.hpp"

#include <haloport/hdf5.hpp>

namespace haloport {

using namespace detail;

std::int64_t ParticlesState::owned_in(const ParticleArray& array, const char* call) {
  std::int64_t count = 0;
  Agreement agreement(group_of(comm_), call);
  agreement.same("the array holds", entries_text({&array, 1}), "give every rank the same type");
  agreement.attempt([&] { count = static_cast<std::int64_t>(count_owned({&array, 1}, 0, call)); });
  agreement.settle();
  refuse_foreign_ghosts({&array, 1}, call);
  return count;
}

// A grid needs a cell, so without any particle the field lives on an index map without entries.
AnyField ParticlesState::field(const ParticleArray& array) {
  const std::int64_t count = owned_in(array, "Particles::field");
  const FieldSpec spec{.components = array.components};
  if (!comm_.any(count > 0)) return {IndexMap(comm_, {}), array.number, array.data, 0, spec};
  const std::int64_t first = comm_.exclusive_scan(count);
  return {Grid::from_owned(comm_, {{first}, {first + count}}), array.number, array.data,
          static_cast<std::size_t>(count * array.components), spec};
}

std::int64_t ParticlesState::share_in_file(const std::filesystem::path& path, const std::string& name) const {
  constexpr const char* call = "Particles::share_in_file";
  if (comm_.any(ghost_count_.has_value()))
    fail(call,
         ": there are ghosts, which the file's particles would not match; call Particles::drop_ghosts first");
  const std::int64_t all = length_in_file(comm_, path, name, call);
  return AxisCuts(all, comm_.size()).owned(comm_.rank()).length();
}

ParticleSteps::ParticleSteps(const Particles& particles)
    : particles_(&particles), state_(&Access::state(particles)) {}

std::int64_t ParticleSteps::migrate(ParticleArrays arrays, std::size_t positions) const {
  return state_->migrate(nullptr, arrays, positions);
}

std::int64_t ParticleSteps::migrate_to(const ParticleArray& destinations, ParticleArrays arrays) const {
  return state_->migrate(&destinations, arrays, 0);
}

std::int64_t ParticleSteps::find_ghosts(ParticleArrays arrays, std::size_t positions) const {
  return state_->find_ghosts(arrays, positions);
}

void ParticleSteps::keep(std::size_t array, const void* from, void* to) const {
  state_->keep(array, static_cast<const std::byte*>(from), static_cast<std::byte*>(to));
}

void ParticleSteps::check_place(std::size_t array, const ParticleArray& given) const {
  state_->check_place(array, given);
}

void ParticleSteps::append(std::size_t array, const ParticleArray& longer) const {
  state_->append(array, longer);
}

std::int64_t ParticleSteps::drop_ghosts(ParticleArrays arrays) const { return state_->drop_ghosts(arrays); }

void ParticleSteps::copy_removed(ParticleArrays arrays) const { state_->copy_removed(arrays); }

void ParticleSteps::run(GhostCall call, ParticleArrays arrays) const {
  state_->start(call, arrays, Mode::blocking);
  state_->ghosts().finish();
}

PendingGhosts ParticleSteps::start(GhostCall call, ParticleArrays arrays) const {
  state_->start(call, arrays, Mode::background);
  return Access::wrap<PendingGhosts>(Access::pointer(*particles_));
}

Cuts ParticleSteps::balanced_cuts(ParticleArrays positions) const { return state_->balanced_cuts(positions); }

std::int64_t ParticleSteps::owned_in(const ParticleArray& array, const char* call) const {
  return state_->owned_in(array, call);
}

AnyField ParticleSteps::field(const ParticleArray& array) const { return state_->field(array); }

Particles::Particles(const Grid& grid, const ParticleSpec& spec)
    : state_(std::make_shared<ParticlesState>(grid.comm(), &grid, spec)) {
  for (int axis = 0; axis < grid.axes(); ++axis)
    cells_[static_cast<std::size_t>(axis)] = state_->box("").along(axis).cell;
}

Particles::Particles(const Comm& comm, const ParticleSpec& spec)
    : state_(std::make_shared<ParticlesState>(comm, nullptr, spec)) {}

const Comm& Particles::comm() const { return Access::state(*this).comm(); }

std::int64_t Particles::owned_count() const { return Access::state(*this).owned_count(); }

std::int64_t Particles::ghost_count() const { return Access::state(*this).ghost_count(); }

std::int64_t Particles::removed_count() const { return Access::state(*this).removed_count(); }

std::int64_t Particles::share_in_file(const std::filesystem::path& path, const std::string& name) const {
  return Access::state(*this).share_in_file(path, name);
}

std::string Particles::describe() const { return Access::state(*this).describe(); }

void detail::stop_advancing(const PendingGhosts& pending) noexcept {
  if (pending.state_) pending.state_->ghosts().stop_advancing();
}

PendingGhosts& PendingGhosts::operator=(PendingGhosts&& other) noexcept {
  PendingGhosts taken(std::move(other));
  std::swap(state_, taken.state_);
  return *this;
}

PendingGhosts::~PendingGhosts() {
  if (state_) state_->ghosts().drop();
}

bool PendingGhosts::test() {
  if (auto state = std::move(state_); state && !state->ghosts().test()) state_ = std::move(state);
  return !state_;
}

void PendingGhosts::finish() {
  if (const auto state = std::move(state_)) state->ghosts().finish();
}

void PendingGhosts::cancel() noexcept {
  if (const auto state = std::move(state_)) state->ghosts().cancel();
}

}  // namespace haloport
