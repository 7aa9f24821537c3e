#include "restart/replacement.hpp"

#include "core/hash.hpp"
#include "core/text.hpp"

#include <fcntl.h>
#include <unistd.h>
#ifdef __linux__
#include <linux/limits.h>
#include <sys/xattr.h>
#endif

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <random>
#include <system_error>
#include <tuple>

namespace haloport::detail {

namespace {

namespace fs = std::filesystem;

constexpr std::string_view partial_prefix = "haloport-partial-";

fs::path folder_of(const fs::path& path) { return path.parent_path() / "."; }

// Empty only if the file does not exist. Any other failure throws, since there may be a file to lose.
std::optional<struct stat> status_of(const fs::path& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) == 0) return status;
  check_system(errno == ENOENT, "cannot examine the file");
  return std::nullopt;
}

// Follows symbolic links by hand, because the last one may lead to a file that does not exist yet.
fs::path behind_links(fs::path path) {
  for (int depth = 0; depth < 40; ++depth) {
    const std::optional<struct stat> status = status_of(path);
    if (!status || !S_ISLNK(status->st_mode)) break;
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

bool may_access(const fs::path& path, int mode) {
  return faccessat(AT_FDCWD, path.c_str(), mode, AT_EACCESS) == 0;
}

// Finds or makes the folder in which new files for `target` are written.
fs::path staging_folder_of(const fs::path& target) {
  constexpr std::size_t longest_stem = 200;  // of the 255 bytes that a name can have
  std::string stem = target.filename().string();
  if (stem.size() > longest_stem) stem = concat(hash_of(stem));
  struct stat parent {};
  check_system(stat(folder_of(target).c_str(), &parent) == 0, "cannot make a file in that folder");
  for (int taken = 0;; ++taken) {
    fs::path folder =
        target.parent_path() / concat(stem, ".haloport-partial", taken > 0 ? concat(taken) : "");
    if (mkdir(folder.c_str(), 0777) == 0) return folder;
    check_system(errno == EEXIST, "cannot make a file in that folder");
    const std::optional<struct stat> found = status_of(folder);
    if (!found) return folder;  // another write has just removed it, and the caller tries again
    // Where users cannot replace each other's files, as in /tmp, the folder's owner could replace ours.
    const bool shared = (parent.st_mode & S_ISVTX) == 0 && may_access(folder, R_OK | W_OK | X_OK);
    if (S_ISDIR(found->st_mode) && (found->st_uid == geteuid() || shared)) return folder;
  }
}

// Copies the owner, the permissions and extended attributes such as access lists, as far as is allowed.
void copy_file_attributes(const fs::path& from, const struct stat& old, int to) {
  if (fchown(to, old.st_uid, old.st_gid) != 0) std::ignore = fchown(to, static_cast<uid_t>(-1), old.st_gid);
#ifdef __linux__
  std::string names(XATTR_LIST_MAX, '\0');
  std::string value(XATTR_SIZE_MAX, '\0');
  const ssize_t length = listxattr(from.c_str(), names.data(), names.size());
  for (const char* name = names.data(); name - names.data() < length; name += std::strlen(name) + 1) {
    const std::string_view key = name;
    if (!key.starts_with("user.") && !key.starts_with("system.")) continue;  // the rest are the system's own
    const ssize_t size = getxattr(from.c_str(), name, value.data(), value.size());
    if (size >= 0) fsetxattr(to, name, value.data(), static_cast<std::size_t>(size), 0);
  }
#endif
  fchmod(to, old.st_mode & 0777);
}

}  // namespace

Replacement::Replacement(const fs::path& target) : target_(behind_links(target)) {
  const std::optional<struct stat> old = status_of(target_);
  if (!target_.has_filename() || (old && !S_ISREG(old->st_mode)))
    fail("that is not a regular file; give the name of one");
  if (old) check_system(may_access(target_, W_OK), "cannot replace the file");
  try {
    // Until it has the earlier file's permissions, the new one is private.
    for (int attempt = 0; !claim(old ? S_IRUSR | S_IWUSR : 0666); ++attempt) {
      discard();
      if (attempt == 100) fail("other jobs keep writing the same file; give each job a file of its own");
    }
  } catch (...) {
    discard();
    throw;
  }
}

// Creates our file and then removes all others: a killed job's, or a running job's, whose commit then fails.
// In this order two writers cannot miss each other, so no lock is needed; many file systems have none.
bool Replacement::claim(mode_t mode) {
  staging_ = staging_folder_of(target_);
  std::random_device random;
  const fs::path partial = staging_ / concat(partial_prefix, std::uint64_t{random()} << 32 | random());
  file_ = File::open(partial, O_WRONLY | O_CREAT | O_EXCL, mode);
  if (!file_) return false;
  partial_ = partial;
  std::error_code error;
  for (const fs::path& other : fs::directory_iterator(staging_, error)) {
    if (other != partial_ && other.filename().string().starts_with(partial_prefix))
      check_system(unlink(other.c_str()) == 0 || errno == ENOENT,
                   "cannot remove another job's unfinished file");
  }
  if (!status_of(partial_)) return false;
  if (error) fail("cannot list ", quoted(staging_.string()), ": ", error.message());
  return true;
}

void Replacement::discard() noexcept {
  file_.reset();
  if (!partial_.empty()) unlink(partial_.c_str());
  if (!staging_.empty()) rmdir(staging_.c_str());
  partial_.clear();
  staging_.clear();
}

void Replacement::begin(const FileLayout& layout) {
  file_->resize(layout.size);
  for (const Patch& patch : layout.metadata) file_->write(patch.offset, patch.bytes);
}

void Replacement::commit() {
  if (const std::optional<struct stat> old = status_of(target_))
    copy_file_attributes(target_, *old, file_->descriptor());
  file_->sync_and_close();
  // A folder that we may write but not read cannot be opened, and so cannot be synced.
  const fs::path parent = folder_of(target_);
  const bool readable = may_access(parent, R_OK) || errno != EACCES;
  const std::unique_ptr<File> folder = readable ? File::open(parent, O_RDONLY | O_DIRECTORY) : nullptr;
  if (std::rename(partial_.c_str(), target_.c_str()) != 0) {
    if (errno == ENOENT) fail("another job began to write the same file; give each job a file of its own");
    check_system(false, "cannot put the new file in place");
  }
  discard();
  try {
    if (folder) folder->sync_and_close();
  } catch (const Error& error) {
    fail("the new file is in place, but a crash may undo that, so write it again; its folder: ",
         error.cause());
  }
}

}  // namespace haloport::detail
