// The short messages with which ranks open and close edges.
#pragma once

#include "transport/shared/block_pool.hpp"

#include <mpi.h>

#include <array>
#include <compare>
#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <utility>

namespace haloport::transport {

/// The tag of all notes. Edges use the others, up to the 32767 that every MPI has.
inline constexpr int note_tag = 0;
inline constexpr int last_tag = 32767;

/// What a note is about.
struct Subject {
  enum class Kind : std::int32_t {
    offer,   ///< owner to guest: `block`, or `reason` if there is none
    answer,  ///< guest to owner: `reason` if the block could not be mapped
    hello,   ///< either way: `number` is the tag to send on, or 0 if none is free
    closed,  ///< either way: `number` messages were sent on the tag `id`
  };

  Kind kind = Kind::offer;
  std::int32_t id = 0;
  std::uint64_t call = 0;  ///< which `connect` on the group

  friend auto operator<=>(const Subject&, const Subject&) = default;
};

struct Note {
  Subject subject;
  std::int64_t number = 0;
  BlockAddress block{};
  std::array<char, 96> reason{};
};

/// Notes wait here until they are asked for, so ranks can handle them in any order. Nothing blocks.
class Mailbox {
 public:
  explicit Mailbox(MPI_Comm comm) : comm_(comm) {}

  void post(int peer, const Note& note);
  /// Takes in what has arrived.
  void collect();
  /// The oldest collected note from `peer` on this subject.
  std::optional<Note> take(int peer, const Subject& subject);

  /// Whether every posted note had left by the last `collect`.
  [[nodiscard]] bool all_sent() const noexcept { return outgoing_.empty(); }

 private:
  struct Outgoing {
    Note note;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  MPI_Comm comm_;
  std::list<Outgoing> outgoing_;
  std::multimap<std::pair<int, Subject>, Note> incoming_;
};

}  // namespace haloport::transport
