// A case with options, set up on real ranks and compared with the reference.
#pragma once

#include "halo/options_reference.hpp"

#include <functional>
#include <memory>

namespace haloport::test {

/// Memory that the host cannot read. By default the fields lie in the test's own.
struct TrialMemory {
  /// Null leaves this field on the host.
  std::function<std::shared_ptr<std::byte>(std::size_t field, std::size_t bytes)> allocate{};
  void (*copy)(void* to, const void* from, std::size_t bytes) = nullptr;
  void* stream = nullptr;
};

/// Blocking and split, exchanges and accumulations. Collective.
void try_options(const Comm& comm, const OptionsCase& problem, const TrialMemory& memory = {});

}  // namespace haloport::test
