// Usage: mpirun -n 2 --bind-to core ghex_bench [--quick] [--json]
#include "cube.hpp"
#include "report.hpp"

// clang-format off: GHEX's headers need this one first
#include <ghex/config.hpp>
// clang-format on
#include <ghex/bulk_communication_object.hpp>
#include <ghex/structured/pattern.hpp>
#include <ghex/structured/regular/domain_descriptor.hpp>
#include <ghex/structured/regular/field_descriptor.hpp>
#include <ghex/structured/regular/halo_generator.hpp>
#include <ghex/structured/regular/make_pattern.hpp>
#include <ghex/structured/rma_range_generator.hpp>

namespace haloport::bench {
namespace {

using Triple = std::array<int, 3>;
using ThreeAxes = std::integral_constant<int, 3>;
using Domain = ghex::structured::regular::domain_descriptor<int, ThreeAxes>;

Triple triple_of(const Index& index, int plus = 0) {
  return {static_cast<int>(index[0]) + plus, static_cast<int>(index[1]) + plus,
          static_cast<int>(index[2]) + plus};
}

// Each rank has one domain, whose id is the rank.
struct Neighbour {
  [[nodiscard]] int rank() const noexcept { return number; }
  [[nodiscard]] int id() const noexcept { return number; }
  int number;
};

// GHEX sends to all neighbours at once or axis by axis, and by messages or by "bulk" writes into the peer's
// field.
void race_ghex(const Harness& harness, ghex::context& context, Table& table, const CubeCase& which) {
  const Grid grid = which.grid(harness.world());
  Cubes<double> cube(grid, which.width);
  Field<double>& u = cube.fields[0];
  Halo ours(u);

  const int width = which.width;
  const std::array<int, 6> widths{width, width, width, width, width, width};
  const std::array periodic{true, true, true};
  const Triple last = triple_of(grid.cells(), -1);
  std::vector<Domain> domains{
      {grid.comm().rank(), triple_of(grid.owned().start), triple_of(grid.owned().stop, -1)}};
  const auto neighbour = [&](int /*id*/, const Triple& step) {
    const Index here = grid.coords();
    return Neighbour{grid.processes().rank_at({here[0] + step[0], here[1] + step[1], here[2] + step[2]})};
  };
  ghex::structured::regular::halo_generator<int, ThreeAxes> halos(Triple{}, last, widths, periodic);
  auto direct = ghex::make_pattern<ghex::structured::grid>(context, halos, domains);
  auto stages = ghex::structured::regular::make_staged_pattern(context, domains, neighbour, Triple{}, last,
                                                               widths, periodic);
  const int stored = which.side + 2 * width;
  auto field = ghex::wrap_field<ghex::cpu, gridtools::layout_map<0, 1, 2>>(
      domains[0], u.data(), Triple{width, width, width}, Triple{stored, stored, stored});
  auto messages = ghex::make_communication_object<decltype(direct)>(context);
  using Bulk = ghex::bulk_communication_object<ghex::structured::rma_range_generator, decltype(direct),
                                               decltype(field)>;
  Bulk bulk(context);
  bulk.add_field(direct(field));
  std::array<Bulk, 3> bulk_stages{Bulk(context), Bulk(context), Bulk(context)};
  for (std::size_t axis = 0; axis < 3; ++axis) bulk_stages[axis].add_field((*stages[axis])(field));

  harness.race(table, which.label(),
               {cube.contender([&] { ours.exchange(u); }),
                cube.contender([&] { messages.exchange(direct(field)).wait(); }), cube.contender([&] {
                  for (auto& stage : stages) messages.exchange((*stage)(field)).wait();
                }),
                cube.contender([&] { bulk.exchange().wait(); }), cube.contender([&] {
                  for (Bulk& stage : bulk_stages) stage.exchange().wait();
                })});
  std::vector<double>& times = table.rows.back().values;
  times.push_back(*std::min_element(times.begin() + 1, times.end()));
}

std::vector<Table> ghex_suite(const Harness& harness) {
  Table table{
      .title = "halo " + harness.route_text(),
      .columns = {"Haloport", "GHEX", "GHEX in stages", "GHEX in bulk", "GHEX with both", "GHEX's best"},
      .comparisons = {{.theirs = 5, .worst_target = 1}}};
  ghex::context context(harness.world().mpi(), false);
  for (const CubeCase& which : cube_cases(harness)) race_ghex(harness, context, table, which);
  return {table};
}

}  // namespace
}  // namespace haloport::bench

int main(int argc, char** argv) {
  return haloport::bench::run_alone(argc, argv, haloport::bench::ghex_suite);
}
