// Usage: bridge_host [own_mpi|own_mpi_left_running|abort|three_ranks]
#include "host.hpp"

#include <cstdio>
#include <memory>
#include <stdexcept>

namespace {

using Extents = std::vector<int>;

bool catching = false;
Extents current;  // the grid

int stride_of(int axis) {
  int stride = 1;
  for (int before = 0; before < axis; ++before) stride *= current.at(static_cast<std::size_t>(before));
  return stride;
}

}  // namespace

// The linker sends the front's aborts here, so that one launch can try many.
extern "C" void __real_haloport_comm_abort(const void* comm, const char* message, int status);
extern "C" void __wrap_haloport_comm_abort(const void* comm, const char* message, int status) {
  if (catching) throw std::runtime_error(message);
  __real_haloport_comm_abort(comm, message, status);
}

bool refuses(const std::string& words, const std::function<void()>& work) {
  std::string message = "nothing was refused";
  catching = true;
  try {
    work();
  } catch (const std::runtime_error& error) {
    message = error.what();
  }
  catching = false;
  if (message.find(words) != std::string::npos) return true;
  std::puts(message.c_str());
  std::fflush(stdout);
  return false;
}

int coordinate(int rank, int axis) { return rank % stride_of(axis + 1) / stride_of(axis); }

int neighbour(int axis, int step) {
  const int extent = stride_of(axis + 1) / stride_of(axis);
  const int here = coordinate(Com::self(), axis);
  return Com::self() + ((here + step + extent) % extent - here) * stride_of(axis);
}

namespace {

int world_rank = 0;
int world_size = 0;

void test_ranks(int instances) {
  const int each = world_size / instances;
  REQUIRE(Com::size() == each && Com::self_global() == world_rank && Com::world_id() == world_rank / each);
  REQUIRE(Com::nodeid() == Com::self() && Com::is_primary() == (Com::self() == 0));
  REQUIRE(Com::is_primary() == (world_rank % each == 0) && Com::is_primary_master() == (world_rank == 0));
  const MPI_Comm& world = Communicator_impl::world();
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(world, &rank);
  MPI_Comm_size(world, &size);
  REQUIRE(rank == Com::self() && size == each);
  int first = world_rank;
  REQUIRE(Com::broadcast(1, &first, 0) == 0 && first == world_rank / each * each);
  REQUIRE(Com::reduce_sum(1.0 * world_rank) == each * (first + (each - 1) / 2.0));
  REQUIRE(Com::sync() == 0 && Com::sync_global() == 0);
}

void test_grid(const Extents& expected, int instances = 1) {
  current = expected;
  test_ranks(instances);
  const int axes = static_cast<int>(expected.size());
  Extents dims(expected.size());
  REQUIRE(Com::grid_dims(dims.data()) == 0 && dims == expected);
  for (int rank = 0; rank < Com::size(); ++rank) {
    int coords[8] = {};
    int back = -1;
    REQUIRE(Com::grid_coord(coords, rank) == 0 && Com::grid_rank(&back, coords) == 0 && back == rank);
    for (int axis = 0; axis < axes; ++axis) REQUIRE(coords[axis] == coordinate(rank, axis));
    coords[0] -= dims[0];
    REQUIRE(Com::grid_rank(&back, coords) == 0 && back == rank);
  }
  for (int axis = 0; axis < axes; ++axis)
    REQUIRE(Com::ipe(axis) == coordinate(Com::self(), axis) &&
            Com::npe(axis) == dims[static_cast<std::size_t>(axis)]);
  test_transfers(axes);
  test_channels(axes);
}

void test_setup(const Extents& lattice, Extents grid, const Extents& expected, int instances = 1) {
  REQUIRE(Com::setup(lattice, grid, instances) == 0 && grid == expected);
  test_grid(expected, instances);
}

void test_layouts() {
  const Extents lattice = {4, 4, 4, 8};
  if (world_size == 1) test_setup(lattice, {}, {1, 1, 1, 1});
  if (world_size == 2) test_setup(lattice, {0, 0, 0, 0}, {1, 1, 1, 2});
  if (world_size == 6) {
    test_setup({12, 9, 10}, {}, {3, 1, 2});
    test_setup({4, 6, 4, 4}, {0, 0}, {1, 3, 1, 1}, 2);
  }
  if (world_size == 8) {
    test_setup(lattice, {}, {1, 1, 2, 4});
    test_setup(lattice, {2, 1}, {2, 1, 1, 4});
    test_setup(lattice, {}, {1, 1, 1, 2}, 4);
    // On two nodes of four, the launch order would cut the larger faces.
    test_setup({64, 4}, {4, 2}, {4, 2});
    const bool moved = Com::reduce_max(Com::self() != world_rank ? 1.0 : 0.0) > 0;
    REQUIRE(moved == (std::getenv("TEST_RANKS_MOVE") != nullptr));
  }
  REQUIRE(Com::setup() == 0);
  test_grid(world_size == 8   ? Extents{2, 4, 1, 1}
            : world_size == 6 ? Extents{2, 3, 1, 1}
                              : Extents{1, world_size, 1, 1});
}

bool refuses_setup(const std::string& words, const Extents& lattice, Extents grid, int instances = 1) {
  return refuses(words, [&] { Com::setup(lattice, grid, instances); });
}

void test_misuse() {
  REQUIRE(refuses_setup("give 1 to 8 positive extents", {}, {}));
  REQUIRE(refuses_setup("give 1 to 8 positive extents", {24, 0}, {}));
  REQUIRE(refuses_setup("more axes than the lattice", {24}, {0, 0}));
  REQUIRE(refuses_setup("negative", {24}, {-1}));
  REQUIRE(refuses_setup("5 does not divide the extent 24", {24}, {5}));
  REQUIRE(refuses_setup("does not divide the number of ranks", {24}, {24}));
  REQUIRE(world_size == 1 || refuses_setup("no axis with an entry of 0", {24, 7}, {1, 0}));
  REQUIRE(refuses_setup("ninstance is 0", {24}, {}, 0) && refuses_setup("ninstance is 5", {24}, {}, 5));

  int in = 0;
  int out = 0;
  REQUIRE(refuses("the direction is 4", [] { Com::ipe(4); }));
  REQUIRE(refuses("the rank is -1", [&] { Com::grid_coord(&out, -1); }));
  REQUIRE(refuses("ipm is 0", [&] { Com::exchange(1, &out, &in, 0, 0, 0); }));
  REQUIRE(refuses("axis", [&] { Com::exchange(1, &out, &in, 4, 1, 0); }));
  REQUIRE(refuses("the count is -1", [&] { Com::broadcast(-1, &in, 0); }));
  REQUIRE(refuses("the pattern is 16", [&] { Com::reduce_sum(1, &out, &in, 16); }));
  REQUIRE(refuses("Communicator::send_1to1", [&] { Com::send_1to1(1, &out, &in, 99, 0, 0); }));
  REQUIRE(refuses("the count is -1", [] { Channel().send_init(-1, 0, 1); }));
  REQUIRE(refuses("no peer", [] { Channel(8).start(); }));
  REQUIRE(refuses("null pointer", [] { ChannelSet().append(nullptr); }));
}

// The receive would take any message of the front's.
void test_own_messages() {
  MPI_Request request = MPI_REQUEST_NULL;
  int got = -1;
  MPI_Irecv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, Communicator_impl::world(), &request);
  test_transfers(4);
  test_channels(4);
  Com::sync();
  const int self = Com::self();
  MPI_Send(&self, 1, MPI_INT, neighbour(1, 1), 0, Communicator_impl::world());
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  REQUIRE(got == neighbour(1, -1));
}

// Destroyed after main has returned.
std::unique_ptr<Channel> last_sender;
std::unique_ptr<Channel> last_receiver;

}  // namespace

int main(int argc, char** argv) {
  unsetenv("LD_PRELOAD");  // a sanitizer's symbolizer could not load it
  const std::string mode = argc > 1 ? argv[1] : "";
  REQUIRE(Com::is_primary() && Com::size() == 1);
  REQUIRE(refuses("between Communicator::init and finalize", [] { Com::sync(); }));
  int level = 0;
  if (mode.compare(0, 7, "own_mpi") == 0) MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
  REQUIRE(Com::init(&argc, &argv) == 0 && Com::init(&argc, &argv) == 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world_size);
  MPI_Query_thread(&level);
  REQUIRE(level >= MPI_THREAD_FUNNELED);
  if (mode == "abort" && world_rank == 1) Com::abort();
  Extents grid;
  if (mode == "three_ranks") return Com::setup({4, 4, 4, 8}, grid);

  const double start = Com::get_time();
  test_ranks(1);
  REQUIRE(refuses("setup", [] { Com::npe(0); }) && refuses("setup", [] { Channel().recv_init(1, 0, 1); }));
  test_layouts();
  test_misuse();
  test_own_messages();
  REQUIRE(Com::sync_usleep() == 0 && Com::get_time() > start && Com::status() == 0);

  // These stay on their grid when another is set up, and the last receive never finds a message.
  last_sender.reset(Com::send_init(1, 1, 1));
  last_receiver.reset(Com::recv_init(1, 1, -1));
  (*last_sender)[0] = static_cast<char>(Com::self());
  const int below = neighbour(1, -1);
  REQUIRE(Com::setup({24}, grid) == 0);
  REQUIRE(last_receiver->start() == 0 && last_sender->start() == 0);
  REQUIRE(last_receiver->wait() == 0 && last_sender->wait() == 0);
  REQUIRE((*last_receiver)[0] == below);
  last_receiver->start();

  const int self = Com::self();
  REQUIRE(Com::finalize() == 0 && Com::self() == self);
  if (mode == "own_mpi") MPI_Finalize();
}
