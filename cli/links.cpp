#include "links.hpp"

#include <haloport/haloport.hpp>

#include <algorithm>
#include <limits>
#include <map>

namespace haloport::cli {

namespace {

using Word = std::uint64_t;

// A channel this long takes MPI on a node too.
constexpr std::int64_t long_message = std::int64_t{1} << 17;

Word first_word(int sender, int round) {
  return Word{static_cast<unsigned>(sender)} << 40 | Word{static_cast<unsigned>(round)} << 20;
}

void write_words(std::span<Word> words, Word next) {
  for (Word& word : words) word = next++;
}

bool has_words(std::span<const Word> words, std::int64_t count, Word next) {
  Word differences = 0;
  for (const Word word : words) differences |= word ^ next++;
  return differences == 0 && std::ssize(words) == count;
}

// The best of several tries, since other work on the machine only ever adds time.
double time_swaps(Port<Word>& port, int rank, const std::vector<std::int64_t>& counts, bool& right) {
  double best = std::numeric_limits<double>::infinity();
  for (int round = 0, tries = 0; tries < 8; ++tries) {
    const double start = wall_time();
    for (const std::int64_t count : counts) {
      write_words(port.buffer().first(static_cast<std::size_t>(count)), first_word(rank, round));
      port.send(count);
      right &= has_words(port.receive(), count, first_word(port.peer().rank, round++));
    }
    best = std::min(best, wall_time() - start);
  }
  return best;
}

LinkResult try_port(Port<Word>& port, const Comm& comm) {
  LinkResult link{.route = port.route()};
  constexpr int short_swaps = 25;
  link.latency =
      time_swaps(port, comm.rank(), std::vector<std::int64_t>(short_swaps, 1), link.right) / short_swaps;
  // A send returns at once. Only between two short swaps do both long messages travel while the clock runs.
  link.bandwidth =
      long_message * sizeof(Word) / time_swaps(port, comm.rank(), {1, long_message, 1}, link.right);
  comm.fallback(port.peer().rank).copy(link.fallback.data(), link.fallback.size() - 1);
  return link;
}

// Whether what the neighbour on this side sent through MPI is right.
bool try_channel(const ProcessGrid& processes, int axis, Side side) {
  auto in = receive_channel<Word>(processes, axis, side, long_message);
  auto out = send_channel<Word>(processes, axis, side == Side::low ? Side::high : Side::low, long_message);
  write_words(out.buffer(), first_word(processes.comm().rank(), axis));
  in.start();
  out.start();
  in.finish();
  out.finish();
  return has_words(in.buffer(), long_message, first_word(in.peer(), axis));
}

// Each end adds what it saw.
void try_torus(const ProcessGrid& processes, const Sites& sites, std::vector<LinkResult>& links) {
  const Comm& comm = processes.comm();
  const std::vector<int> in_job = comm.all_gather(sites.comm().rank());
  Ports<Word> ports = torus<Word>(processes, long_message);
  for (int axis = 0; axis < processes.axes(); ++axis) {
    if (processes.ranks()[axis] == 1 && comm.size() > 1) continue;
    const std::array through_mpi{try_channel(processes, axis, Side::low),
                                 try_channel(processes, axis, Side::high)};
    if (comm.size() == 1) {
      Ports<Word> loop(comm, long_message, {{.rank = 0, .port = 0}});
      links.push_back(try_port(loop[0], comm));
      links.back().right &= through_mpi[0] && through_mpi[1];
      return;
    }
    // Even ranks begin upward and odd ones downward, so that pairs are timed side by side.
    for (const std::int64_t turn : {1, 0}) {
      const std::int64_t side = (processes.coords()[axis] + turn) % 2;
      Port<Word>& port = ports[std::int64_t{2} * axis + side];
      LinkResult& link = links.emplace_back(try_port(port, comm));
      link.right &= through_mpi[static_cast<std::size_t>(side)];
      std::tie(link.from, link.to) = std::minmax(in_job[static_cast<std::size_t>(comm.rank())],
                                                 in_job[static_cast<std::size_t>(port.peer().rank)]);
      link.on_node = sites.place(link.from).node == sites.place(link.to).node;
    }
  }
}

// In the machine's own shape, or nothing if its nodes differ.
ProcessGrid machine_torus(const Comm& world) {
  try {
    const ProcessGrid shape = ProcessGrid::of_machine(world);
    return {shape.comm(), {.ranks = shape.ranks(), .periodic = true, .reorder = false}};
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

std::vector<LinkResult> try_links(const Comm& world) {
  const Sites sites(world);
  std::vector<LinkResult> own;
  try_torus(ProcessGrid(world, {.ranks = {0}, .periodic = true, .reorder = false}), sites, own);
  if (const ProcessGrid shape = machine_torus(world); shape && sites.machine().nodes() > 1)
    try_torus(shape, sites, own);

  std::map<std::pair<int, int>, LinkResult> by_ends;
  for (const LinkResult& seen : world.gather(own).values) {
    LinkResult& link = by_ends.try_emplace({seen.from, seen.to}, seen).first->second;
    link.right &= seen.right;
    link.latency = std::min(link.latency, seen.latency);
    link.bandwidth = std::max(link.bandwidth, seen.bandwidth);
  }
  std::vector<LinkResult> links;
  links.reserve(by_ends.size());
  for (const auto& entry : by_ends) links.push_back(entry.second);
  return links;
}

}  // namespace haloport::cli
