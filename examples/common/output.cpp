#include "output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cinttypes>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <random>
#include <stdexcept>
#include <system_error>

namespace {

namespace fs = std::filesystem;

// Opens, writes, waits for the disk and closes. Pipes and some file systems have nothing to wait for.
void write_through(const fs::path& path, int flags, std::string_view bytes) {
  const int file = open(path.c_str(), flags, 0666);
  int error = file < 0 ? errno : 0;
  while (error == 0 && !bytes.empty()) {
    const ssize_t count = write(file, bytes.data(), bytes.size());
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
    if (count == 0 || (count < 0 && errno != EINTR)) error = count == 0 ? ENOSPC : errno;
  }
  if (error == 0 && fsync(file) != 0 && errno != EINVAL && errno != EOPNOTSUPP) error = errno;
  if (file >= 0 && close(file) != 0 && error == 0) error = errno;
  if (error != 0) throw std::system_error(error, std::generic_category());
}

// The bytes go to a new file, which replaces the earlier one only when it is complete.
void replace_file(fs::path path, std::string_view bytes) {
  const fs::file_status old = fs::status(path);
  if (fs::is_other(old) || path.parent_path() == "/dev" || path.parent_path() == "/dev/fd")
    return write_through(path, O_WRONLY | O_APPEND, bytes);
  if (fs::exists(old) && access(path.c_str(), W_OK) != 0)
    throw std::system_error(errno, std::generic_category());
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);

  const fs::path folder = path.parent_path() / ".";
  std::random_device random;
  const fs::path partial = folder / (".partial-" + std::to_string(std::uint64_t{random()} << 32 | random()));
  try {
    write_through(partial, O_WRONLY | O_CREAT | O_EXCL, bytes);
    if (std::error_code unsupported; fs::exists(old))
      fs::permissions(partial, old.permissions(), unsupported);
    fs::rename(partial, path);
  } catch (const std::system_error&) {
    unlink(partial.c_str());
    throw;
  }
  if (access(folder.c_str(), R_OK) == 0) write_through(folder, O_RDONLY, "");
}

}  // namespace

void say(const haloport::Comm& comm, const char* format, ...) {
  if (comm.rank() != 0) return;
  std::va_list values;
  va_start(values, format);
  const bool printed = std::vprintf(format, values) >= 0;
  va_end(values);
  if (!printed || std::fflush(stdout) != 0)
    comm.abort(std::string("cannot write to standard output: ") + std::strerror(errno));
}

void say_checksum(const haloport::Comm& comm, std::uint64_t checksum) {
  say(comm, "checksum: %016" PRIx64 " (the same on any number of ranks)\n", checksum);
}

void write_file(const haloport::Comm& comm, const std::string& path, std::string_view bytes) {
  std::string cause;
  try {
    if (comm.rank() == 0) replace_file(path, bytes);
  } catch (const std::system_error& error) {
    cause = error.code().message();
  }
  comm.broadcast(cause);
  if (!cause.empty())
    throw std::runtime_error("cannot write " + path + ": " + cause +
                             "; give a path in a folder that exists and has room");
}
