#include "comm/node_collectives.hpp"

#include "comm/pipe.hpp"
#include "core/text.hpp"
#include "transport/wait.hpp"

#include <bit>

namespace haloport::detail {

namespace {

// Below this size, recursive halving saves less than its extra round costs.
constexpr std::size_t least_bytes_to_halve = 4096;

int hypercube_size(int members) { return static_cast<int>(std::bit_floor(static_cast<unsigned>(members))); }

transport::Wait waiting_for_partner(const NodeCollectives::Partner& partner,
                                    const NodeCollectives::Call& call) {
  const std::string which = concat("collective call ", call.group->collectives());
  if (call.beyond_node)
    return {call.signature.name(), call.group, no_rank, concat("those of its node have come; ", which)};
  return {call.signature.name(), call.group, partner.rank, concat(partner.pipe->route(), "; ", which)};
}

}  // namespace

NodeCollectives::Place NodeCollectives::place_of(int member, int members) {
  const int extras = members - hypercube_size(members);
  if (member >= 2 * extras) return {.vertex = member - extras};
  return {.vertex = member / 2, .paired = true, .extra = member % 2 == 1};
}

std::vector<int> NodeCollectives::partners_of(int member, int members) {
  const Place place = place_of(member, members);
  const int extras = members - hypercube_size(members);
  std::vector<int> partners;
  if (place.paired) partners.push_back(member ^ 1);
  for (int bit = 1; bit < hypercube_size(members) && !place.extra; bit *= 2) {
    const int vertex = place.vertex ^ bit;
    partners.push_back(vertex + std::min(vertex, extras));
  }
  return partners;
}

NodeCollectives::NodeCollectives(int member, int members, std::vector<Partner> partners)
    : members_(members),
      place_(place_of(member, members)),
      partners_(std::move(partners)),
      cube_(std::span(partners_).subspan(place_.paired ? 1 : 0)) {}

// A member that has seen a different signature sends an empty one from then on. Every dimension has one such
// exchange at any length, so after the last dimension all members know of the mismatch.
template <class Sink>
void NodeCollectives::exchange_with(Partner& partner, std::span<const std::byte> send, Sink sink, Job& job) {
  const Call& call = *job.call;
  Pipe<Sink> pipe(*partner.pipe, job.agreed ? call.signature : Signature(), job.agreed ? send : send.first(0),
                  sink);
  transport::wait_until([&] { return pipe.advance(); }, [&] { return waiting_for_partner(partner, call); },
                        call.patience);
  job.agreed &= pipe.theirs() == call.signature;
}

void NodeCollectives::combine_with(Partner& partner, std::span<const std::byte> send, const std::byte* mine,
                                   std::span<std::byte> out, Job& job) {
  const auto sink = [&](std::size_t offset, std::span<const std::byte> piece) {
    job.reducer->combine(mine + offset, piece.data(), out.data() + offset, piece.size());
  };
  exchange_with(partner, send, sink, job);
}

bool NodeCollectives::all_reduce(const std::byte* in, std::span<std::byte> out, const Reducer& reducer,
                                 const Call& call) {
  Job job{&reducer, &call};
  if (place_.extra) {
    exchange_with(partners_.front(), {in, out.size()}, CopyInto{}, job);
    exchange_with(partners_.front(), {}, CopyInto{out}, job);
    return job.agreed;
  }
  if (place_.paired) {
    combine_with(partners_.front(), {}, in, out, job);
    in = out.data();
  }
  reduce_over(0, in, out, job);
  if (place_.paired) exchange_with(partners_.front(), out, CopyInto{}, job);
  return job.agreed;
}

void NodeCollectives::reduce_over(std::size_t dimension, const std::byte* in, std::span<std::byte> out,
                                  Job& job) {
  for (; dimension < cube_.size(); ++dimension, in = out.data()) {
    Partner& partner = cube_[dimension];
    const bool first = (place_.vertex >> dimension & 1) == 0;
    if (dimension + 1 == cube_.size() || out.size() < least_bytes_to_halve) {
      combine_with(partner, {in, out.size()}, in, out, job);
      continue;
    }
    // Recursive halving: each partner reduces one half, so the work does not grow with the dimensions.
    const std::size_t cut = out.size() / job.reducer->size / 2 * job.reducer->size;
    const std::span<std::byte> mine = first ? out.first(cut) : out.subspan(cut);
    const std::span<std::byte> theirs = first ? out.subspan(cut) : out.first(cut);
    combine_with(partner, {in + (first ? cut : 0), theirs.size()}, in + (first ? 0 : cut), mine, job);
    reduce_over(dimension + 1, mine.data(), mine, job);
    if (job.agreed) exchange_with(partner, mine, CopyInto{theirs}, job);
    return;
  }
  if (in != out.data()) std::copy_n(in, out.size(), out.begin());
}

void NodeCollectives::broadcast(std::span<std::byte> bytes, int root, const Call& call) {
  const Place from = place_of(root, members_);
  // An empty broadcast still sends one piece, because it is the last step of a barrier.
  for (std::size_t offset = 0; offset <= bytes.size(); offset += Queue::capacity) {
    relay(bytes.subspan(offset, std::min(Queue::capacity, bytes.size() - offset)), from, call);
  }
}

// A binomial tree: a vertex reads along the highest dimension in which it differs from the root, and writes
// along the higher ones.
void NodeCollectives::relay(std::span<std::byte> piece, const Place& root, const Call& call) {
  const auto read = [&](Partner& partner) {
    partner.in->read(piece, [&] { return waiting_for_partner(partner, call); });
  };
  const auto write = [&](Partner& partner) {
    partner.out->write(piece, [&] { return waiting_for_partner(partner, call); });
  };

  const bool from_extra = root.extra && root.vertex == place_.vertex;
  if (place_.extra) return from_extra ? write(partners_.front()) : read(partners_.front());
  if (from_extra) read(partners_.front());
  const auto depth =
      static_cast<std::size_t>(std::bit_width(static_cast<unsigned>(place_.vertex ^ root.vertex)));
  if (depth > 0) read(cube_[depth - 1]);
  for (Partner& partner : cube_.subspan(depth)) write(partner);
  if (place_.paired && !from_extra) write(partners_.front());
}

}  // namespace haloport::detail
