// Halos on index maps, against hand-packed MPI and PETSc's star forest. All must give the results of the
// definition. Usage: mpirun -n 2 --bind-to core mesh_bench [--quick] [--json]
#include "mesh_cases.hpp"
#include "report.hpp"

#include <haloport/haloport.hpp>

#include <petscsf.h>

#include <algorithm>
#include <map>

namespace haloport::bench {
namespace {

constexpr const char* debian_graphs = "/usr/share/doc/libmetis-dev/examples/graphs";

std::int64_t id_of(const Ghost& ghost) { return std::int64_t{ghost.owner} << 24 | ghost.entry; }

// By rank: the entries that it has as ghosts.
using SendLists = std::map<int, std::vector<int>>;

// As a code with a fixed number of components would write it.
template <int Components>
class PackedLists {
 public:
  PackedLists(const Comm& comm, const MeshCase& part, const SendLists& sends)
      : comm_(comm.mpi()), sends_(&sends) {
    for (int entry = part.owned; const Ghost& ghost : part.ghosts)
      ++receives_.try_emplace(ghost.owner, entry++, 0).first->second.second;
    for (const auto& entry : sends) buffer_.resize(buffer_.size() + entry.second.size() * Components);
    requests_.resize(sends.size() + receives_.size());
  }

  void exchange(double* u) {
    MPI_Request* request = requests_.data();
    for (const auto& [rank, run] : receives_)
      MPI_Irecv(u + std::ptrdiff_t{run.first} * Components, run.second * Components, MPI_DOUBLE, rank, 0,
                comm_, request++);
    for (double* next = buffer_.data(); const auto& [rank, entries] : *sends_) {
      const double* const message = next;
      for (const std::ptrdiff_t entry : entries) {
        for (int component = 0; component < Components; ++component)
          *next++ = u[entry * Components + component];
      }
      MPI_Isend(message, static_cast<int>(next - message), MPI_DOUBLE, rank, 0, comm_, request++);
    }
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  }

 private:
  MPI_Comm comm_;
  const SendLists* sends_;
  std::map<int, std::pair<int, int>> receives_;  // the first ghost, and their count
  std::vector<double> buffer_;
  std::vector<MPI_Request> requests_;
};

class StarForest {
 public:
  StarForest(const Comm& comm, const MeshCase& part, int components)
      : first_ghost_(std::ptrdiff_t{part.owned} * components) {
    std::vector<PetscSFNode> roots;
    roots.reserve(part.ghosts.size());
    for (const Ghost& ghost : part.ghosts) roots.push_back({ghost.owner, ghost.entry});
    PetscSFCreate(comm.mpi(), &forest_);
    PetscSFSetGraph(forest_, part.owned, static_cast<PetscInt>(roots.size()), nullptr, PETSC_COPY_VALUES,
                    roots.data(), PETSC_COPY_VALUES);
    PetscSFSetUp(forest_);
    if (components == 1) return;  // PETSc cannot add a derived type of one number
    MPI_Type_contiguous(components, MPI_DOUBLE, &entry_);
    MPI_Type_commit(&entry_);
  }
  StarForest(const StarForest&) = delete;
  StarForest& operator=(const StarForest&) = delete;
  ~StarForest() {
    PetscSFDestroy(&forest_);
    if (entry_ != MPI_DOUBLE) MPI_Type_free(&entry_);
  }

  void exchange(double* u) {
    PetscSFBcastBegin(forest_, entry_, u, u + first_ghost_, MPI_REPLACE);
    PetscSFBcastEnd(forest_, entry_, u, u + first_ghost_, MPI_REPLACE);
  }
  void accumulate(double* u) {
    PetscSFReduceBegin(forest_, entry_, u + first_ghost_, u, MPI_SUM);
    PetscSFReduceEnd(forest_, entry_, u + first_ghost_, u, MPI_SUM);
  }

 private:
  std::ptrdiff_t first_ghost_;
  PetscSF forest_ = nullptr;
  MPI_Datatype entry_ = MPI_DOUBLE;
};

struct MeshField {
  MeshField(const Comm& comm, const MeshCase& part, int components) {
    IndexMapSpec ids;
    SendLists wanted;
    for (int entry = 0; entry < part.owned; ++entry) ids.owned.push_back(id_of({comm.rank(), entry}));
    for (const Ghost& ghost : part.ghosts) {
      ids.ghosts.push_back(id_of(ghost));
      wanted[ghost.owner].push_back(ghost.entry);
    }
    sends = comm.sparse_exchange(wanted);
    u = Field<double>(IndexMap(comm, ids), {.components = components});
  }

  // A ghost starts with its owner's value in an accumulation, and with none in an exchange.
  bool is_right(const std::function<void()>& run, bool accumulates) {
    const IndexMap& map = u.index_map();
    const auto each = [&](const auto& visit) {
      for (std::int64_t entry = 0; const std::int64_t id : map.ids()) {
        for (std::int64_t component = 0, count = u.components(); component < count; ++component)
          visit(entry, u(entry, component), static_cast<double>(64 * id + component));
        ++entry;
      }
    };
    each([&, owned = map.owned_count()](std::int64_t entry, double& value, double own) {
      value = accumulates || entry < owned ? own : -1;
    });
    run();
    std::vector<double> copies(static_cast<std::size_t>(map.size()), 1);
    for (const auto& peer : sends) {
      for (const int entry : peer.second) copies[static_cast<std::size_t>(entry)] += accumulates ? 1 : 0;
    }
    bool right = true;
    each([&](std::int64_t entry, double value, double own) {
      right &= value == own * copies[static_cast<std::size_t>(entry)];
    });
    return right;
  }

  // As after a time step, what is sent has just been written, and so have the ghosts of an accumulation.
  void rewrite() {
    const std::int64_t components = u.components();
    for (const auto& peer : sends) {
      for (const int entry : peer.second) std::fill_n(&u(entry), components, 1.0);
    }
    std::ranges::fill(u.storage().subspan(static_cast<std::size_t>(u.index_map().owned_count() * components)),
                      1.0);
  }

  Contender contender(const std::function<void()>& run, bool accumulates = false) {
    return {run, [=, this] { return is_right(run, accumulates); }, [this] { rewrite(); }};
  }

  SendLists sends;
  Field<double> u;
};

template <int Components>
void race_mesh(const Harness& harness, std::vector<Table>& tables, const MeshCase& part) {
  MeshField mesh(harness.world(), part, Components);
  Field<double>& u = mesh.u;
  Halo ours(u);
  PackedLists<Components> packed(harness.world(), part, mesh.sends);
  StarForest forest(harness.world(), part, Components);
  const std::string label = part.label + " x " + std::to_string(Components);
  harness.race(tables[0], label,
               {mesh.contender([&] { ours.exchange(u); }), mesh.contender([&] { packed.exchange(u.data()); }),
                mesh.contender([&] { forest.exchange(u.data()); })});
  harness.race(tables[1], label,
               {mesh.contender([&] { ours.accumulate(u); }, true),
                mesh.contender([&] { forest.accumulate(u.data()); }, true)});
}

std::vector<Table> mesh_suite(const Harness& harness) {
  std::vector<Table> tables{
      {.title = "mesh halo " + harness.route_text(),
       .columns = {"Haloport", "hand-packed MPI", "PetscSFBcast"},
       .comparisons = {{.theirs = 1, .mean_target = 1, .worst_target = 0.9}, {.theirs = 2}}},
      {.title = "mesh accumulation " + harness.route_text(),
       .columns = {"Haloport", "PetscSFReduce"},
       .comparisons = {{}}}};
  if (harness.route() == BenchRoute::shared_memory) {
    tables[0].comparisons = {{.theirs = 1, .mean_target = 2.8, .worst_target = 1.3},
                             {.theirs = 2, .mean_target = 2.5, .worst_target = 1}};
    tables[1].comparisons = {{.mean_target = 2.5, .worst_target = 1}};
  }
  std::vector<MeshCase> parts;
  for (const char* name : {"4elt", "copter2", "mdual"})
    parts.push_back(cut_graph(harness.world(), debian_graphs, name));
  for (const int ghosts : {100, 1000, 10000})
    parts.push_back(random_lists(harness.world(), 10 * ghosts, ghosts));
  PetscInitializeNoArguments();
  for (const MeshCase& part : parts) {
    race_mesh<1>(harness, tables, part);
    race_mesh<5>(harness, tables, part);
    race_mesh<20>(harness, tables, part);
    race_mesh<60>(harness, tables, part);
  }
  PetscFinalize();
  return tables;
}

}  // namespace
}  // namespace haloport::bench

int main(int argc, char** argv) {
  return haloport::bench::run_alone(argc, argv, haloport::bench::mesh_suite);
}
