/// \file
/// What every C++ header needs.
#pragma once

#include <haloport/build.h>

#if __cplusplus < 202002L
#error "Haloport needs C++20: compile with -std=c++20 or later"
#endif

#define HALOPORT_API [[gnu::visibility("default")]]

namespace haloport::detail {
struct Access;  // the library's own way into its handles
}
