// Barriers, transfers and reductions.
#include "layout.h"

#include <cstring>

using haloport_bridge::bytes_of;
using haloport_bridge::check;
using haloport_bridge::ranks;

namespace {

constexpr const char* broadcast_call = "Communicator::broadcast";
constexpr const char* exchange_call = "Communicator::exchange";
constexpr const char* transfer_call = "Communicator::send_1to1";

constexpr haloport_type type_of(const dcomplex* /*data*/) { return HALOPORT_COMPLEX128; }
constexpr haloport_type type_of(const double* /*data*/) { return HALOPORT_FLOAT64; }
constexpr haloport_type type_of(const float* /*data*/) { return HALOPORT_FLOAT32; }
constexpr haloport_type type_of(const int* /*data*/) { return HALOPORT_INT32; }

// The ranks that differ from this one only on the axes whose bits are clear; null if there are no such axes.
const haloport_comm* reduced_ranks(const char* call, int pattern) {
  if (pattern == 0) return ranks(call);
  const haloport_process_grid* const processes = haloport_bridge::grid(call);
  const int axes = haloport_bridge::layout().axes;
  if (pattern < 0 || pattern >= 1 << axes) {
    haloport_bridge::fail(call, "the pattern is " + std::to_string(pattern) +
                                    "; give a bit for each of the " + std::to_string(axes) + " axes, 0 to " +
                                    std::to_string((1 << axes) - 1));
  }
  int reduced[HALOPORT_MAX_AXES] = {};
  int count = 0;
  for (int axis = 0; axis < axes; ++axis) {
    if ((pattern >> axis & 1) == 0 && haloport_bridge::layout().dims[axis] > 1) reduced[count++] = axis;
  }
  const haloport_comm* comm = nullptr;
  if (count > 0) check(call, haloport_process_grid_along(processes, count, reduced, &comm));
  return comm;
}

int copy_bytes(std::size_t size, void* recv_buf, const void* send_buf) {
  if (size > 0) std::memmove(recv_buf, send_buf, size);
  return 0;
}

struct Reduction {
  const char* call;
  decltype(&haloport_comm_sum) function;

  template <class T>
  int operator()(int count, T* recv_buf, const T* send_buf, int pattern) const {
    const std::size_t size = bytes_of(call, count, sizeof(T));
    const haloport_comm* const comm = reduced_ranks(call, pattern);
    if (comm == nullptr) return copy_bytes(size, recv_buf, send_buf);
    return check(call, function(comm, type_of(send_buf), count, send_buf, recv_buf));
  }

  template <class T>
  T operator()(T value) const {
    (*this)(1, &value, &value, 0);
    return value;
  }
};

constexpr Reduction sum_of = {"Communicator::reduce_sum", haloport_comm_sum};
constexpr Reduction max_of = {"Communicator::reduce_max", haloport_comm_max};
constexpr Reduction min_of = {"Communicator::reduce_min", haloport_comm_min};

}  // namespace

int Communicator::sync() {
  const char* const call = "Communicator::sync";
  return check(call, haloport_comm_barrier(ranks(call)));
}

int Communicator::sync_usleep() {
  const char* const call = "Communicator::sync_usleep";
  return check(call, haloport_comm_sleeping_barrier(ranks(call)));
}

#ifdef ENABLE_MULTI_INSTANCE
int Communicator::sync_global() {
  const char* const call = "Communicator::sync_global";
  ranks(call);
  return check(call, haloport_comm_barrier(haloport_bridge::layout().everyone));
}
#endif

int Communicator::Base::broadcast(size_t size, void* data, int sender) {
  return check(broadcast_call, haloport_comm_broadcast(ranks(broadcast_call), HALOPORT_UINT8,
                                                       static_cast<int64_t>(size), data, sender));
}

int Communicator::broadcast(int /*count*/, std::string& data, int sender) {
  std::size_t size = data.size();
  Base::broadcast(sizeof size, &size, sender);
  data.resize(size);
  return Base::broadcast(size, &data[0], sender);
}

int Communicator::Base::exchange(size_t size, void* recv_buf, void* send_buf, int idir, int ipm,
                                 int /*tag*/) {
  const int distance = -haloport_bridge::checked_sign(exchange_call, ipm);
  return check(exchange_call,
               haloport_process_grid_shift(haloport_bridge::grid(exchange_call), idir, distance,
                                           HALOPORT_UINT8, static_cast<int64_t>(size), send_buf, recv_buf));
}

int Communicator::Base::send_1to1(size_t size, void* recv_buf, void* send_buf, int to, int from,
                                  int /*tag*/) {
  if (to == from) return copy_bytes(size, recv_buf, send_buf);
  return check(transfer_call, haloport_comm_transfer(ranks(transfer_call), from, to, HALOPORT_UINT8,
                                                     static_cast<int64_t>(size), send_buf, recv_buf));
}

int Communicator::broadcast(int count, dcomplex* data, int sender) {
  return Base::broadcast(bytes_of(broadcast_call, count, sizeof *data), data, sender);
}

int Communicator::broadcast(int count, double* data, int sender) {
  return Base::broadcast(bytes_of(broadcast_call, count, sizeof *data), data, sender);
}

int Communicator::broadcast(int count, float* data, int sender) {
  return Base::broadcast(bytes_of(broadcast_call, count, sizeof *data), data, sender);
}

int Communicator::broadcast(int count, int* data, int sender) {
  return Base::broadcast(bytes_of(broadcast_call, count, sizeof *data), data, sender);
}

int Communicator::exchange(int count, dcomplex* recv_buf, dcomplex* send_buf, int idir, int ipm, int tag) {
  return Base::exchange(bytes_of(exchange_call, count, sizeof *send_buf), recv_buf, send_buf, idir, ipm, tag);
}

int Communicator::exchange(int count, double* recv_buf, double* send_buf, int idir, int ipm, int tag) {
  return Base::exchange(bytes_of(exchange_call, count, sizeof *send_buf), recv_buf, send_buf, idir, ipm, tag);
}

int Communicator::exchange(int count, float* recv_buf, float* send_buf, int idir, int ipm, int tag) {
  return Base::exchange(bytes_of(exchange_call, count, sizeof *send_buf), recv_buf, send_buf, idir, ipm, tag);
}

int Communicator::exchange(int count, int* recv_buf, int* send_buf, int idir, int ipm, int tag) {
  return Base::exchange(bytes_of(exchange_call, count, sizeof *send_buf), recv_buf, send_buf, idir, ipm, tag);
}

int Communicator::send_1to1(int count, dcomplex* recv_buf, dcomplex* send_buf, int to, int from, int tag) {
  return Base::send_1to1(bytes_of(transfer_call, count, sizeof *send_buf), recv_buf, send_buf, to, from, tag);
}

int Communicator::send_1to1(int count, double* recv_buf, double* send_buf, int to, int from, int tag) {
  return Base::send_1to1(bytes_of(transfer_call, count, sizeof *send_buf), recv_buf, send_buf, to, from, tag);
}

int Communicator::send_1to1(int count, float* recv_buf, float* send_buf, int to, int from, int tag) {
  return Base::send_1to1(bytes_of(transfer_call, count, sizeof *send_buf), recv_buf, send_buf, to, from, tag);
}

int Communicator::send_1to1(int count, int* recv_buf, int* send_buf, int to, int from, int tag) {
  return Base::send_1to1(bytes_of(transfer_call, count, sizeof *send_buf), recv_buf, send_buf, to, from, tag);
}

int Communicator::reduce_sum(int count, dcomplex* recv_buf, dcomplex* send_buf, int pattern) {
  return sum_of(count, recv_buf, send_buf, pattern);
}

int Communicator::reduce_sum(int count, double* recv_buf, double* send_buf, int pattern) {
  return sum_of(count, recv_buf, send_buf, pattern);
}

int Communicator::reduce_sum(int count, float* recv_buf, float* send_buf, int pattern) {
  return sum_of(count, recv_buf, send_buf, pattern);
}

int Communicator::reduce_sum(int count, int* recv_buf, int* send_buf, int pattern) {
  return sum_of(count, recv_buf, send_buf, pattern);
}

int Communicator::reduce_max(int count, double* recv_buf, double* send_buf, int pattern) {
  return max_of(count, recv_buf, send_buf, pattern);
}

int Communicator::reduce_max(int count, float* recv_buf, float* send_buf, int pattern) {
  return max_of(count, recv_buf, send_buf, pattern);
}

int Communicator::reduce_max(int count, int* recv_buf, int* send_buf, int pattern) {
  return max_of(count, recv_buf, send_buf, pattern);
}

int Communicator::reduce_min(int count, double* recv_buf, double* send_buf, int pattern) {
  return min_of(count, recv_buf, send_buf, pattern);
}

int Communicator::reduce_min(int count, float* recv_buf, float* send_buf, int pattern) {
  return min_of(count, recv_buf, send_buf, pattern);
}

int Communicator::reduce_min(int count, int* recv_buf, int* send_buf, int pattern) {
  return min_of(count, recv_buf, send_buf, pattern);
}

dcomplex Communicator::reduce_sum(dcomplex value) { return sum_of(value); }
double Communicator::reduce_sum(double value) { return sum_of(value); }
float Communicator::reduce_sum(float value) { return sum_of(value); }
double Communicator::reduce_max(double value) { return max_of(value); }
float Communicator::reduce_max(float value) { return max_of(value); }
double Communicator::reduce_min(double value) { return min_of(value); }
float Communicator::reduce_min(float value) { return min_of(value); }
