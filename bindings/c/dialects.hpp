// The library's messages are written for C++. These put them in another language's terms, and leave what is
// in quotes as it is.
#pragma once

#include <string>
#include <string_view>

namespace haloport::bindings {

/// Also counts from 1 what the Fortran module counts from 1.
std::string in_fortran(std::string_view message);
std::string in_python(std::string_view message);

}  // namespace haloport::bindings
