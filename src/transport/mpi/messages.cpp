// Single messages, straight from and to the user's memory.
#include "core/memory.hpp"
#include "transport/mpi/mpi_group.hpp"

#include <optional>

namespace haloport::transport {

namespace {

int tag_of(MessageKind kind) { return first_message_tag + static_cast<int>(kind); }

class Outgoing final : public Request {
 public:
  Outgoing(MPI_Comm comm, int peer, int tag, std::span<const std::byte> bytes) {
    const ByteCount size(bytes.size());
    check(MPI_Isend(bytes.data(), size.count(), size.type(), peer, tag, comm, &request_));
  }

  bool done() override { return test_all({&request_, 1}); }

 private:
  MPI_Request request_ = MPI_REQUEST_NULL;
};

class Incoming final : public Request {
 public:
  Incoming(MPI_Comm comm, int peer, int tag, std::span<std::byte> bytes)
      : comm_(comm), peer_(peer), tag_(tag), bytes_(bytes) {}

  // Looking first costs little, and a message that is too long then changes none of the user's data.
  bool done() override {
    if (!size_) {
      int found = 0;
      MPI_Message message = MPI_MESSAGE_NULL;
      MPI_Status status;
      check(MPI_Improbe(peer_, tag_, comm_, &found, &message, &status));
      if (found == 0) return false;
      MPI_Count size = 0;
      check(MPI_Get_elements_x(&status, MPI_BYTE, &size));
      size_ = static_cast<std::size_t>(size);
      if (*size_ > bytes_.size())
        bytes_ = {(sink_ = detail::allocate_bytes(*size_, 1, "a message")).get(), *size_};
      const ByteCount room(*size_);
      check(MPI_Imrecv(bytes_.data(), room.count(), room.type(), &message, &request_));
    }
    return test_all({&request_, 1});
  }

 private:
  MPI_Comm comm_;
  int peer_;
  int tag_;
  std::span<std::byte> bytes_;
  std::optional<std::size_t> size_;
  detail::Bytes sink_;
  MPI_Request request_ = MPI_REQUEST_NULL;
};

}  // namespace

std::unique_ptr<Request> MpiGroup::start_send(int peer, MessageKind kind, std::span<const std::byte> bytes) {
  return std::make_unique<Outgoing>(manager().own(), peer, tag_of(kind), bytes);
}

std::unique_ptr<Request> MpiGroup::start_receive(int peer, MessageKind kind, std::span<std::byte> bytes) {
  return std::make_unique<Incoming>(manager().own(), peer, tag_of(kind), bytes);
}

// Hoefler's non-blocking consensus. A synchronous send ends only once it is received, so when the barrier
// ends no announcement is left.
std::vector<Announcement> MpiGroup::announce(std::span<const Announcement> lengths, Describe what) {
  MPI_Comm comm = manager().own();
  std::vector<MPI_Request> sends(lengths.size());
  for (std::size_t i = 0; i < lengths.size(); ++i)
    check(MPI_Issend(&lengths[i].bytes, sizeof(std::size_t), MPI_BYTE, lengths[i].rank, announcement_tag,
                     comm, &sends[i]));
  std::vector<Announcement> heard;
  std::optional<MPI_Request> barrier;
  const auto all_heard = [&] {
    for (;;) {
      int found = 0;
      MPI_Status status;
      check(MPI_Iprobe(MPI_ANY_SOURCE, announcement_tag, comm, &found, &status));
      if (found == 0) break;
      Announcement& next = heard.emplace_back(Announcement{status.MPI_SOURCE});
      check(MPI_Recv(&next.bytes, sizeof(std::size_t), MPI_BYTE, next.rank, announcement_tag, comm,
                     MPI_STATUS_IGNORE));
    }
    if (!barrier && test_all(sends)) check(MPI_Ibarrier(comm, &barrier.emplace()));
    return barrier && test_all({&*barrier, 1});
  };
  wait_until(all_heard, what);
  return heard;
}

}  // namespace haloport::transport
