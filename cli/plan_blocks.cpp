// `haloport plan --mask`: which blocks an ocean keeps, and how the ranks share them.
#include "json.hpp"
#include "output.hpp"
#include "plan_spec.hpp"

#include <haloport/block_grid.hpp>
#include <haloport/error.hpp>
#include <haloport/internal/mask_file.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace haloport::cli {

namespace {

struct OceanLayout {
  [[nodiscard]] bool is_sea(std::int64_t i, std::int64_t j) const {
    return mask.sea[static_cast<std::size_t>(j * mask.cells[0] + i)];
  }
  [[nodiscard]] std::int64_t sea_in(const Box& box) const {
    return std::count_if(box.begin(), box.end(), [&](const Index& cell) { return is_sea(cell[0], cell[1]); });
  }
  // The busiest rank's share over the mean.
  [[nodiscard]] double imbalance(bool of_sea) const {
    std::int64_t most = 0;
    std::int64_t total = 0;
    for (const std::vector<Block>& blocks : dealt) {
      std::int64_t cells = 0;
      for (const Block& block : blocks) cells += of_sea ? sea_in(block.box) : block.box.volume();
      most = std::max(most, cells);
      total += cells;
    }
    return static_cast<double>(most) * static_cast<double>(dealt.size()) / static_cast<double>(total);
  }

  detail::MaskFile mask;
  std::size_t all = 0;  // blocks
  std::size_t kept = 0;
  std::vector<std::vector<Block>> dealt{};
};

OceanLayout ocean_layout(const PlanOptions& options) {
  OceanLayout layout{detail::read_mask_file(options.mask.path.value_or(""))};
  const std::string& pivot = options.mask.pivot;
  const Domain domain =
      pivot.empty() ? Domain::box(layout.mask.cells,
                                  options.periodic ? periodic_from(*options.periodic) : PerAxis<bool>())
                    : Domain::tripolar(layout.mask.cells, pivot == "t"   ? Pivot::t
                                                          : pivot == "f" ? Pivot::f
                                                                         : Pivot::u);
  BlockGridSpec spec{.block = numbers_from("--block", options.mask.block, "30x30")};
  if (spec.block.size() != 2)
    throw Error(fmt::format("plan: --block is \"{}\"; give the cells along both axes, as in 30x30",
                            options.mask.block));
  layout.all = deal_blocks(domain, 1, spec).front().size();
  spec.needed = near_sea(domain, layout.mask.sea, options.mask.rim, Order::column_major);
  const std::vector<Block> kept = deal_blocks(domain, 1, spec).front();
  layout.kept = kept.size();
  if (std::cmp_greater(options.job_size, kept.size()))
    throw Error(
        fmt::format("plan: --np is {}, but only {} blocks are kept; give fewer ranks or smaller blocks",
                    options.job_size, kept.size()));
  if (options.mask.weigh_sea)
    spec.weight = [&](const Block& block) { return static_cast<double>(layout.sea_in(block.box)); };
  if (options.job_size > 0) layout.dealt = deal_blocks(domain, options.job_size, spec);
  for (std::size_t i = 0; options.job_size == 0 && i < kept.size(); ++i) layout.dealt.push_back({kept[i]});
  return layout;
}

// North is up. The land is drawn over the blocks, in at most 540 rows and columns.
std::string ocean_picture(const OceanLayout& layout) {
  const std::int64_t wide = layout.mask.cells[0];
  const std::int64_t high = layout.mask.cells[1];
  const std::int64_t every = (std::max(wide, high) + 539) / 540;
  const double pixel = static_cast<double>(std::max(wide, high)) / 1080;
  std::string svg = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{:.0f}' height='{:.0f}' viewBox='0 {} {} {}'>\n<g "
      "transform='scale(1 -1)'>\n"
      "<rect width='{}' height='{}' fill='white'/>\n",
      static_cast<double>(wide) / pixel, static_cast<double>(high) / pixel, -high, wide, high, wide, high);
  for (std::size_t rank = 0; rank < layout.dealt.size(); ++rank) {
    for (const auto& [tile, box] : layout.dealt[rank]) {
      svg += fmt::format(
          "<rect x='{}' y='{}' width='{}' height='{}' fill='hsl({},60%,72%)' stroke='#333' "
          "stroke-width='{:.3g}'><title>rank {}</title></rect>\n",
          box.start[0], box.start[1], box.extent(0), box.extent(1), rank * 275 / 2 % 360, pixel / 2, rank);
    }
  }
  svg += "<path opacity='0.35' shape-rendering='crispEdges' d='";
  for (std::int64_t j = 0; j < high; j += every) {
    for (std::int64_t start = 0, i = 0; start < wide; start = i += every) {
      while (i < wide && !layout.is_sea(i, j)) i += every;
      if (i > start) svg += fmt::format("M{} {}H{}v{}H{}z", start, j, i, every, start);
    }
  }
  return svg + "'/>\n</g>\n</svg>\n";
}

std::string ocean_as_text(const OceanLayout& layout, const PlanOptions& options) {
  const Box all{0, layout.mask.cells};
  return fmt::format(
      "Mask     {} cells, {:.1f}% of them sea\n"
      "Blocks   {} of {} are kept, with a rim of {}\n"
      "Saved    {} ranks, where each has one block\n"
      "Balance  the busiest of {} ranks has {:.2f} times the mean of cells, and {:.2f} times that of sea\n",
      shape_text(all.stop),
      100.0 * static_cast<double>(std::ranges::count(layout.mask.sea, true)) /
          static_cast<double>(all.volume()),
      layout.kept, layout.all, options.mask.rim, layout.all - layout.kept, layout.dealt.size(),
      layout.imbalance(false), layout.imbalance(true));
}

std::string ocean_as_json(const OceanLayout& layout) {
  Json blocks = Json::array();
  for (std::size_t rank = 0; rank < layout.dealt.size(); ++rank) {
    for (const auto& [tile, box] : layout.dealt[rank])
      blocks.push_back({{"rank", rank}, {"start", box.start}, {"stop", box.stop}});
  }
  return json_text({{"cells", layout.mask.cells},
                    {"left_out", layout.all - layout.kept},
                    {"ranks", layout.dealt.size()},
                    {"imbalance_of_cells", layout.imbalance(false)},
                    {"imbalance_of_sea", layout.imbalance(true)},
                    {"blocks", blocks}});
}

}  // namespace

int run_plan_of_blocks(const PlanOptions& options) {
  const OceanLayout layout = ocean_layout(options);
  if (!options.svg.empty())
    write_files({{options.svg, ocean_picture(layout)}}, {options.mask.path.value_or("")});
  print(options.json ? ocean_as_json(layout) : ocean_as_text(layout, options));
  return 0;
}

}  // namespace haloport::cli
