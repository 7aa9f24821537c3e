// These definitions take the place of the C library's. No system header declares them here.
#include "scenarios/refuse_sharing.hpp"

#include <dlfcn.h>
#include <sys/types.h>

#include <cerrno>
#include <cstring>

namespace {

using haloport::test::Refusal;

Refusal current = Refusal::none;

// Only Haloport's own calls fail, not MPI's.
template <class Result, class... Args>
Result unless(bool refused, const char* function, Args... args) {
  if (!refused) return reinterpret_cast<Result (*)(Args...)>(dlsym(RTLD_NEXT, function))(args...);
  errno = EACCES;
  return -1;
}

bool ours(const char* name) { return std::strstr(name, "haloport") != nullptr; }

bool no_memfd() { return current == Refusal::memfd || current == Refusal::all; }

}  // namespace

void haloport::test::refuse_sharing(Refusal refusal) { current = refusal; }

extern "C" {

int memfd_create(const char* name, unsigned flags) {
  return unless<int>(no_memfd() && ours(name), "memfd_create", name, flags);
}

ssize_t readlink(const char* path, char* target, size_t size) {
  return unless<ssize_t>(no_memfd() && std::strstr(path, "/fd/") != nullptr, "readlink", path, target, size);
}

int shm_open(const char* name, int flags, mode_t mode) {
  return unless<int>(current == Refusal::all && ours(name), "shm_open", name, flags, mode);
}

int posix_fallocate(int descriptor, off_t offset, off_t size) {
  if (current == Refusal::signals && size > 65536) return EINTR;
  return current == Refusal::room ? ENOSPC : unless<int>(false, "posix_fallocate", descriptor, offset, size);
}
}
