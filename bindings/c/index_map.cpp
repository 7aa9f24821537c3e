#include "arguments.hpp"

using namespace haloport;
using namespace haloport::bindings;

haloport_status haloport_index_map_create(const haloport_comm* comm, int64_t owned_count,
                                          const int64_t* owned, int64_t ghost_count, const int64_t* ghosts,
                                          const int64_t* rings, haloport_index_map** map) {
  return created(__func__, map, [&] {
    return new haloport_index_map{IndexMap(
        GIVEN(comm),
        {.owned = elements<const std::int64_t>(owned, owned_count, "owned"),
         .ghosts = elements<const std::int64_t>(ghosts, ghost_count, "ghosts"),
         .rings = elements<const std::int64_t>(rings, rings != nullptr ? ghost_count : 0, "rings")})};
  });
}

haloport_status haloport_index_map_shared(const haloport_comm* comm, int64_t count, const int64_t* ids,
                                          haloport_index_map** map) {
  return created(__func__, map, [&] {
    return new haloport_index_map{
        IndexMap::shared(GIVEN(comm), elements<const std::int64_t>(ids, count, "ids"))};
  });
}

haloport_status haloport_index_map_from_lists(const haloport_comm* comm, int64_t size, int count,
                                              const int* ranks, const int64_t* send_counts,
                                              const int64_t* send, const int64_t* receive_counts,
                                              const int64_t* receive, const int64_t* rings,
                                              haloport_index_map** map) {
  return created(__func__, map, [&] {
    const std::span sent = elements<const std::int64_t>(send_counts, count, "send_counts");
    const std::span received = elements<const std::int64_t>(receive_counts, count, "receive_counts");
    std::vector<NeighbourLists> neighbours;
    for (const int rank : elements<const int>(ranks, count, "ranks")) {
      const std::size_t i = neighbours.size();
      neighbours.push_back({rank, take_elements(send, sent[i], "send"),
                            take_elements(receive, received[i], "receive"),
                            take_elements(rings, rings != nullptr ? received[i] : 0, "rings")});
    }
    return new haloport_index_map{IndexMap::from_lists(GIVEN(comm), size, neighbours)};
  });
}

haloport_status haloport_index_map_ids(const haloport_index_map* map, int64_t* count, const int64_t** ids) {
  return guarded(__func__, [&] { lend_list(GIVEN(map).ids(), count, ids); });
}
