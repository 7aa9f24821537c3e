#include "mesh_cases.hpp"

#include <metis.h>

#include <algorithm>
#include <fstream>
#include <numeric>
#include <random>
#include <set>
#include <sstream>

namespace haloport::bench {

MeshCase cut_graph(const Comm& comm, const std::string& folder, const std::string& name) {
  const std::string path = folder + "/" + name + ".graph";
  std::ifstream file(path);
  idx_t vertices = 0;
  std::string line;
  if (!(file >> vertices) || !std::getline(file, line))
    comm.abort("cannot read " + path + "; install libmetis-doc");
  std::vector<idx_t> starts{0};
  std::vector<idx_t> neighbours;
  while (std::ssize(starts) <= vertices && std::getline(file, line)) {
    std::istringstream numbers(line);
    for (idx_t number = 0; numbers >> number;) neighbours.push_back(number - 1);
    starts.push_back(static_cast<idx_t>(neighbours.size()));
  }
  std::vector<idx_t> parts(static_cast<std::size_t>(vertices));
  idx_t constraints = 1;
  idx_t ranks = comm.size();
  idx_t cut_edges = 0;
  if (std::ssize(starts) <= vertices ||
      METIS_PartGraphKway(&vertices, &constraints, starts.data(), neighbours.data(), nullptr, nullptr,
                          nullptr, &ranks, nullptr, nullptr, nullptr, &cut_edges, parts.data()) != METIS_OK)
    comm.abort("METIS cannot cut " + path);

  std::vector<int> counts(static_cast<std::size_t>(ranks));
  std::vector<int> entries;
  entries.reserve(parts.size());
  for (const idx_t part : parts) entries.push_back(counts[static_cast<std::size_t>(part)]++);
  std::set<std::pair<int, int>> ghosts;
  for (std::size_t vertex = 0; vertex < parts.size(); ++vertex) {
    for (idx_t edge = starts[vertex]; edge < starts[vertex + 1] && parts[vertex] == comm.rank(); ++edge) {
      const auto other = static_cast<std::size_t>(neighbours[static_cast<std::size_t>(edge)]);
      if (parts[other] != comm.rank()) ghosts.emplace(parts[other], entries[other]);
    }
  }
  MeshCase part{name, counts[static_cast<std::size_t>(comm.rank())]};
  for (const auto& [owner, entry] : ghosts) part.ghosts.push_back({owner, entry});
  return part;
}

MeshCase random_lists(const Comm& comm, int owned, int ghosts) {
  std::vector<int> entries(static_cast<std::size_t>(owned));
  std::iota(entries.begin(), entries.end(), 0);
  std::ranges::shuffle(entries, std::mt19937(static_cast<unsigned>(comm.rank())));
  MeshCase part{std::to_string(ghosts) + " random", owned};
  for (const int entry : std::span(entries).first(static_cast<std::size_t>(ghosts)))
    part.ghosts.push_back({(comm.rank() + 1) % comm.size(), entry});
  return part;
}

}  // namespace haloport::bench
