#include "check.h"

#include <string.h>

// Each rank of a ring owns two entries, and has the next rank's as ghosts, in two rings.
static void exchange_round_a_ring(haloport_index_map* map, int rank, int ranks) {
  const int next = (rank + 1) % ranks;
  double u[4] = {10.0 * rank, 10.0 * rank + 1, -1, -1};
  haloport_field* field;
  haloport_halo* halo;
  OK(haloport_field_create_on_map(map, HALOPORT_FLOAT64, 4, u, NULL, &field));
  haloport_halo_spec spec = haloport_halo_spec_defaults();
  spec.layers = 1;
  OK(haloport_halo_create(1, &field, &spec, &halo));
  OK(haloport_halo_exchange(halo, 1, &field));
  EXPECT(u[2] == -1 && u[3] == 10 * next);
  OK(haloport_halo_accumulate(halo, HALOPORT_SUM, 1, &field));
  EXPECT(u[0] == 20 * rank && u[1] == 10 * rank + 1);

  int64_t count;
  const int64_t* entries;
  OK(haloport_halo_rim_entries(halo, &count, &entries));
  EXPECT(ranks == 1 ? count == 0 : count == 1 && entries[0] == 0);
  OK(haloport_halo_interior_entries(halo, &count, &entries));
  EXPECT(entries[count - 1] == 1);
  haloport_box box;
  REFUSED(haloport_halo_interior(halo, &box), "interior_entries");
  OK(haloport_index_map_global_count(map, &count));
  EXPECT(count == 2 * ranks);
  haloport_halo_free(halo);
  haloport_field_free(field);
  haloport_index_map_free(map);
}

static void combine_ends(const haloport_comm* world, int rank) {
  const int64_t ids[2] = {rank, rank + 1};
  int32_t load[2] = {rank, rank};
  haloport_index_map* map;
  haloport_field* field;
  haloport_halo* halo;
  OK(haloport_index_map_shared(world, 2, ids, &map));
  OK(haloport_field_create_on_map(map, HALOPORT_INT32, 2, load, NULL, &field));
  OK(haloport_halo_create(1, &field, NULL, &halo));
  OK(haloport_halo_combine(halo, HALOPORT_SUM, 1, &field));
  EXPECT(load[0] == (rank == 0 ? 0 : 2 * rank - 1));
  load[0] = load[1] = rank;
  OK(haloport_halo_start_combine(halo, HALOPORT_MIN, 1, &field));
  OK(haloport_halo_finish(halo));
  EXPECT(load[0] == (rank == 0 ? 0 : rank - 1) && load[1] == rank);
  int owns;
  int64_t count;
  const int64_t* kept;
  OK(haloport_index_map_owns(map, 0, &owns));
  OK(haloport_index_map_ids(map, &count, &kept));
  EXPECT(owns == (rank == 0) && count == 2 && memcmp(kept, ids, sizeof ids) == 0);
  haloport_halo_free(halo);
  haloport_field_free(field);
  haloport_index_map_free(map);
}

static void send_to_the_first(const haloport_comm* world, int rank, int ranks) {
  const int first = 0;
  const int64_t length = rank % 3;
  const float data[2] = {(float)rank, 0.5F};
  haloport_messages* messages;
  OK(haloport_comm_sparse_exchange(world, HALOPORT_FLOAT32, 1, &first, &length, data, &messages));
  int count;
  const int* senders;
  const int64_t* counts;
  const void* came;
  OK(haloport_messages_contents(messages, &count, &senders, &counts, &came));
  EXPECT(count == (rank == 0 ? ranks : 0));
  const float* values = came;
  int64_t next = 0;
  for (int i = 0; i < count; next += counts[i++])
    EXPECT(senders[i] == i && counts[i] == i % 3 && (i % 3 == 0 || values[next] == (float)i));
  haloport_messages_free(messages);
}

void test_meshes(const haloport_comm* world) {
  const int rank = rank_in(world);
  const int ranks = size_of(world);
  const int next = (rank + 1) % ranks;
  const int64_t owned[2] = {100 * rank, 100 * rank - 7};
  const int64_t ghosts[2] = {100 * next - 7, 100 * next};
  const int64_t rings[2] = {2, 1};
  haloport_index_map* map;
  REFUSED(haloport_index_map_create(world, 1, owned, 2, ghosts, NULL, &map), "no rank owns it");
  OK(haloport_index_map_create(world, 2, owned, 2, ghosts, rings, &map));
  exchange_round_a_ring(map, rank, ranks);

  const int neighbours[2] = {(rank + ranks - 1) % ranks, next};
  const int64_t send_counts[2] = {2, 0};
  const int64_t receive_counts[2] = {ranks > 2 ? 0 : 2, 2};
  const int64_t send[2] = {1, 0};
  const int64_t receive[2] = {2, 3};
  OK(haloport_index_map_from_lists(world, 4, ranks > 2 ? 2 : 1, neighbours, send_counts, send, receive_counts,
                                   receive, rings, &map));
  exchange_round_a_ring(map, rank, ranks);
  combine_ends(world, rank);
  send_to_the_first(world, rank, ranks);
}
