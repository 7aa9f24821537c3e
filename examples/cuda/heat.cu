// The heat equation of ../heat/heat.cpp on GPUs, with the same checksum. Without a GPU it exits with 77.
//
// Usage: heat_cuda [cells along each axis] [steps]
//
// nvcc -std=c++20 --fmad=false heat.cu $(pkg-config --cflags-only-I --libs-only-L --libs-only-l haloport)
#include <haloport/haloport.hpp>

#include <cuda_runtime.h>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <string>
#include <utility>

namespace hp = haloport;

namespace {

constexpr double diffusion_number = 0.125;  // dt / dx^2; stable up to 1/6

// A Gaussian and its periodic images.
double blob(double x, double centre) {
  const double variance = 0.07 * 0.07;
  double sum = 0;
  for (int image = -1; image <= 1; ++image)
    sum += std::exp(-std::pow(x - centre + image, 2) / (2 * variance));
  return sum;
}

// A block takes one row. The pointers are those of the box's first cell.
__global__ void step_rows(const double* u, double* next, std::int64_t plane, std::int64_t row,
                          std::int64_t length) {
  for (std::int64_t k = threadIdx.x; k < length; k += blockDim.x) {
    const std::int64_t at = blockIdx.x * plane + blockIdx.y * row + k;
    const double around = u[at - plane] + u[at + plane] + u[at - row] + u[at + row] + u[at - 1] + u[at + 1];
    next[at] = u[at] + diffusion_number * (around - 6 * u[at]);
  }
}

void update(const hp::Field<double>& u, hp::Field<double>& next, const hp::LocalBox& box,
            cudaStream_t stream) {
  if (box.empty()) return;
  const std::int64_t first = box.start[0] * u.stride(0) + box.start[1] * u.stride(1) + box.start[2];
  const dim3 rows(static_cast<unsigned>(box.extent(0)), static_cast<unsigned>(box.extent(1)));
  step_rows<<<rows, 128, 0, stream>>>(u.origin() + first, next.origin() + first, u.stride(0), u.stride(1),
                                      box.extent(2));
}

}  // namespace

int main(int argc, char** argv) {
  const hp::Session session(argc, argv);
  const int cells = argc > 1 ? std::stoi(argv[1]) : 64;
  const int steps = argc > 2 ? std::stoi(argv[2]) : 200;
  if (session.world().any(hp::use_own_device(session.world()) < 0)) return 77;
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);

  const hp::Grid grid(session.world(), {.cells = {cells, cells, cells}, .periodic = true});
  hp::Field<double> u(grid, {.ghosts = 1, .memory = hp::Memory::device});
  u.fill([&](const hp::Index& cell) {
    const auto centre = [&](int axis) { return (static_cast<double>(cell[axis]) + 0.5) / cells; };
    const double x = centre(0), y = centre(1), z = centre(2);
    return blob(x, 0.42) * blob(y, 0.38) * blob(z, 0.5) - 0.7 * blob(x, 0.66) * blob(y, 0.88) * blob(z, 0.5);
  });
  hp::Field<double> next = u;
  hp::Halo halo({.stencil = hp::Stencil::star, .name = "temperature"}, u);
  halo.set_stream(stream);

  for (int step = 0; step < steps; ++step) {
    hp::PendingExchange pending = halo.start(u);
    update(u, next, pending.interior(), stream);  // while the ghosts travel
    pending.finish();
    for (const hp::LocalBox& rim : pending.rims()) update(u, next, rim, stream);
    std::swap(u, next);
  }

  if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess)
    grid.comm().abort(cudaGetErrorString(error));
  const double checksum = hp::exact_dot(u, u);
  if (grid.comm().rank() == 0)
    std::printf("%schecksum: %a (the same on any number of ranks)\n", halo.describe().c_str(), checksum);
}
