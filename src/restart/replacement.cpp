#include "restart/replacement.hpp"

#include "core/text.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>
#include <system_error>

namespace haloport::detail {

namespace {

constexpr std::string_view partial_mark = ".haloport-";
constexpr std::size_t partial_digits = 9;

void check_system(bool succeeded, std::string_view what) {
  if (!succeeded) fail(what, ": ", std::generic_category().message(errno));
}

// A link may lead to a file that is yet to be written.
std::filesystem::path behind_links(std::filesystem::path path) {
  std::error_code ignored;
  for (int depth = 0; depth < 40 && std::filesystem::is_symlink(path, ignored); ++depth)
    path = path.parent_path() / std::filesystem::read_symlink(path, ignored);
  return path;
}

// Those of a job that was killed, or of another writer, which then fails.
void remove_partials_of(const std::filesystem::path& target) {
  const std::string stem = concat(target.filename().string(), partial_mark);
  std::error_code ignored;
  for (const auto& file : std::filesystem::directory_iterator(target.parent_path() / ".", ignored)) {
    const std::string name = file.path().filename().string();
    if (name.starts_with(stem) && name.size() == stem.size() + partial_digits)
      std::filesystem::remove(file, ignored);
  }
}

// No two writers may share a name, or one would put the other's half of a file in place.
std::string partial_of(const std::filesystem::path& target) {
  return concat(target.string(), partial_mark, 100000000 + std::random_device()() % 900000000);
}

}  // namespace

Replacement::Replacement(const std::filesystem::path& target)
    : target_(behind_links(target)), partial_(partial_of(target_)) {
  struct stat old {};
  const bool replaces = lstat(target_.c_str(), &old) == 0;
  if (target.empty() || (replaces && !S_ISREG(old.st_mode)))
    fail("that is not a regular file; give the name of one");
  if (replaces) check_system(access(target_.c_str(), W_OK) == 0, "cannot replace the file");
  remove_partials_of(target_);
  descriptor_ = open(partial_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  check_system(descriptor_ >= 0, "cannot make a file in that folder");
  if (replaces) fchmod(descriptor_, (old.st_mode & 0777) | S_IRUSR | S_IWUSR);
}

Replacement::~Replacement() {
  if (!partial_.empty()) unlink(partial_.c_str());
  close(descriptor_);
}

void Replacement::reserve([[maybe_unused]] std::int64_t bytes) const {
#ifdef __linux__
  // posix_fallocate would write every block where the file system cannot reserve them.
  check_system(fallocate(descriptor_, 0, 0, bytes) == 0 || errno == EOPNOTSUPP,
               concat("cannot reserve ", bytes, " bytes"));
#endif
}

void Replacement::commit() {
  check_system(fsync(descriptor_) == 0 && std::rename(partial_.c_str(), target_.c_str()) == 0,
               "cannot complete the file, which another job may be writing too");
  partial_.clear();
}

void check_readable(const std::filesystem::path& path) {
  check_system(access(path.c_str(), R_OK) == 0, "cannot read the file");
  if (!std::filesystem::is_regular_file(path)) fail("that is not a regular file; give the name of one");
}

}  // namespace haloport::detail
