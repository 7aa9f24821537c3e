#include "output.hpp"

#include <haloport/error.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <list>
#include <random>
#include <tuple>

namespace haloport::cli {

namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_output(const std::string& path, std::string_view cause) {
  throw Error(fmt::format("cannot write \"{}\": {}", path, cause));
}

// Writes the text, waits for the disk where there is one, and closes. False leaves the cause in errno.
bool write_and_close(int descriptor, std::string_view text) {
  int error = 0;
  while (!text.empty() && error == 0) {
    const ssize_t count = write(descriptor, text.data(), text.size());
    if (count > 0) text.remove_prefix(static_cast<std::size_t>(count));
    if (count == 0 || (count < 0 && errno != EINTR)) error = count == 0 ? ENOSPC : errno;
  }
  constexpr int linux_enotsupp = 524;
  if (error == 0 && fsync(descriptor) != 0 && errno != EINVAL && errno != ENOSYS && errno != EOPNOTSUPP &&
      errno != linux_enotsupp)
    error = errno;
  if (close(descriptor) != 0 && error == 0) error = errno;
  errno = error;
  return error == 0;
}

// A file's text waits beside it, so that a failure leaves what was there. A pipe, a device, or a file that
// the shell has opened for us, as in /dev/fd/3, cannot be replaced, and gets its text at the end.
class StagedFile {
 public:
  explicit StagedFile(const OutputFile& file) : file_(file) {
    exists_ = stat(file.path.c_str(), &status_) == 0;
    check(exists_ || errno == ENOENT);
    if (S_ISDIR(status_.st_mode)) refuse_output(file.path, "it is a folder");
    if (exists_ && (!S_ISREG(status_.st_mode) || is_open_as(STDOUT_FILENO) || is_open_as(STDERR_FILENO)))
      return;
    // A link may lead to a file that is yet to be written.
    std::error_code error;
    fs::path path = fs::absolute(file.path, error);
    for (std::error_code absent; fs::is_symlink(path, absent);
         path = path.parent_path() / fs::read_symlink(path)) {
      if (fs::equivalent(path.parent_path(), "/dev/fd", absent)) return;
    }
    if (!error) target_ = fs::weakly_canonical(path, error);
    if (error) refuse_output(file.path, error.message());
    if (exists_) check(access(target_.c_str(), W_OK) == 0);
  }
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile() {
    if (!staged_.empty()) unlink(staged_.c_str());
  }

  [[nodiscard]] const fs::path& target() const { return target_; }
  [[nodiscard]] bool streams() const { return target_.empty(); }

  void stage() {
    std::random_device random;
    const fs::path name = target_.parent_path() / fmt::format(".haloport-{:08x}{:08x}", random(), random());
    const int descriptor = open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL, exists_ ? 0600 : 0666);
    check(descriptor >= 0);
    staged_ = name;
    // The earlier file's owner and permissions, as far as the system lets us set them.
    if (exists_ && fchown(descriptor, status_.st_uid, status_.st_gid) != 0)
      std::ignore = fchown(descriptor, static_cast<uid_t>(-1), status_.st_gid);
    if (exists_) fchmod(descriptor, status_.st_mode & 0777);
    check(write_and_close(descriptor, file_.text));
  }

  // Opened anew, our own output would get a second position, and one text would overwrite the other.
  void stream() const {
    const int descriptor = is_open_as(STDOUT_FILENO)   ? dup(STDOUT_FILENO)
                           : is_open_as(STDERR_FILENO) ? dup(STDERR_FILENO)
                                                       : open(file_.path.c_str(), O_WRONLY | O_APPEND);
    check(descriptor >= 0 && write_and_close(descriptor, file_.text));
  }

  void commit() {
    check(std::rename(staged_.c_str(), target_.c_str()) == 0);
    staged_.clear();
  }

  // A folder that we may write but not read cannot be opened, and so cannot be synced.
  void sync_folder() const {
    const int descriptor = open(target_.parent_path().c_str(), O_RDONLY | O_DIRECTORY);
    check(descriptor >= 0 ? write_and_close(descriptor, "") : errno == EACCES);
  }

 private:
  void check(bool succeeded) const {
    if (!succeeded) refuse_output(file_.path, std::strerror(errno));
  }

  [[nodiscard]] bool is_open_as(int descriptor) const {
    struct stat other {};
    return fstat(descriptor, &other) == 0 && other.st_dev == status_.st_dev && other.st_ino == status_.st_ino;
  }

  const OutputFile& file_;
  struct stat status_ {};
  bool exists_ = false;
  fs::path target_;
  fs::path staged_;
};

std::string standard_output_failure() {
  return fmt::format("cannot write to standard output: {}",
                     errno != 0 ? std::strerror(errno) : "text was lost");
}

// Help and benchmarks do not go through `print`. A network file system reports a full disk only on closing.
[[maybe_unused]] const int checks_standard_output = std::atexit([] {
  errno = 0;
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0 &&
      (close(dup(STDOUT_FILENO)) == 0 || errno == EBADF))
    return;
  std::fprintf(stderr, "%s\n", Error(standard_output_failure()).what());
  std::_Exit(1);
});

}  // namespace

void write_files(const std::vector<OutputFile>& files, const std::vector<std::string>& inputs) {
  std::list<StagedFile> staged;
  for (const OutputFile& file : files) {
    StagedFile& next = staged.emplace_back(file);
    for (const std::string& input : inputs) {
      if (std::error_code absent;
          fs::is_regular_file(input, absent) && fs::equivalent(input, file.path, absent))
        refuse_output(file.path, "it is also an input; give the output another name");
    }
    if (next.streams()) continue;
    if (std::ranges::count(staged, next.target(), &StagedFile::target) > 1)
      refuse_output(file.path, "two outputs have this name; give each its own");
    next.stage();
  }
  for (const StagedFile& file : staged) {
    if (file.streams()) file.stream();
  }
  staged.remove_if([](const StagedFile& file) { return file.streams(); });
  for (StagedFile& file : staged) file.commit();
  for (const StagedFile& file : staged) file.sync_folder();
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) return;
  std::clearerr(stdout);  // reported here, and not again on exit
  throw Error(standard_output_failure());
}

std::string shell_word(std::string_view word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::strchr("%+,-./:@_", c) != nullptr;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return std::string(word);
  std::string text = "'";
  for (const char c : word) text += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return text + "'";
}

std::string shape_text(const Index& extents) {
  return fmt::format("{}", fmt::join(extents.begin(), extents.end(), "x"));
}

std::string amount_text(double amount) {
  return fmt::format("{:.{}f}", amount, amount == std::floor(amount) ? 0 : 2);
}

}  // namespace haloport::cli
