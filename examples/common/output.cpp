#include "output.hpp"

#include <cinttypes>
#include <cstdarg>
#include <cstdio>
#include <fstream>
#include <stdexcept>

void say(const haloport::Comm& comm, const char* format, ...) {
  if (comm.rank() != 0) return;
  std::va_list values;
  va_start(values, format);
  std::vprintf(format, values);
  va_end(values);
  std::fflush(stdout);
}

void say_checksum(const haloport::Comm& comm, std::uint64_t checksum) {
  say(comm, "checksum: %016" PRIx64 " (the same on any number of ranks)\n", checksum);
}

void write_file(const haloport::Comm& comm, const std::string& path, std::string_view bytes) {
  const bool written = comm.rank() != 0 || (std::ofstream(path, std::ios::binary) << bytes).flush();
  if (!comm.all(written))
    throw std::runtime_error("cannot write " + path + "; give a path in a folder that exists");
}
