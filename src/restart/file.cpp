#include "restart/file.hpp"

#include "core/text.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace haloport::detail {

namespace {

template <class Call>
auto despite_signals(const Call& call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

bool is_unsupported(int error) {
  constexpr int linux_enotsupp = 524;  // internal to the kernel, but Lustre and NFS return it
  return error == EINVAL || error == ENOSYS || error == EOPNOTSUPP || error == linux_enotsupp;
}

}  // namespace

void check_system(bool succeeded, std::string_view what) {
  if (succeeded) return;
  const int error = errno;
  fail(what, ": ", std::generic_category().message(error),
       error == ENOSPC || error == EDQUOT ? "; make room on the disk, beside the file that is there" : "");
}

std::unique_ptr<File> File::open(const std::filesystem::path& path, int flags, mode_t mode) {
  // Opening a pipe would wait for its other end.
  if (struct stat found{};
      (flags & O_DIRECTORY) == 0 && stat(path.c_str(), &found) == 0 && !S_ISREG(found.st_mode))
    fail("that is not a regular file; give the name of one");
  const int descriptor = despite_signals([&] { return ::open(path.c_str(), flags | O_CLOEXEC, mode); });
  if (descriptor < 0 && errno == ENOENT) return nullptr;
  check_system(descriptor >= 0,
               (flags & O_CREAT) != 0 ? "cannot make a file in that folder" : "cannot open the file");
  return std::make_unique<File>(descriptor);
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

struct stat File::status() const {
  struct stat status {};
  check_system(fstat(descriptor_, &status) == 0, "cannot examine the file");
  return status;
}

FileVersion File::version() const {
  const struct stat now = status();
#ifdef __APPLE__
  const timespec written = now.st_mtimespec;
#else
  const timespec written = now.st_mtim;
#endif
  return {static_cast<std::int64_t>(now.st_ino), now.st_size, written.tv_sec, written.tv_nsec};
}

std::uint64_t File::size() const { return static_cast<std::uint64_t>(status().st_size); }

bool File::locked_by_a_writer() const {
  if (flock(descriptor_, LOCK_SH | LOCK_NB) != 0) return errno == EWOULDBLOCK;
  flock(descriptor_, LOCK_UN);
  return false;
}

bool File::lock_for_writing() const {
  struct flock first_byte {};
  first_byte.l_type = F_WRLCK;
  first_byte.l_len = 1;
  return fcntl(descriptor_, F_SETLK, &first_byte) == 0 || fcntl(descriptor_, F_GETLK, &first_byte) != 0 ||
         first_byte.l_type != F_WRLCK;
}

void File::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = despite_signals([&] {
      return pread(descriptor_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
    });
    check_system(count >= 0, "cannot read the file");
    if (count == 0) fail("the file ends before byte ", offset + done, "; read a complete copy of it");
    done += static_cast<std::size_t>(count);
  }
}

void File::write(std::uint64_t offset, std::span<const std::byte> bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = despite_signals([&] {
      return pwrite(descriptor_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
    });
    if (count == 0) errno = ENOSPC;
    check_system(count > 0, "cannot write the file");
    done += static_cast<std::size_t>(count);
  }
}

void File::resize(std::uint64_t size) const {
  const std::string what = concat("cannot make a file of ", size, " bytes");
  check_system(despite_signals([&] { return ftruncate(descriptor_, static_cast<off_t>(size)); }) == 0, what);
}

void File::forget([[maybe_unused]] std::uint64_t offset) const noexcept {
#ifdef POSIX_FADV_DONTNEED
  const auto page = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  posix_fadvise(descriptor_, static_cast<off_t>(offset / page * page), 0, POSIX_FADV_DONTNEED);
#endif
}

void File::sync() const {
  check_system(despite_signals([&] { return fsync(descriptor_); }) == 0 || is_unsupported(errno),
               "cannot flush to the disk");
}

void File::sync_and_close() {
  sync();
  check_system(close(std::exchange(descriptor_, -1)) == 0, "cannot close the file");
}

}  // namespace haloport::detail
