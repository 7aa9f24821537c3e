#include "file_faults.hpp"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace haloport::test {

namespace {

// MPI's own threads make these calls too.
thread_local FileFault current_fault;
thread_local int matching_calls = 0;
thread_local int strikes = 0;

bool strikes_path(const char* call, const char* path) {
  FileFault& fault = current_fault;
  if (std::strcmp(call, fault.call) != 0 || std::strstr(path, fault.folder) == nullptr) return false;
  if (matching_calls++ < fault.after) return false;
  ++strikes;
  if (fault.hook != nullptr) {
    fault.call = "";
    fault.hook();
    return false;
  }
  errno = fault.error;
  return true;
}

bool strikes_file(const char* call, int descriptor) {
  if (std::strcmp(call, current_fault.call) != 0) return false;
  std::array<char, 32> link{};
  std::array<char, PATH_MAX> path{};
  std::snprintf(link.data(), link.size(), "/proc/self/fd/%d", descriptor);
  return readlink(link.data(), path.data(), path.size() - 1) > 0 && strikes_path(call, path.data());
}

template <class Move>
ssize_t transfer(const char* call, int descriptor, std::size_t size, const Move& move) {
  if (!strikes_file(call, descriptor)) return move(size);
  if (current_fault.error == no_transfer) return 0;
  if (current_fault.error != short_transfers) return -1;
  errno = EINTR;
  return strikes % 2 == 0 ? -1 : move((size + 1) / 2);
}

[[gnu::constructor]] void read_fault_from_environment() {
  static std::array<char, 32> call;
  static std::array<char, 256> folder;
  const char* const text = std::getenv("TEST_FILE_FAULT");
  FileFault fault{.call = call.data(), .folder = folder.data()};
  if (text != nullptr &&
      std::sscanf(text, "%31s %d %d %255s", call.data(), &fault.error, &fault.after, folder.data()) == 4)
    set_file_fault(fault);
}

}  // namespace

int set_file_fault(const FileFault& fault) {
  const int before = strikes;
  current_fault = fault;
  matching_calls = strikes = 0;
  return before;
}

// The names come from labels, since the system's headers may define these functions inline.
#define FAULTY(result, name, ...)               \
  result faulty_##name(__VA_ARGS__) asm(#name); \
  result faulty_##name(__VA_ARGS__)
#define REAL(name) reinterpret_cast<decltype(&::name)>(dlsym(RTLD_NEXT, #name))

FAULTY(ssize_t, write, int file, const void* bytes, std::size_t size) {
  return transfer("write", file, size, [&](std::size_t count) { return REAL(write)(file, bytes, count); });
}
FAULTY(ssize_t, pwrite, int file, const void* bytes, std::size_t size, off_t at) {
  return transfer("write", file, size,
                  [&](std::size_t count) { return REAL(pwrite)(file, bytes, count, at); });
}
FAULTY(ssize_t, pread, int file, void* bytes, std::size_t size, off_t at) {
  return transfer("read", file, size, [&](std::size_t count) { return REAL(pread)(file, bytes, count, at); });
}
FAULTY(int, open, const char* path, int flags, mode_t mode) {
  return strikes_path("open", path) ? -1 : REAL(open)(path, flags, mode);
}
FAULTY(int, lstat, const char* path, struct stat* status) {
  return strikes_path("stat", path) ? -1 : fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}
FAULTY(int, ftruncate, int file, off_t size) {
  return strikes_file("truncate", file) ? -1 : REAL(ftruncate)(file, size);
}
FAULTY(int, fsync, int file) {
  struct stat status {};
  const bool folder = fstat(file, &status) == 0 && S_ISDIR(status.st_mode);
  // No test cuts the power, so none needs to wait for the disk.
  return strikes_file(folder ? "sync_folder" : "sync", file) ? -1 : 0;
}
FAULTY(int, close, int file) {
  const bool fails = strikes_file("close", file);
  const int result = REAL(close)(file);
  if (fails) errno = current_fault.error;
  return fails ? -1 : result;
}
FAULTY(int, rename, const char* from, const char* to) {
  return strikes_path("rename", to) ? -1 : REAL(rename)(from, to);
}
FAULTY(int, mkdir, const char* path, mode_t mode) {
  return strikes_path("mkdir", path) ? -1 : REAL(mkdir)(path, mode);
}
FAULTY(dirent*, readdir, DIR* folder) {
  return strikes_file("list", dirfd(folder)) ? nullptr : REAL(readdir)(folder);
}
FAULTY(int, flock, int file, int operation) {
  return strikes_file("lock", file) ? -1 : REAL(flock)(file, operation);
}
FAULTY(int, fallocate, int file, int mode, off_t at, off_t size) {
  return strikes_file("allocate", file) ? -1 : REAL(fallocate)(file, mode, at, size);
}

}  // namespace haloport::test
