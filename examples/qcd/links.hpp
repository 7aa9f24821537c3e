#pragma once

#include "su3.hpp"

#include <haloport/field.hpp>

namespace hp = haloport;

/// Component mu of site x joins it to x + mu. The calls below are collective, and leave the ghosts filled.
using Links = hp::Field<Su3>;

/// Unit matrices with noise of size `disorder`, brought back to SU(3). They depend only on the global index.
[[nodiscard]] Links random_links(const hp::Grid& grid, double disorder);

/// Turns U(x, mu) into g(x) U(x, mu) g(x + mu)^-1 with a random g, which changes no physics.
void transform_gauge(Links& links, int seed);

/// The mean trace round the smallest loops: 1 for a free field, and 0 for pure noise.
[[nodiscard]] double plaquette(const Links& links);
