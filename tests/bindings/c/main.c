// Usage: c_tests [blas | abort]
#include "check.h"

#include <stdio.h>
#include <string.h>

void expect(int holds, const char* what, const char* file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: expected %s\n", file, line, what);
  haloport_comm_abort(NULL, haloport_last_error(), 1);
}

int refused(haloport_status status, const char* words) {
  return status == HALOPORT_ERROR && strstr(haloport_last_error(), words) != NULL;
}

int rank_in(const haloport_comm* comm) {
  int rank = -1;
  OK(haloport_comm_rank(comm, &rank));
  return rank;
}

int size_of(const haloport_comm* comm) {
  int size = -1;
  OK(haloport_comm_size(comm, &size));
  return size;
}

int main(int argc, char** argv) {
  const char* const option = argc > 1 ? argv[1] : "";
  haloport_session* session;
  const haloport_comm* world;
  OK(haloport_session_create(&argc, &argv, NULL, &session));
  OK(haloport_session_world(session, &world));
  if (strcmp(option, "abort") == 0) {
    if (rank_in(world) == size_of(world) - 1) haloport_check(haloport_comm_barrier(NULL));
    OK(haloport_comm_barrier(world));
  }
  test_collectives(world);
  test_grids(world);
  test_halos(world);
  test_columns(world);
  test_files(world);
  test_spectra(world);
  test_meshes(world);
  test_blocks(world);
  test_particles(world);
  test_ports(world);
  test_matrices(world, strcmp(option, "blas") == 0);
  if (rank_in(world) == 0) puts("all of C passed");
  haloport_session_free(session);
}
