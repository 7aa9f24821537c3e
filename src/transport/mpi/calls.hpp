// Small things that every use of MPI needs.
#pragma once

#include "transport/wait.hpp"

#include <mpi.h>

#include <cstddef>
#include <span>
#include <vector>

namespace haloport::transport {

[[noreturn]] void refuse_mpi_error(int code);

inline void check(int code) {
  if (code != MPI_SUCCESS) refuse_mpi_error(code);
}

/// Whether all of the requests have completed.
bool test_all(std::span<MPI_Request> requests);

/// Starts a non-blocking call and waits for it in our own loop, which yields and can time out.
template <class Start>
void complete(const Start& start, Describe what, Patience patience = Patience::eager) {
  MPI_Request request = MPI_REQUEST_NULL;
  check(start(&request));
  wait_until([&] { return test_all({&request, 1}); }, what, patience);
}

/// A barrier in our own loop, on any communicator.
void barrier_on(MPI_Comm comm, Describe what);

/// A count and a datatype for any number of bytes, since MPI 3 counts in `int`.
class ByteCount {
 public:
  explicit ByteCount(std::size_t bytes) : count_(static_cast<int>(bytes)) {
    if (bytes > chunk) build(bytes);
  }
  ByteCount(const ByteCount&) = delete;
  ByteCount& operator=(const ByteCount&) = delete;
  /// A call in flight keeps the type alive by itself.
  ~ByteCount() {
    if (type_ != MPI_BYTE) MPI_Type_free(&type_);
  }

  [[nodiscard]] int count() const noexcept { return count_; }
  [[nodiscard]] MPI_Datatype type() const noexcept { return type_; }

  /// The bytes that arrived in a receive of this size.
  [[nodiscard]] std::size_t received(MPI_Status status) const;

 private:
  static constexpr std::size_t chunk = std::size_t{1} << 30;

  void build(std::size_t bytes);

  int count_;
  MPI_Datatype type_ = MPI_BYTE;
};

int rank_in(MPI_Comm comm);
int size_of(MPI_Comm comm);
/// These ranks of `comm` as ranks of the whole job, or `MPI_UNDEFINED` for those of another.
std::vector<int> in_world(MPI_Comm comm, std::vector<int> ranks);

/// Throws if the MPI in this process would misread the handles that the library was compiled with.
void check_mpi_family();

}  // namespace haloport::transport
