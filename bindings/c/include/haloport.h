/// \file
/// All of Haloport for C99 and C++11. Link `haloport::c`, or ask pkg-config for `haloport-c`.
#ifndef HALOPORT_H
#define HALOPORT_H

#include <haloport/c/basics.h>
#include <haloport/c/blocks.h>
#include <haloport/c/comm.h>
#include <haloport/c/field.h>
#include <haloport/c/files.h>
#include <haloport/c/grid.h>
#include <haloport/c/halo.h>
#include <haloport/c/index_map.h>
#include <haloport/c/matrix.h>
#include <haloport/c/particles.h>
#include <haloport/c/placement.h>
#include <haloport/c/ports.h>
#include <haloport/c/redistribution.h>

#endif
