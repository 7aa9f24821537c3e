/// \file
/// All of Haloport.
#pragma once

#include <haloport/box.hpp>
#include <haloport/channel.hpp>
#include <haloport/comm.hpp>
#include <haloport/ensemble.hpp>
#include <haloport/error.hpp>
#include <haloport/exact_sum.hpp>
#include <haloport/field.hpp>
#include <haloport/field_sums.hpp>
#include <haloport/gemm.hpp>
#include <haloport/grid.hpp>
#include <haloport/halo.hpp>
#include <haloport/machine.hpp>
#include <haloport/matrix.hpp>
#include <haloport/per_axis.hpp>
#include <haloport/placement.hpp>
#include <haloport/ports.hpp>
#include <haloport/process_grid.hpp>
#include <haloport/redistribution.hpp>
#include <haloport/route.hpp>
#include <haloport/session.hpp>
#include <haloport/shift.hpp>
#include <haloport/sites.hpp>
#include <haloport/walls.hpp>
