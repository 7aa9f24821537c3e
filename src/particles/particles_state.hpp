// What `Particles` stands for: the counts, the buffers, and the call whose arrays have yet to be written.
#pragma once

#include "core/function_ref.hpp"
#include "particles/ghost_exchange.hpp"
#include "particles/ghost_mark.hpp"
#include "particles/message_exchange.hpp"
#include "particles/near_steps.hpp"

#include <optional>
#include <string>
#include <vector>

namespace haloport::detail {

class ParticlesState {
 public:
  /// `grid` may be null. Collective.
  ParticlesState(const Comm& comm, const Grid* grid, const ParticleSpec& spec);

  /// As in `ParticleSteps`. `destinations` is null for a migration by positions.
  std::int64_t migrate(const ParticleArray* destinations, ParticleArrays arrays, std::size_t positions);
  std::int64_t find_ghosts(ParticleArrays arrays, std::size_t positions);
  void keep(std::size_t array, const std::byte* from, std::byte* to);
  void check_place(std::size_t array, const ParticleArray& given) const;
  void append(std::size_t array, const ParticleArray& longer);
  std::int64_t drop_ghosts(ParticleArrays arrays);
  void copy_removed(ParticleArrays arrays) const;
  void start(GhostCall call, ParticleArrays arrays, Mode mode);
  [[nodiscard]] Cuts balanced_cuts(ParticleArrays positions);
  [[nodiscard]] AnyField field(const ParticleArray& array);
  [[nodiscard]] std::int64_t share_in_file(const std::filesystem::path& path, const std::string& name) const;
  [[nodiscard]] std::string describe() const;

  /// The array's entries without the ghosts. Collective, and throws on all ranks or on none.
  std::int64_t owned_in(const ParticleArray& array, const char* call);

  [[nodiscard]] const Comm& comm() const noexcept { return comm_; }
  /// Throws, naming `call`, if there is no grid.
  [[nodiscard]] const ParticleBox& box(const char* call) const;
  [[nodiscard]] GhostExchange& ghosts() noexcept { return ghosts_; }
  [[nodiscard]] std::int64_t owned_count() const noexcept { return owned_; }
  [[nodiscard]] std::int64_t ghost_count() const noexcept { return ghost_count_.value_or(0); }
  [[nodiscard]] std::int64_t removed_count() const noexcept {
    return static_cast<std::int64_t>(removed_count_);
  }

 private:
  using ImageLists = std::vector<std::vector<EntryIndex>>;  // for each of the box's `near_ranks`

  // A call that changes the arrays' length, and has exchanged its messages.
  struct Arrival {
    std::vector<ParticleArray> arrays{};  // as they were given
    std::vector<bool> appended{};
    std::size_t positions = 0;
    std::int64_t kept = 0;  // entries that are written before the arrays grow
    std::int64_t length = 0;
    std::span<const MessageExchange::Message> messages{};
    std::size_t filled = 0;     // holes that get an arrival
    bool only_appends = false;  // or cuts off; so it is with ghosts
  };

  void check_placed(const char* call) const;
  // Throws if the last call had no array of this number.
  void check_array_number(std::size_t array) const;
  // Throws unless the last call is over, and the lengths fit. Returns the number of owned particles.
  std::size_t count_owned(ParticleArrays arrays, std::size_t positions, const char* call);
  // Throws if the arrays have the ghosts of other particles. Collective.
  void refuse_foreign_ghosts(ParticleArrays arrays, const char* call) const;
  // Runs `pack`, which returns its news, and exchanges the messages. Throws on all ranks or on none.
  unsigned exchange_messages(const std::string& call, ParticleArrays arrays, FunctionRef<unsigned()> pack);
  std::int64_t expect_arrays(ParticleArrays arrays, std::size_t positions, std::int64_t length);

  template <class T>
  void route_by_position(ParticleArrays positions, std::size_t count);
  template <class T>
  EntryIndex slot_far_away(ParticleArrays positions, EntryIndex particle);
  void route_by_rank(const ParticleArray& destinations, std::size_t count);
  void pack_leavers(ParticleArrays arrays, std::size_t positions);
  template <class T>
  ImageLists list_images(ParticleArrays positions, std::size_t count);
  GhostLists pack_images(ParticleArrays arrays, const ImageLists& images);

  Comm comm_;
  std::string call_;
  std::string migrate_call_;
  std::string migrate_to_call_;
  std::string find_call_;
  diagnosis::ProfileCounters* counters_;
  Strays strays_;
  bool has_reach_;
  std::optional<ParticleBox> box_;
  MessageExchange messages_;
  GhostExchange ghosts_;
  std::vector<std::size_t> near_slots_;  // of the box's `near_ranks`
  std::vector<NearPlace> near_places_;

  std::int64_t owned_ = 0;
  std::optional<std::int64_t> ghost_count_;  // from `find_ghosts` until they are dropped
  GhostMark mark_;
  Arrival arrival_;

  // The particles that leave, each one's slot, the same by slot, those that stay but wrap, and their axes.
  std::array<ElasticBuffer, 5> lists_;
  std::span<EntryIndex> leavers_;
  std::span<EntryIndex> leavers_slots_;
  std::span<EntryIndex> wrapping_;
  const std::uint8_t* wrapping_axes_ = nullptr;
  std::vector<std::size_t> slot_ends_;

  std::array<ElasticBuffer, 2> removed_buffers_;  // the last migration's, and room for the next
  std::span<std::byte> removed_;
  std::span<std::byte> next_removed_;
  std::size_t removed_count_ = 0;
  std::uint64_t removed_signature_ = 0;
};

}  // namespace haloport::detail
