// Turns exceptions into what a caller of MPI expects.
#pragma once

#include <haloport/same_mpi.h>

#include <stdexcept>
#include <string>
#include <string_view>

namespace haloport::reorder {

/// Misuse, with its class of MPI error.
struct Refusal : std::runtime_error {
  Refusal(int error_class, const std::string& why) : std::runtime_error(why), code(error_class) {}
  int code;
};

/// An MPI call failed, and has already been through the error handler.
struct Handled {
  int code;
};

inline void check(int code) {
  if (code != MPI_SUCCESS) throw Handled{code};
}

/// An exception's text without the library's name.
std::string_view cause_of(const std::exception& error) noexcept;

/// Prints one line on standard error.
void say(const char* call, std::string_view text) noexcept;

/// Prints the cause, calls the error handler of `comm`, and returns `code`.
int raise_error(const char* call, MPI_Comm comm, int code, const std::exception& error) noexcept;

/// The MPI status of `work()`.
template <class Work>
int guarded(const char* call, MPI_Comm comm, const Work& work) noexcept {
  try {
    return work();
  } catch (const Handled& failure) {
    return failure.code;
  } catch (const Refusal& refusal) {
    return raise_error(call, comm, refusal.code, refusal);
  } catch (const std::exception& error) {
    return raise_error(call, comm, MPI_ERR_OTHER, error);
  }
}

}  // namespace haloport::reorder
