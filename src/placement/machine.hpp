#pragma once

#include <haloport/machine.hpp>

namespace haloport::placement {
using Machine = haloport::Machine;
}
