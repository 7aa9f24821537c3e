// A small program in the place of Bridge++.
#pragma once

#include "../require.h"
#include "Communicator/MPI/communicator_mpi.h"

#include <functional>
#include <string>

using Com = Communicator;

/// The rank `step` places along an axis, counted without the functions under test.
int neighbour(int axis, int step);
/// A rank's coordinate, likewise.
int coordinate(int rank, int axis);

/// Whether `work` would end the job with these words.
bool refuses(const std::string& words, const std::function<void()>& work);

/// These run on whichever grid of `axes` axes is set up.
void test_transfers(int axes);
void test_channels(int axes);
