// Dividing a number of ranks among the axes.
#pragma once

#include "placement/table.hpp"

#include <haloport/per_axis.hpp>

#include <string_view>

namespace haloport::placement {

/// Fills the entries of `ranks` that are 0, so that the product is `size`. As many ranks as possible get a
/// cell; among such grids the halo is smallest; a tie puts more ranks on the earlier axis. Without `cells`
/// the domain is a large cube. Throws, naming `call`, if no grid fits.
Index choose_ranks(int size, const Index& ranks, const Index& cells, std::string_view call);

/// Throws unless `ranks` can be completed to a product of `size`, which is what `holder` has.
void check_fit(int size, const Index& ranks, std::string_view call, std::string_view holder);

/// What `choose_ranks` chooses, and then the next best that give as many ranks a cell: up to `count` in all.
/// With `divide`, chosen entries divide `cells`, and there may be none.
Table<Index> best_shapes(int size, const Index& ranks, const Index& cells, bool divide, int count);

}  // namespace haloport::placement
