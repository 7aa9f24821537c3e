// Dividing a number of ranks among the axes.
#pragma once

#include "machine/table.hpp"

#include <haloport/per_axis.hpp>

#include <string_view>

namespace haloport::placement {

using namespace topology;

/// Throws unless `ranks` can be completed to a product of `size`, which is what `holder` has.
void check_fit(int size, const Index& ranks, std::string_view call, std::string_view holder);

/// Up to `count` ways to fill the entries of `ranks` that are 0, so that the product is `size`. All give a
/// cell to as many ranks as possible. The smallest halo comes first, and a tie puts more ranks on the earlier
/// axis. Without `cells` the domain is a large cube. With `divide`, chosen entries divide `cells`, and there
/// may be none.
Table<Index> best_shapes(int size, const Index& ranks, const Index& cells, bool divide, int count);

}  // namespace haloport::placement
