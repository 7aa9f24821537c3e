// Starting, laying out and ending the job.
#include "communicator_mpi.h"

#include "Parameters/commonParameters.h"
#include "layout.h"

#include <algorithm>
#include <cstdlib>

namespace haloport_bridge {

namespace {

#if !defined(HALOPORT_REORDER)
constexpr int may_reorder = 0;
#elif defined(USE_QWSLIB)
#error "the QWS library lays out MPI_COMM_WORLD by itself, so build without HALOPORT_REORDER"
#else
constexpr int may_reorder = 1;
#endif

void enter(const char* call, const haloport_comm* instance) {
  Layout& now = layout();
  now.instance = instance;
  check(call, haloport_comm_rank(instance, &now.rank));
  check(call, haloport_comm_size(instance, &now.size));
  check(call, haloport_comm_mpi(instance, &now.mpi));
}

haloport_grid* make_lattice(const char* call, const std::vector<int>& lattice, const std::vector<int>& dims,
                            int instances) {
  haloport_grid_spec spec = haloport_grid_spec_defaults();
  spec.axes = static_cast<int>(lattice.size());
  spec.numbering = HALOPORT_COLUMN_MAJOR;
  spec.reorder = may_reorder;
  for (std::size_t axis = 0; axis < lattice.size(); ++axis) {
    spec.cells[axis] = lattice[axis];
    spec.ranks[axis] = dims[axis];
    spec.periodic[axis] = 1;
  }
  haloport_comm* part = nullptr;
  haloport_grid* made = nullptr;
  if (instances > 1) check(call, haloport_comm_ensemble(layout().everyone, instances, &part, nullptr));
  check(call, haloport_grid_create(instances > 1 ? part : layout().everyone, &spec, &made));
  haloport_comm_free(part);
  return made;
}

void end_mpi_if_running() {
  int ended = 0;
  MPI_Finalized(&ended);
  if (ended == 0) MPI_Finalize();
}

}  // namespace
}  // namespace haloport_bridge

using haloport_bridge::check;
using haloport_bridge::layout;

int Communicator::init(int* pargc, char*** pargv) {
  const char* const call = "Communicator::init";
  haloport_bridge::Layout& now = layout();
  if (now.session != nullptr) return 0;
  now = haloport_bridge::Layout();
  check(call, haloport_session_create(pargc, pargv, nullptr, &now.session));
  check(call, haloport_session_world(now.session, &now.everyone));
  haloport_bridge::enter(call, now.everyone);
  now.world_rank = now.rank;
  return 0;
}

int Communicator::finalize() {
  haloport_bridge::Layout& now = layout();
  if (now.session == nullptr) return 0;
  haloport_grid_free(now.lattice);
  haloport_session_free(now.session);
  now.session = nullptr;
  now.everyone = now.instance = nullptr;
  now.lattice = nullptr;
  now.processes = nullptr;
  now.mpi = MPI_COMM_NULL;
  // A program that started MPI itself may go on using it, or may count on this call to end it.
  std::atexit(haloport_bridge::end_mpi_if_running);
  return 0;
}

void Communicator::abort() { haloport_comm_abort(nullptr, "Communicator::abort was called", EXIT_FAILURE); }

int Communicator::setup(const std::vector<int>& lattice_size, std::vector<int>& grid_size, int ninstance) {
  const char* const call = "Communicator::setup";
  haloport_bridge::Layout& now = layout();
  haloport_bridge::ranks(call);
  int world_size = 0;
  check(call, haloport_comm_size(now.everyone, &world_size));
  if (ninstance < 1 || world_size % ninstance != 0) {
    haloport_bridge::fail(call, "ninstance is " + std::to_string(ninstance) +
                                    "; give a divisor of the job's " + std::to_string(world_size) + " ranks");
  }
  const int each = world_size / ninstance;
  const std::vector<int> dims = haloport_bridge::choose_grid(call, lattice_size, grid_size, each);

  now.instance_id = now.world_rank / each;
  haloport_grid* const made = haloport_bridge::make_lattice(call, lattice_size, dims, ninstance);
  haloport_grid_free(now.lattice);
  now.lattice = made;
  const haloport_comm* instance = nullptr;
  check(call, haloport_grid_processes(made, &now.processes));
  check(call, haloport_grid_comm(made, &instance));
  haloport_bridge::enter(call, instance);
  now.axes = static_cast<int>(dims.size());
  std::copy(dims.begin(), dims.end(), now.dims);
  grid_size = dims;
  return grid_coord(now.coords, now.rank);
}

int Communicator::setup(int ninstance) {
  const std::vector<int> lattice_size = {CommonParameters::Lx(), CommonParameters::Ly(),
                                         CommonParameters::Lz(), CommonParameters::Lt()};
  std::vector<int> grid_size = {CommonParameters::NPEx(), CommonParameters::NPEy(), CommonParameters::NPEz(),
                                CommonParameters::NPEt()};
  return setup(lattice_size, grid_size, ninstance);
}

double Communicator::get_time() { return haloport_wall_time(); }
