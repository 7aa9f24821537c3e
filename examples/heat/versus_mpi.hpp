#pragma once

#include <haloport/field.hpp>

#include <functional>

using Step = std::function<void(const haloport::Field<double>& from, haloport::Field<double>& to)>;

/// Steps on from `u`, with Haloport's halo and hand-written MPI's in turn, and prints both times. Collective.
void race_plain_mpi(const haloport::Field<double>& u, const Step& step);
