#include "scenarios/scenario.hpp"

#include <cstdio>
#include <map>
#include <stdexcept>
#include <string>

namespace haloport::test {

namespace {

std::map<std::string, std::function<void()>>& jobs_by_name() {
  static std::map<std::string, std::function<void()>> jobs;
  return jobs;
}

const Scenarios usual{{"plain", exchange_twice}};

}  // namespace

Scenarios::Job::Job(const char* title, const std::function<void(const Comm&)>& body)
    : Job(title, [body] { with_session(body); }) {}

Scenarios::Scenarios(std::initializer_list<Job> jobs) {
  for (const Job& job : jobs) jobs_by_name().emplace(job.name, job.run);
}

Field<std::int64_t> indexed_field(const Comm& comm, std::int64_t components) {
  const Grid grid(comm, {.cells = {4 * comm.size()}, .periodic = true});
  Field<std::int64_t> u(grid, {.ghosts = 1, .components = components});
  for (const LocalIndex& cell : u.local()) u(cell, components - 1) = grid.to_global(cell)[0];
  return u;
}

void exchange_and_check(Halo& halo, Field<std::int64_t>& u) {
  halo.exchange(u);
  const std::int64_t cells = u.grid().volume();
  for (const LocalIndex& cell : u.with_ghosts()) {
    if (u(cell, u.components() - 1) != (u.grid().to_global(cell)[0] + cells) % cells)
      throw std::logic_error("a wrong ghost");
  }
}

void exchange_and_report(Halo& halo, Field<std::int64_t>& u) {
  exchange_and_check(halo, u);
  for (const HaloPeer& peer : halo.peers()) {
    std::printf("rank %d to %d: %s\n", u.grid().comm().rank(), peer.rank,
                std::string(to_string(peer.route)).c_str());
  }
}

void exchange_twice(const Comm& world) {
  for (const std::int64_t components : {1, 100000}) {
    Field<std::int64_t> u = indexed_field(world, components);
    Halo halo(u);
    exchange_and_report(halo, u);
  }
}

void with_session(const std::function<void(const Comm&)>& body) {
  const Session session;
  // MPICH leaves the output unbuffered, so that the ranks' lines could mix.
  static std::array<char, 4096> line;
  std::setvbuf(stdout, line.data(), _IOLBF, line.size());
  body(session.world());
}

}  // namespace haloport::test

int main(int argc, char** argv) try {
  haloport::test::jobs_by_name().at(argc > 1 ? argv[1] : "")();
} catch (const std::exception& error) {
  std::printf("caught: %s\n", error.what());
  return 1;
}
