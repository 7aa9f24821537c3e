#include "transport/shared/segment.hpp"

#include "core/text.hpp"
#include "transport/memory_edge.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <random>
#include <system_error>

namespace haloport::transport {

namespace {

constexpr std::size_t header_size = block_alignment;  // holds the nonce

std::atomic<int> descriptors = 0;

[[noreturn]] void refuse(int error, const char* step) {
  throw std::system_error(error, std::generic_category(), step);
}

std::string name_of(const SegmentAddress& address) { return detail::concat("/haloport-", address.nonce); }

// Past these limits the kernel answers with a signal, not with an error.
void check_limits(std::size_t size) {
  rlimit files{};
  if (getrlimit(RLIMIT_FSIZE, &files) == 0 && size > files.rlim_cur) refuse(EFBIG, "ulimit -f");
  const auto pages = size / static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  if (pages > static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) / 2)
    refuse(ENOMEM, "over half of the host's memory");
}

// Older kernels undo a whole fallocate on a signal, so under a profiler's timer only small ones complete.
int back_with_memory(int descriptor, off_t size) {
  constexpr off_t least_step = 4096;
  for (off_t done = 0, step = size; done < size;) {
    const int error = posix_fallocate(descriptor, done, std::min(step, size - done));
    if (error == 0) {
      done += step;
    } else if (error == EINTR) {
      step = std::max(step / 2, least_step);
    } else {
      return error;
    }
  }
  return 0;
}

// In another PID namespace the path may lead to any file at all, so look before opening it.
int open_memfd(const SegmentAddress& address) {
  const std::string path = detail::concat("/proc/", address.pid, "/fd/", address.descriptor);
  if (std::filesystem::read_symlink(path).string().find(name_of(address)) == std::string::npos) {
    refuse(ESRCH, "opening a memfd");
  }
  return ::open(path.c_str(), O_RDWR | O_CLOEXEC);
}

}  // namespace

std::shared_ptr<Segment> Segment::create(SharingMethod method, std::size_t size) {
  const std::uint64_t nonce = [] {
    std::random_device source;
    return std::uniform_int_distribution<std::uint64_t>()(source);
  }();
  std::shared_ptr<Segment> segment(
      new Segment({.method = method, .pid = getpid(), .nonce = nonce, .size = size}));
  check_limits(segment->mapped_size());

  const std::string name = name_of(segment->address_);
  const int descriptor = method == SharingMethod::memfd
                             ? memfd_create(name.c_str(), MFD_CLOEXEC)
                             : shm_open(name.c_str(), O_RDWR | O_CREAT | O_EXCL, 0600);
  if (descriptor < 0) refuse(errno, method == SharingMethod::memfd ? "memfd_create" : "shm_open");
  segment->descriptor_ = segment->address_.descriptor = descriptor;
  ++descriptors;

  if (const int error = back_with_memory(descriptor, static_cast<off_t>(segment->mapped_size())); error != 0)
    refuse(error, method == SharingMethod::memfd ? "filling a memfd" : "filling a segment in /dev/shm");
  segment->map();
  std::memcpy(segment->mapping_, &nonce, sizeof nonce);
  return segment;
}

std::shared_ptr<Segment> Segment::open(const SegmentAddress& address) {
  std::shared_ptr<Segment> segment(new Segment(address));
  segment->descriptor_ = address.method == SharingMethod::memfd
                             ? open_memfd(address)
                             : shm_open(name_of(address).c_str(), O_RDWR, 0);
  if (segment->descriptor_ < 0) refuse(errno, "opening a segment");
  ++descriptors;

  struct stat file {};
  if (fstat(segment->descriptor_, &file) != 0 ||
      static_cast<std::size_t>(file.st_size) != segment->mapped_size()) {
    refuse(ESTALE, "verifying a segment");
  }
  segment->map();
  if (std::memcmp(segment->mapping_, &address.nonce, sizeof address.nonce) != 0)
    refuse(ESTALE, "verifying a segment");
  segment->withdraw();
  return segment;
}

int Segment::on_offer() noexcept { return descriptors; }

Segment::~Segment() {
  withdraw();
  if (mapping_ != nullptr) munmap(mapping_, mapped_size());
}

std::byte* Segment::data() const noexcept { return mapping_ + header_size; }

std::size_t Segment::mapped_size() const noexcept { return header_size + address_.size; }

void Segment::map() {
  void* const mapping = mmap(nullptr, mapped_size(), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, 0);
  if (mapping == MAP_FAILED) refuse(errno, "mmap");
  mapping_ = static_cast<std::byte*>(mapping);
}

// Both ends unlink, so the name is gone as soon as either is done with it.
void Segment::withdraw() noexcept {
  if (descriptor_ < 0) return;
  close(descriptor_);
  descriptor_ = -1;
  --descriptors;
  if (address_.method == SharingMethod::named) shm_unlink(name_of(address_).c_str());
}

}  // namespace haloport::transport
