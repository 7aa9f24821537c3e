// Redistributions between index maps.
#pragma once

#include "field/listed_transfers.hpp"
#include "grid/indexed/index_map_state.hpp"
#include "redistribution/between_blocks.hpp"

#include <map>
#include <string>

namespace haloport::detail {

/// Throws unless the field's map has ids.
void check_has_ids(const FieldShape& field, std::string_view call);

/// Adds the sends of `from` and the receives of `to`. Either is null on a rank without it.
void add_by_lists(TransfersByRank& transfers, const ListsByRank& lists, const FieldShape* from,
                  const FieldShape* to, ArrayPair arrays, bool together);

/// Collects the transfers for pairs of fields. Pairs on the same two maps share their lists.
class Repartition {
 public:
  Repartition(transport::Group& group, const std::string& call, bool with_reverse)
      : agreement_(group, call), with_reverse_(with_reverse) {}

  /// Does nothing, and returns false, unless some rank has one of the two on an index map. Collective.
  bool add(const std::optional<LocalDescription>& from, const std::optional<LocalDescription>& to,
           ArrayPair arrays);

  ListedMoves forwards;
  ListedMoves backwards;

 private:
  struct BothWays {
    ListsByRank there;
    ListsByRank back;
  };

  void check_alike(const FieldShape* from, const FieldShape* to);
  BothWays find_lists(const FieldShape* from, const FieldShape* to, bool any_shared);

  Agreement agreement_;
  bool with_reverse_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, BothWays> known_;
};

}  // namespace haloport::detail
