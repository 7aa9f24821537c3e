#include "transport.hpp"

namespace hp = haloport;

namespace {

// The value that crosses the low face of cell `face` of a tile, which `q` points at. Grid lines bend at a
// tile's edge, so the cell next to one takes its slope from its own tile. Both tiles then get the same bits
// there.
double upwind_value(const double* q, std::int64_t stride, double wind, std::int64_t face, int side) {
  const std::int64_t way = wind > 0 ? 1 : -1;
  const double* const cell = wind > 0 ? q - stride : q;
  const double behind = *cell - cell[-way * stride];
  const double ahead = cell[way * stride] - *cell;
  if (face % side == 0) return *cell + behind / 2;
  if ((face - way) % side == 0) return *cell + ahead / 2;
  return *cell + (behind + 2 * ahead) / 6;
}

}  // namespace

Transport::Transport(const hp::BlockGrid& grid, const Sphere& sphere, const Vector3& axis)
    : side_(sphere.side),
      areas_(grid),
      stages_{Tracer(grid, {.ghosts = 2}), Tracer(grid, {.ghosts = 2})},
      halo_({.stencil = hp::Stencil::star, .name = "tracer"}, stages_[0]) {
  areas_.fill([&](int /*tile*/, const hp::Index& cell) { return sphere.area_of_cell(cell[0], cell[1]); });
  // Differences of a stream function give a wind without divergence.
  const auto stream = [&](int tile, std::int64_t i, std::int64_t j) {
    return dot(axis, sphere.point(tile, static_cast<double>(i), static_cast<double>(j)));
  };
  auto& [u, v] = winds_;
  u = hp::BlockField<double>(grid, {.staggered = {true, false}, .quantity = hp::Quantity::vector(0)});
  v = hp::BlockField<double>(grid, {.staggered = {false, true}, .quantity = hp::Quantity::vector(1)});
  u.fill([&](int tile, const hp::Index& at) {
    return stream(tile, at[0], at[1] + 1) - stream(tile, at[0], at[1]);
  });
  v.fill([&](int tile, const hp::Index& at) {
    return stream(tile, at[0], at[1]) - stream(tile, at[0] + 1, at[1]);
  });
  hp::Halo(u, v).exchange(u, v);  // gives both sides of a seam one value
}

void Transport::stage(const Tracer& base, double kept, Tracer& from, Tracer& to, double time) {
  halo_.exchange(from);
  for (std::size_t b = 0; const hp::Block& block : areas_.block_grid().blocks()) {
    const auto flux = [&](int axis, std::int64_t i, std::int64_t j, std::int64_t stride) {
      const double wind = winds_[static_cast<std::size_t>(axis)][b](i, j);
      return wind *
             upwind_value(&from[b](i, j), stride, wind, block.box.start[axis] + (axis == 0 ? i : j), side_);
    };
    const std::int64_t row = from[b].stride(0);
    for (std::int64_t i = 0; i < block.box.extent(0); ++i) {
      for (std::int64_t j = 0; j < block.box.extent(1); ++j) {
        const double outflow =
            (flux(0, i + 1, j, row) - flux(0, i, j, row)) + (flux(1, i, j + 1, 1) - flux(1, i, j, 1));
        const double advanced = from[b](i, j) - time * outflow / areas_[b](i, j);
        to[b](i, j) = advanced + kept * (base[b](i, j) - advanced);
      }
    }
    ++b;
  }
}

void Transport::step(Tracer& q, double time) {
  stage(q, 0, q, stages_[0], time);
  stage(q, 3.0 / 4, stages_[0], stages_[1], time);
  stage(q, 1.0 / 3, stages_[1], q, time);
}
