// What the tests of files share.
#pragma once

#include "support/ranks.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>

namespace haloport::test {

namespace fs = std::filesystem;

using FolderTest = std::function<void(const Comm&, const fs::path&)>;

/// Runs `body` with a new folder, which all ranks of `comm` share.
inline void with_a_folder(const Comm& comm, const FolderTest& body) {
  pid_t job = getpid();
  comm.broadcast(job);
  const fs::path folder = fs::absolute("files-" + std::to_string(job));
  if (comm.rank() == 0) fs::create_directory(folder);
  comm.barrier();
  body(comm, folder);
  comm.barrier();
  if (comm.rank() == 0) fs::remove_all(folder);
}

/// The same on all of the job's ranks.
inline void in_a_folder(const FolderTest& body) {
  Comm world;
  on_any_ranks([&](const Comm& comm) { world = comm; });
  with_a_folder(world, body);
}

inline Field<double> numbered(const Grid& grid, const FieldSpec& spec, double first = 0) {
  Field<double> u(grid, spec);
  u.fill([&](const Index& at, std::int64_t component) {
    return first + static_cast<double>(100 * at[0] + 10 * at[1] + component);
  });
  return u;
}

inline bool same_storage(const Field<double>& a, const Field<double>& b) {
  return std::ranges::equal(a.storage(), b.storage());
}

inline std::string bytes_of(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path).rdbuf();
  return bytes.str();
}

using Names = std::set<std::string>;

/// What a folder holds. Collective, so that no rank changes it meanwhile.
inline Names names_in(const Comm& comm, const fs::path& folder) {
  Names names;
  for (const fs::path& path : fs::directory_iterator(folder)) names.insert(path.filename());
  comm.barrier();
  return names;
}

}  // namespace haloport::test
