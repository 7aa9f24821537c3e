// Makes system calls on files fail. Link it into a test, or preload it and set TEST_FILE_FAULT.
#pragma once

namespace haloport::test {

/// In place of an error: each call moves half of its bytes, and every second one is interrupted.
inline constexpr int short_transfers = -1;
/// In place of an error: the call moves nothing and returns 0.
inline constexpr int no_transfer = -2;

/// TEST_FILE_FAULT holds the first four members, with spaces between them.
struct FileFault {
  /// open, stat, read, write, truncate, sync, sync_folder, close, rename, mkdir, list, lock or allocate
  const char* call = "";
  int error = 0;
  int after = 0;             ///< the calls that succeed first; all later ones fail
  const char* folder = "";   ///< only paths that contain this text count
  void (*hook)() = nullptr;  ///< runs once in place of the first failure, and ends the fault
};

/// Starts a fault in this process, and returns how often the one before it struck.
int set_file_fault(const FileFault& fault);

}  // namespace haloport::test
