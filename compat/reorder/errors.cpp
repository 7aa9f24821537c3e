#include "errors.hpp"

#include <cstdio>
#include <cstdlib>

namespace haloport::reorder {

std::string_view cause_of(const std::exception& error) noexcept {
  constexpr std::string_view prefix = "haloport: ";
  std::string_view text = error.what();
  if (text.starts_with(prefix)) text.remove_prefix(prefix.size());
  return text;
}

void say(const char* call, std::string_view text) noexcept {
  std::fprintf(stderr, "haloport: %s: %.*s\n", call, static_cast<int>(text.size()), text.data());
}

int raise_error(const char* call, MPI_Comm comm, int code, const std::exception& error) noexcept {
  say(call, cause_of(error));
  int started = 0;
  int ended = 0;
  PMPI_Initialized(&started);
  PMPI_Finalized(&ended);
  if (started == 0 || ended != 0) std::exit(EXIT_FAILURE);  // there is no handler to ask
  PMPI_Comm_call_errhandler(comm == MPI_COMM_NULL ? MPI_COMM_WORLD : comm, code);
  return code;
}

}  // namespace haloport::reorder
