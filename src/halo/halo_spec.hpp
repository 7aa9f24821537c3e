// A plan's options: checking them against its fields, and across the ranks.
#pragma once

#include "comm/agreement.hpp"
#include "field/field_shape.hpp"

#include <haloport/halo.hpp>

#include <memory>
#include <span>
#include <string>

namespace haloport::detail {

using Shapes = std::span<const std::shared_ptr<const FieldShape>>;

/// The spec with its lists expanded and sorted. Throws, naming `call`, unless it suits the fields.
HaloSpec checked_halo_spec(HaloSpec spec, Shapes fields, const std::string& call);

void agree_on_halo_spec(Agreement& agreement, const HaloSpec& spec);

}  // namespace haloport::detail
