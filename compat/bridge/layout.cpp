// The layout: its checks, its choice, and the questions about it.
#include "layout.h"

#include <algorithm>
#include <cstdio>

namespace haloport_bridge {

Layout& layout() {
  static Layout once;
  return once;
}

void fail(const char* call, const std::string& why) {
  haloport_comm_abort(nullptr, (call + (": " + why)).c_str(), EXIT_FAILURE);
}

void fail(const char* call) {
  const std::string prefix = "haloport: ";
  const std::string why = haloport_last_error();
  fail(call, why.substr(why.compare(0, prefix.size(), prefix) == 0 ? prefix.size() : 0));
}

const haloport_comm* ranks(const char* call) {
  if (layout().instance == nullptr) fail(call, "call it between Communicator::init and finalize");
  return layout().instance;
}

const haloport_process_grid* grid(const char* call) {
  if (layout().processes == nullptr)
    fail(call, "there is no grid; call it between Communicator::setup and finalize");
  return layout().processes;
}

int checked_sign(const char* call, int ipm) {
  if (ipm != 1 && ipm != -1) fail(call, "ipm is " + std::to_string(ipm) + "; give 1 or -1");
  return ipm;
}

std::size_t bytes_of(const char* call, int count, std::size_t element) {
  if (count < 0) fail(call, "the count is " + std::to_string(count) + "; give 0 or more");
  return static_cast<std::size_t>(count) * element;
}

namespace {

std::string shape_text(const std::vector<int>& extents) {
  std::string text;
  for (const int extent : extents) text.append(text.empty() ? "" : "x").append(std::to_string(extent));
  return text;
}

std::vector<int> primes_largest_first(int number) {
  std::vector<int> primes;
  for (int prime = 2; number > 1; ++prime) {
    for (; number % prime == 0; number /= prime) primes.insert(primes.begin(), prime);
  }
  return primes;
}

// The layout, once it has axes.
const Layout& laid_out(const char* call) {
  if (layout().axes == 0) fail(call, "there is no grid; call Communicator::setup first");
  return layout();
}

int checked_axis(const char* call, int dir) {
  const int axes = laid_out(call).axes;
  if (dir < 0 || dir >= axes)
    fail(call, "the direction is " + std::to_string(dir) + "; give 0 to " + std::to_string(axes - 1));
  return dir;
}

}  // namespace

std::vector<int> choose_grid(const char* call, const std::vector<int>& lattice, std::vector<int> given,
                             int size) {
  if (lattice.empty() || lattice.size() > HALOPORT_MAX_AXES ||
      *std::min_element(lattice.begin(), lattice.end()) < 1)
    fail(call, "the lattice is \"" + shape_text(lattice) + "\"; give 1 to 8 positive extents");
  if (given.size() > lattice.size())
    fail(call, "the grid " + shape_text(given) + " has more axes than the lattice " + shape_text(lattice));
  given.resize(lattice.size(), 0);
  const auto refuse = [&](const std::string& why) {
    fail(call, "no grid " + shape_text(given) + " of " + std::to_string(size) +
                   " ranks divides the lattice " + shape_text(lattice) + ": " + why);
  };

  std::vector<int> chosen(lattice.size(), 1);
  int rest = size;
  for (std::size_t axis = 0; axis < lattice.size(); ++axis) {
    if (given[axis] == 0) continue;
    if (given[axis] < 0) refuse("an entry is negative; give 0 to have it chosen");
    if (lattice[axis] % given[axis] != 0)
      refuse(std::to_string(given[axis]) + " does not divide the extent " + std::to_string(lattice[axis]));
    if (rest % given[axis] != 0) refuse("the product of its entries does not divide the number of ranks");
    chosen[axis] = given[axis];
    rest /= given[axis];
  }
  for (const int prime : primes_largest_first(rest)) {
    int longest = 0;
    std::size_t best = 0;
    for (std::size_t axis = 0; axis < lattice.size(); ++axis) {
      const int local = lattice[axis] / chosen[axis];
      if (given[axis] != 0 || local % prime != 0 || local < longest) continue;
      longest = local;
      best = axis;
    }
    if (longest == 0) refuse("no axis with an entry of 0 can take a factor of " + std::to_string(prime));
    chosen[best] *= prime;
  }
  return chosen;
}

}  // namespace haloport_bridge

using haloport_bridge::layout;

MPI_Comm& Communicator_impl::world() { return layout().mpi; }

bool Communicator::is_primary() { return layout().rank == 0; }

bool Communicator::is_primary_master() { return layout().world_rank == 0; }

int Communicator::self() { return layout().rank; }

int Communicator::size() { return layout().size; }

#ifdef ENABLE_MULTI_INSTANCE
int Communicator::self_global() { return layout().world_rank; }

int Communicator::world_id() { return layout().instance_id; }
#endif

int Communicator::ipe(int dir) {
  return layout().coords[haloport_bridge::checked_axis("Communicator::ipe", dir)];
}

int Communicator::npe(int dir) {
  return layout().dims[haloport_bridge::checked_axis("Communicator::npe", dir)];
}

int Communicator::grid_rank(int* rank, const int* coord) {
  const haloport_bridge::Layout& now = haloport_bridge::laid_out("Communicator::grid_rank");
  int number = 0;
  for (int axis = now.axes - 1; axis >= 0; --axis) {
    const int extent = now.dims[axis];
    number = number * extent + (coord[axis] % extent + extent) % extent;
  }
  *rank = number;
  return 0;
}

int Communicator::grid_coord(int* coord, int rank) {
  const char* const call = "Communicator::grid_coord";
  const haloport_bridge::Layout& now = haloport_bridge::laid_out(call);
  if (rank < 0 || rank >= now.size)
    haloport_bridge::fail(
        call, "the rank is " + std::to_string(rank) + "; give 0 to " + std::to_string(now.size - 1));
  for (int axis = 0; axis < now.axes; ++axis) {
    coord[axis] = rank % now.dims[axis];
    rank /= now.dims[axis];
  }
  return 0;
}

int Communicator::grid_dims(int* dims) {
  const haloport_bridge::Layout& now = haloport_bridge::laid_out("Communicator::grid_dims");
  std::copy(now.dims, now.dims + now.axes, dims);
  return 0;
}

int Communicator::status() {
  const haloport_bridge::Layout& now = layout();
  const char* text = "no grid\n";
  if (now.processes != nullptr)
    haloport_bridge::check("Communicator::status", haloport_process_grid_describe(now.processes, &text));
  std::printf("Communicator: world rank %d is rank %d of %d in instance %d: %s", now.world_rank, now.rank,
              now.size, now.instance_id, text);
  return 0;
}
