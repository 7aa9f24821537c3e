// Dividing a number of ranks among the axes.
#pragma once

#include <haloport/per_axis.hpp>

#include <string_view>

namespace haloport::placement {

/// Fills the entries of `ranks` that are 0, so that the product is `size`. As many ranks as possible get a
/// cell; among such grids the halo is smallest; a tie puts more ranks on the earlier axis. Without `cells`
/// the domain is a large cube. Throws, naming `call`, if no grid fits.
Index choose_ranks(int size, const Index& ranks, const Index& cells, std::string_view call);

}  // namespace haloport::placement
