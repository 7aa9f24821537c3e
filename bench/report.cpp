#include "report.hpp"

#include <haloport/session.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

namespace haloport::bench {

namespace {

std::string name_of(const Table& table, const Comparison& comparison) {
  return fmt::format("{}: {} against {}", table.title, table.columns[comparison.ours],
                     table.columns[comparison.theirs]);
}

std::string target_text(const std::optional<double>& target) {
  return target ? fmt::format(" (target {:g}x)", *target) : "";
}

}  // namespace

std::string as_text(const Table& table) {
  const auto width = [&](std::size_t column) {
    return std::max<std::size_t>(table.columns[column].size(), 10) + 2;
  };
  std::string text = fmt::format("{:<28}", fmt::format("{} ({})", table.title, table.unit));
  for (std::size_t i = 0; i < table.columns.size(); ++i)
    text += fmt::format("{:>{}}", table.columns[i], width(i));
  for (const Row& row : table.rows) {
    text += fmt::format("\n  {:<26}", row.label);
    for (std::size_t i = 0; i < row.values.size(); ++i)
      text += fmt::format("{:>{}.3f}", row.values[i], width(i));
    for (const Comparison& c : table.comparisons)
      text += fmt::format("{:>8.2f}x", row.values[c.theirs] / row.values[c.ours]);
  }
  for (const Comparison& comparison : table.comparisons) {
    const Ratios found = ratios(table, comparison);
    text += fmt::format("\n{}: mean {:.2f}x{}, worst {:.2f}x{}{}", name_of(table, comparison), found.mean,
                        target_text(comparison.mean_target), found.worst,
                        target_text(comparison.worst_target), found.met ? "" : ": MISSED");
  }
  if (!table.advice.empty()) text += "\nadvice: " + table.advice;
  return text + "\n\n";
}

std::string mpi_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  std::string version = text.data();
  std::ranges::replace(version, '\t', ' ');
  return version.substr(0, version.find_first_of(",\n"));
}

std::string as_json(std::span<const Table> tables, int ranks, const std::string& mpi) {
  using Json = nlohmann::ordered_json;
  Json result{{"haloport", HALOPORT_VERSION},
              {"mpi", mpi},
              {"ranks", ranks},
              {"tables", Json::array()},
              {"ratios", Json::array()}};
  for (const Table& table : tables) {
    Json rows = Json::array();
    for (const Row& row : table.rows) rows.push_back({{"case", row.label}, {"values", row.values}});
    result["tables"].push_back(
        {{"title", table.title}, {"unit", table.unit}, {"columns", table.columns}, {"rows", rows}});
    if (!table.advice.empty()) result["tables"].back()["advice"] = table.advice;
    for (const Comparison& comparison : table.comparisons) {
      const Ratios found = ratios(table, comparison);
      Json entry{{"name", name_of(table, comparison)},
                 {"mean", found.mean},
                 {"worst", found.worst},
                 {"met", found.met}};
      if (comparison.mean_target) entry["mean_target"] = *comparison.mean_target;
      if (comparison.worst_target) entry["worst_target"] = *comparison.worst_target;
      result["ratios"].push_back(entry);
    }
  }
  return result.dump(2) + "\n";
}

int run_alone(int argc, char** argv, std::vector<Table> (*suite)(const Harness&)) {
  const Session session(argc, argv);
  const Comm world = session.world();
  const auto given = [&](std::string_view word) { return std::count(argv + 1, argv + argc, word); };
  if (world.size() < 2 || given("--quick") + given("--json") < argc - 1) {
    if (world.rank() == 0)
      fmt::print(stderr, "Usage: mpirun -n 2 --bind-to core {} [--quick] [--json]\n", argv[0]);
    return 2;
  }
  const std::vector<Table> tables = suite(Harness(world, given("--quick") > 0));
  if (world.rank() > 0) return 0;
  if (given("--json") > 0) {
    fmt::print("{}", as_json(tables, world.size(), mpi_version()));
  } else {
    for (const Table& table : tables) fmt::print("{}", as_text(table));
  }
  return 0;
}

}  // namespace haloport::bench
