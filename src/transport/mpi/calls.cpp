#include "transport/mpi/calls.hpp"

#include "core/text.hpp"

#include <array>

namespace haloport::transport {

void refuse_mpi_error(int code) {
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  detail::fail("MPI reports an error: ", text.data());
}

bool test_all(std::span<MPI_Request> requests) {
  for (MPI_Request& request : requests) {
    if (request == MPI_REQUEST_NULL) continue;  // SimGrid's test would leave `done` as it is
    int done = 0;
    check(MPI_Test(&request, &done, MPI_STATUS_IGNORE));
    if (done == 0) return false;
  }
  return true;
}

void barrier_on(MPI_Comm comm, Describe what) {
  complete([&](MPI_Request* request) { return MPI_Ibarrier(comm, request); }, what);
}

void ByteCount::build(std::size_t bytes) {
  MPI_Datatype whole_chunk = MPI_DATATYPE_NULL;
  check(MPI_Type_contiguous(static_cast<int>(chunk), MPI_BYTE, &whole_chunk));
  std::array counts{static_cast<int>(bytes / chunk), static_cast<int>(bytes % chunk)};
  std::array offsets{MPI_Aint{0}, static_cast<MPI_Aint>(bytes - bytes % chunk)};
  std::array<MPI_Datatype, 2> types{whole_chunk, MPI_BYTE};
  check(MPI_Type_create_struct(2, counts.data(), offsets.data(), types.data(), &type_));
  check(MPI_Type_commit(&type_));
  check(MPI_Type_free(&whole_chunk));
  count_ = 1;
}

// The status is a copy, since SimGrid takes no pointer to const.
std::size_t ByteCount::received(MPI_Status status) const {
  if (type_ == MPI_BYTE) {
    int bytes = 0;
    check(MPI_Get_count(&status, MPI_BYTE, &bytes));
    return static_cast<std::size_t>(bytes);
  }
  MPI_Count bytes = 0;
  check(MPI_Get_elements_x(&status, type_, &bytes));
  return static_cast<std::size_t>(bytes);
}

int rank_in(MPI_Comm comm) {
  int rank = 0;
  check(MPI_Comm_rank(comm, &rank));
  return rank;
}

int size_of(MPI_Comm comm) {
  int size = 0;
  check(MPI_Comm_size(comm, &size));
  return size;
}

std::vector<int> in_world(MPI_Comm comm, std::vector<int> ranks) {
  MPI_Group own = MPI_GROUP_NULL;
  MPI_Group world = MPI_GROUP_NULL;
  check(MPI_Comm_group(comm, &own));
  check(MPI_Comm_group(MPI_COMM_WORLD, &world));
  std::vector<int> translated(ranks.size());
  check(
      MPI_Group_translate_ranks(own, static_cast<int>(ranks.size()), ranks.data(), world, translated.data()));
  check(MPI_Group_free(&own));
  check(MPI_Group_free(&world));
  return translated;
}

void check_mpi_family() {
  std::string version(1 << 14, '\0');  // another MPI may write more than MPI_MAX_LIBRARY_VERSION_STRING
  int length = 0;
  MPI_Get_library_version(version.data(), &length);
  const std::string_view other = HALOPORT_OPEN_MPI ? "MPICH" : "Open MPI";
  if (version.find(other) == std::string::npos) return;
  detail::fail("this program has loaded ", other, ", but Haloport was built with ",
               HALOPORT_OPEN_MPI ? "Open MPI" : "another MPI",
               "; build the program, Haloport and whatever else uses MPI with the same one");
}

}  // namespace haloport::transport
