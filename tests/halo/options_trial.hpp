// A case with options, set up on real ranks and compared with the reference.
#pragma once

#include "halo/options_reference.hpp"

namespace haloport::test {

/// Blocking and split, exchanges and accumulations. Collective.
void try_options(const Comm& comm, const OptionsCase& problem);

}  // namespace haloport::test
