// What a migration and a search for ghosts share: the checks, the messages, and writing the arrays.
#include "particles/particles_state.hpp"

#include "comm/comm_state.hpp"
#include "grid/grid_state.hpp"
#include "particles/positions.hpp"

namespace haloport::detail {

namespace {

constexpr const char* place_call = "Particles::place";

std::string particles_call(std::string_view method, const ParticleSpec& spec) {
  return concat("Particles", method, spec.name.empty() ? "" : concat(" ", quoted(spec.name)));
}

std::optional<ParticleBox> agreed_box(const Comm& comm, const Grid* grid, const ParticleSpec& spec,
                                      const std::string& call) {
  constexpr std::string_view remedy = "give every rank the same ParticleSpec";
  std::optional<ParticleBox> box;
  Agreement agreement(group_of(comm), call);
  agreement.same_name(spec.name);
  agreement.same("the grid is", grid != nullptr ? grid_text(*grid) : "none", "give every rank the same Grid");
  agreement.same("strays is", spec.strays == Strays::refuse ? "refuse" : "remove", remedy);
  agreement.attempt([&] {
    if (grid != nullptr)
      return agreement.same("the axes go from", box.emplace(*grid, spec, call).text(), remedy);
    if (!spec.low.empty() || !spec.high.empty() || !spec.reach.empty())
      fail(call, ": low, high and reach are for particles on a Grid; leave them out");
  });
  agreement.settle();
  return box;
}

}  // namespace

ParticlesState::ParticlesState(const Comm& comm, const Grid* grid, const ParticleSpec& spec)
    : comm_(comm),
      call_(particles_call("", spec)),
      migrate_call_(particles_call("::migrate", spec)),
      migrate_to_call_(particles_call("::migrate_to", spec)),
      find_call_(particles_call("::find_ghosts", spec)),
      counters_(diagnosis::ProfileCounters::of(call_)),
      strays_(spec.strays),
      has_reach_(!spec.reach.empty()),
      box_(agreed_box(comm, grid, spec, call_)),
      messages_(comm, box_ ? box_->neighbours() : std::vector<int>(), call_),
      ghosts_(comm, call_),
      mark_(comm.size()) {
  for (const int rank : box_ ? box_->near_ranks() : std::span<const int>())
    near_slots_.push_back(messages_.slot_of(rank));
  near_places_.resize(box_ ? static_cast<std::size_t>(box_->axes()) : 0);
  for (std::size_t axis = near_places_.size(), stride = 1; axis-- > 0;) {
    near_places_[axis] = NearPlace(box_->along(static_cast<int>(axis)), stride);
    stride *= box_->along(static_cast<int>(axis)).near.size();
  }
}

const ParticleBox& ParticlesState::box(const char* call) const {
  if (!box_) fail(call, ": these particles have no Grid; make them on one, or use Particles::migrate_to");
  return *box_;
}

void ParticlesState::check_placed(const char* call) const {
  if (const auto waiting = std::ranges::find(arrival_.appended, false); waiting != arrival_.appended.end())
    fail(call, ": array ", waiting - arrival_.appended.begin(),
         " of the last call has not got its new particles; give it to Particles::place first");
}

std::size_t ParticlesState::count_owned(ParticleArrays arrays, std::size_t positions, const char* call) {
  check_placed(call);
  ghosts_.check_idle(call);
  check_arrays(arrays, call);
  if (positions > 0) box(call).check_positions(arrays.first(positions), call);
  const std::int64_t owned = ghost_count_ ? owned_ : arrays[0].length;
  for (std::size_t number = 0; number < arrays.size(); ++number) {
    const std::int64_t length = arrays[number].length;
    if (length == owned + ghost_count() || (length == owned && number >= positions)) continue;
    if (!ghost_count_)
      fail(call, ": array ", number, " has ", counted(length, "entry", "entries"), ", but array 0 has ",
           owned, "; give each an entry for every particle");
    fail(call, ": array ", number, " has ", counted(length, "entry", "entries"), ", but there are ",
         counted(owned, "particle"), " and ", counted(ghost_count(), "ghost"),
         "; call Particles::drop_ghosts before you add or remove particles");
  }
  return static_cast<std::size_t>(owned);
}

void ParticlesState::refuse_foreign_ghosts(ParticleArrays arrays, const char* call) const {
  GhostMark::refuse_marked(news_of_all(comm_, mark_.look_at(arrays)), call);
}

unsigned ParticlesState::exchange_messages(const std::string& call, ParticleArrays arrays,
                                           FunctionRef<unsigned()> pack) {
  if (counters_ != nullptr) counters_->add_call();
  if (Access::state(comm_).checks) Agreement(group_of(comm_), call).settle();
  // A rank that has particles to place needs its messages, and so cannot tell the others.
  check_placed(call.c_str());
  messages_.begin_round();
  std::exception_ptr failure;
  unsigned news = some_failed;
  try {
    news = pack();
    news |= mark_.look_at(arrays);
  } catch (...) {
    failure = std::current_exception();
  }
  news = messages_.swap_with_neighbours(signature_of(call, arrays), news, call);
  if ((news & some_failed) != 0) {
    Agreement agreement(group_of(comm_), call);
    agreement.same("the arrays hold", entries_text(arrays),
                   "give every rank arrays of the same types, in the same order");
    agreement.attempt([&] { failure ? std::rethrow_exception(failure) : void(); });
    agreement.settle();
  }
  GhostMark::refuse_marked(news, call);
  mark_.settle();
  if ((news & some_far) != 0) messages_.send_far(!box_, call);
  return news;
}

std::int64_t ParticlesState::expect_arrays(ParticleArrays arrays, std::size_t positions,
                                           std::int64_t length) {
  arrival_.arrays.assign(arrays.begin(), arrays.end());
  arrival_.appended.assign(arrays.size(), false);
  arrival_.positions = positions;
  return arrival_.length = length;
}

void ParticlesState::check_array_number(std::size_t array) const {
  if (array >= arrival_.arrays.size())
    fail(place_call, ": there is no array ", static_cast<std::ptrdiff_t>(array), "; the last call had ",
         arrival_.arrays.size(), ", counted from 0");
}

void ParticlesState::check_place(std::size_t array, const ParticleArray& given) const {
  check_array_number(array);
  for (std::size_t other = 0; other < arrival_.arrays.size() && given.length > 0; ++other) {
    const ParticleArray& listed = arrival_.arrays[other];
    if (other != array && given.data == listed.data && given.length == listed.length &&
        !arrival_.appended[other])
      fail(place_call, ": this was array ", other, " in the last call, and not array ", array,
           "; keep that order");
  }
}

void ParticlesState::append(std::size_t array, const ParticleArray& longer) {
  check_array_number(array);
  const ParticleArray& given = arrival_.arrays[array];
  if (longer.number != given.number || longer.components != given.components ||
      longer.length < arrival_.length) {
    fail(place_call, ": array ", array, " has ", longer.length, " of ", entries_text({&longer, 1}),
         "; give it at least ", arrival_.length, " of ", entries_text({&given, 1}));
  }
  if (arrival_.appended[array]) return;
  check_on_host(longer.data, place_call);
  const std::size_t size = given.entry_bytes();
  const std::size_t before = bytes_a_particle(std::span(arrival_.arrays).first(array));
  std::byte* next = static_cast<std::byte*>(longer.data) + static_cast<std::size_t>(arrival_.kept) * size;
  for (std::size_t skipped = arrival_.filled; const auto& [rank, count, bytes] : arrival_.messages) {
    const std::size_t placed = std::min(skipped, count);
    next = std::copy_n(&bytes[before * count] + placed * size, (count - placed) * size, next);
    skipped -= placed;
  }
  if (arrival_.only_appends && array < arrival_.positions) ghosts_.lists().shift(longer, array);
  if (arrival_.only_appends && array == 0 && arrival_.positions > 0)
    mark_.set({longer.data, arrival_.length, longer.number, longer.components}, owned_, box(place_call));
  arrival_.appended[array] = true;
}

std::int64_t ParticlesState::drop_ghosts(ParticleArrays arrays) {
  owned_ = static_cast<std::int64_t>(count_owned(arrays, 0, "Particles::drop_ghosts"));
  ghost_count_.reset();
  mark_.clear();
  arrival_.kept = owned_;
  arrival_.messages = {};
  arrival_.only_appends = true;
  return expect_arrays(arrays, 0, owned_);
}

void ParticlesState::start(GhostCall call, ParticleArrays arrays, Mode mode) {
  const char* const name = name_of(call);
  if (!ghost_count_)
    fail(name, ": there are no ghosts since the last migration; call Particles::find_ghosts first");
  for (std::size_t number = 0; number < arrays.size(); ++number) {
    if (arrays[number].length != owned_ + ghost_count())
      fail(name, ": array ", number, " has ", counted(arrays[number].length, "entry", "entries"),
           "; give it one for each of the ", owned_, " particles and ", ghost_count(), " ghosts");
    if (call == GhostCall::accumulate && arrays[number].number.kind == ElementType::Kind::opaque)
      fail(name, ": array ", number, " holds ", arrays[number].number,
           ", which cannot be added; use numbers, or arrays of them");
  }
  static_cast<void>(count_owned(arrays, call == GhostCall::exchange_positions ? arrays.size() : 0, name));
  if (call == GhostCall::exchange_positions) mark_.follow(arrays[0], owned_, box(name));
  ghosts_.start(call, arrays, mode);
}

std::string ParticlesState::describe() const {
  std::size_t bytes = messages_.buffer_bytes();
  for (const std::span<const ElasticBuffer> buffers :
       {std::span<const ElasticBuffer>(lists_), std::span<const ElasticBuffer>(removed_buffers_)}) {
    for (const ElasticBuffer& buffer : buffers) bytes += buffer.capacity();
  }
  return concat(call_, ": rank ", comm_.rank(), " has ", owned_, " and ", counted(ghost_count(), "ghost"),
                "\n  ", counted(static_cast<std::int64_t>(messages_.neighbours()), "neighbour"),
                "; the buffers have ", bytes, " bytes\n");
}

}  // namespace haloport::detail
