// One rank on a GPU: a periodic halo against six kernels, and a change of storage order against a plain copy.
#include <haloport/haloport.hpp>

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <vector>

namespace hp = haloport;

namespace {

// Copies a face of `rows` by `columns` cells.
__global__ void copy_face(double* to, const double* from, int rows, int columns, std::int64_t row,
                          std::int64_t column) {
  const int cell = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const std::int64_t at = cell / columns * row + cell % columns * column;
  if (cell < rows * columns) to[at] = from[at];
}

// Axis by axis, with the ghosts of the axes before, which fills the edges and the corners.
void six_kernels(double* u, int n, cudaStream_t stream) {
  const std::int64_t row = n + 2, plane = row * row;
  const auto both_faces = [&](std::int64_t first, std::int64_t step, int rows, int columns, std::int64_t down,
                              std::int64_t across) {
    const auto blocks = static_cast<unsigned>((rows * columns + 255) / 256);
    copy_face<<<blocks, 256, 0, stream>>>(u + first, u + first + n * step, rows, columns, down, across);
    copy_face<<<blocks, 256, 0, stream>>>(u + first + (n + 1) * step, u + first + step, rows, columns, down,
                                          across);
  };
  both_faces(plane + row, 1, n, n, plane, row);
  both_faces(plane, row, n, n + 2, plane, 1);
  both_faces(0, plane, n + 2, n + 2, row, 1);
}

// The two take turns. Prints the medians.
void race(const char* what, int n, const std::function<void()>& ours, const std::function<void()>& theirs,
          int repeats, double target) {
  std::vector<double> seconds[2];
  for (int turn = 0; turn < 22; ++turn) {
    const std::function<void()>& run = turn % 2 == 0 ? ours : theirs;
    run();
    cudaDeviceSynchronize();
    const double start = hp::wall_time();
    for (int repeat = 0; repeat < repeats; ++repeat) run();
    cudaDeviceSynchronize();
    seconds[turn % 2].push_back((hp::wall_time() - start) / repeats);
  }
  for (std::vector<double>& each : seconds) std::sort(each.begin(), each.end());
  const double speed = seconds[1][5] / seconds[0][5];
  std::printf("%s, %d^3: %.1f us against %.1f us, %.2fx (target %.2fx)%s\n", what, n, 1e6 * seconds[0][5],
              1e6 * seconds[1][5], speed, target, speed < target ? ": MISSED" : "");
}

std::vector<double> on_host(const hp::Field<double>& u) {
  std::vector<double> values(static_cast<std::size_t>(u.size()));
  cudaDeviceSynchronize();
  cudaMemcpy(values.data(), u.data(), u.storage().size_bytes(), cudaMemcpyDefault);
  return values;
}

}  // namespace

int main(int argc, char** argv) {
  const hp::Session session(argc, argv);
  if (hp::use_own_device(session.world()) < 0) return 77;
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  for (const int n : {32, 64, 128, 256, 512}) {
    const hp::Grid grid(session.world(), {.cells = {n, n, n}, .ranks = {1, 1, 1}, .periodic = true});
    hp::Field<double> u(grid, {.ghosts = 1, .memory = hp::Memory::device});
    u.fill([&](const hp::Index& cell) { return static_cast<double>((cell[0] * n + cell[1]) * n + cell[2]); });
    hp::Field<double> v = u;
    hp::Halo halo(u);
    halo.set_stream(stream);
    race(
        "halo against six kernels", n, [&] { halo.exchange(u); }, [&] { six_kernels(v.data(), n, stream); },
        200, n <= 128 ? 2 : 0.95);
    if (on_host(u) != on_host(v)) grid.comm().abort("the two halos differ");
    if (n < 256) continue;

    hp::Field<double> rows(grid, {.memory = hp::Memory::device});
    hp::redistribute(u, rows);
    hp::Field<double> columns(grid, {.order = hp::Order::column_major, .memory = hp::Memory::device});
    hp::Redistribution plan(rows, columns);
    plan.set_stream(stream);
    const auto copy = [&] {
      cudaMemcpyAsync(columns.data(), rows.data(), rows.storage().size_bytes(), cudaMemcpyDeviceToDevice,
                      stream);
    };
    race(
        "change of order against a copy", n, [&] { plan.run(rows, columns); }, copy, 10, 0.7);
    plan.run(rows, columns);
    if (hp::gather(columns) != hp::gather(u)) grid.comm().abort("the change of order is wrong");
  }
  if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess)
    session.world().abort(cudaGetErrorString(error));
}
