#include "halo/block_trial.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace haloport::test {

namespace {

std::uint64_t key_of(const Term& point) {
  std::uint64_t key = mix(point.field << 40 | static_cast<std::uint64_t>(point.rank) << 32 |
                          point.block << 8 | static_cast<std::uint64_t>(point.component));
  for (const std::int64_t index : point.at) key = mix(key + static_cast<std::uint64_t>(index));
  return key;
}

double first_value(const Term& point) { return static_cast<double>(key_of(point) % 100'000 + 1); }

bool is_itself(const std::vector<Term>& terms, const Term& point) {
  return terms.size() == 1 && key_of(terms[0]) == key_of(point);
}

// Every stored value of one rank.
template <class Visit>
void for_each_value(const BlockCase& problem, int rank, const Visit& visit) {
  for (std::size_t field = 0; field < problem.fields.size(); ++field) {
    const FieldSpec& spec = problem.fields[field];
    for (std::size_t number = 0; const Block& block : problem.blocks[static_cast<std::size_t>(rank)]) {
      LocalBox stored;
      for (int axis = 0; axis < block.box.axes(); ++axis) {
        stored.start.push_back(-spec.ghosts.low[axis]);
        stored.stop.push_back(block.box.extent(axis) + (spec.staggered[axis] ? 1 : 0) +
                              spec.ghosts.high[axis]);
      }
      for (const LocalIndex& at : stored) {
        for (std::int64_t component = 0; component < spec.components; ++component)
          visit(Term{field, rank, number, at, component});
      }
      ++number;
    }
  }
}

// The fields on the host, and those that the plan works on, which may lie elsewhere.
class TrialFields {
 public:
  TrialFields(const BlockGrid& grid, const BlockCase& problem, const TrialMemory& memory)
      : problem_(&problem), memory_(&memory), rank_(grid.comm().rank()) {
    for (const FieldSpec& spec : problem.fields) {
      BlockField<double>& field = on_host.emplace_back(grid, spec);
      std::vector<std::span<double>> arrays;
      for (std::size_t block = 0; block < grid.blocks().size(); ++block) {
        arrays.push_back(field[block].storage());
        const std::shared_ptr<std::byte> elsewhere =
            memory.allocate ? memory.allocate(views.size(), arrays.back().size_bytes()) : nullptr;
        if (!elsewhere) continue;
        copies_.emplace_back(arrays.back(), elsewhere);
        arrays.back() = {reinterpret_cast<double*>(elsewhere.get()), arrays.back().size()};
      }
      views.emplace_back(grid, arrays, spec);
    }
  }

  double& at(const Term& point) { return on_host[point.field][point.block](point.at, point.component); }

  void reset() {
    for_each_value(*problem_, rank_, [&](const Term& point) { at(point) = first_value(point); });
    for (const auto& [host, elsewhere] : copies_)
      memory_->copy(elsewhere.get(), host.data(), host.size_bytes());
  }

  template <class Wanted>
  void expect(const char* what, const Wanted& wanted) {
    for (const auto& [host, elsewhere] : copies_)
      memory_->copy(host.data(), elsewhere.get(), host.size_bytes());
    int wrong = 0;
    for_each_value(*problem_, rank_, [&](const Term& point) {
      if (std::abs(at(point) - wanted(point)) < 1e-8 || ++wrong > 2) return;
      const Block& block = problem_->blocks[static_cast<std::size_t>(rank_)][point.block];
      ADD_FAILURE() << what << ": field " << point.field << " at " << to_string(point.at) << " of "
                    << to_string(block.box) << " in tile " << block.tile << " is " << at(point) << ", not "
                    << wanted(point);
    });
  }

  std::vector<BlockField<double>> on_host;
  std::vector<BlockFieldView<double>> views;

 private:
  const BlockCase* problem_;
  const TrialMemory* memory_;
  int rank_;
  std::vector<std::pair<std::span<double>, std::shared_ptr<std::byte>>> copies_;
};

// No value that another rank has yet to give lies within the ghosts' width of the interior.
void expect_overlap(const BlockCase& problem, const PendingExchange& pending, int rank) {
  for (std::size_t number = 0; const Block& block : problem.blocks[static_cast<std::size_t>(rank)]) {
    std::int64_t cells = pending.interior(number).volume();
    for (const LocalBox& rim : pending.rims(number++)) cells += rim.volume();
    EXPECT_EQ(cells, block.box.volume());
  }
  for_each_value(problem, rank, [&](const Term& point) {
    LocalBox reached = pending.interior(point.block);
    const std::int64_t width = reached.empty() ? 0 : problem.fields[0].ghosts.low[0];
    for (int axis = 0; axis < reached.axes(); ++axis)
      reached.start[axis] -= width, reached.stop[axis] += width;
    const auto terms = reached.contains(point.at) ? problem.terms_of(point, problem.spec.seam) : std::nullopt;
    for (const Term& term : terms.value_or(std::vector<Term>())) EXPECT_EQ(term.rank, rank);
  });
}

}  // namespace

void try_blocks(const Comm& comm, const BlockCase& problem, const TrialMemory& memory) {
  const BlockGrid grid = BlockGrid::from_owned(comm, problem.geometry.domain,
                                               problem.blocks[static_cast<std::size_t>(comm.rank())]);
  TrialFields fields(grid, problem, memory);
  Halo halo(problem.spec, fields.views);
  if (memory.stream != nullptr) halo.set_stream(memory.stream);

  fields.reset();
  PendingExchange pending = halo.start(fields.views);
  expect_overlap(problem, pending, comm.rank());
  pending.finish();
  fields.expect("exchange", [&](const Term& point) {
    const auto terms = problem.terms_of(point, problem.spec.seam);
    if (!terms || terms->empty())
      return terms ? problem.fields[point.field].missing.value_or(first_value(point)) : first_value(point);
    double sum = 0;
    for (const Term& term : *terms) sum += term.factor * first_value(term);
    return sum;
  });

  BlockCase whole = problem;
  whole.spec = {};
  std::map<std::uint64_t, double> gains;
  std::vector<double> totals(problem.fields.size());
  for (int rank = 0; rank < comm.size(); ++rank) {
    for_each_value(problem, rank, [&](const Term& point) {
      const std::vector<Term> terms =
          problem.terms_of(point, problem.spec.seam).value_or(std::vector<Term>());
      for (const Term& term : terms)
        gains[key_of(term)] += (term.factor - (key_of(term) == key_of(point) ? 1 : 0)) * first_value(point);
      if (is_itself(whole.terms_of(point, Seam::copy).value_or(std::vector<Term>()), point))
        totals[point.field] += first_value(point);
    });
  }
  fields.reset();
  for (std::size_t field = 0; field < totals.size(); ++field)
    EXPECT_EQ(exact_sum(fields.views[field]), totals[field]);
  halo.accumulate(fields.views);
  fields.expect("accumulate", [&](const Term& point) { return first_value(point) + gains[key_of(point)]; });
}

std::vector<double> stored_row(const BlockField<double>& u, int tile, const Index& first,
                               std::int64_t count) {
  std::vector<double> row(static_cast<std::size_t>(count));
  const Index cells = u.block_grid().domain().cells(tile);
  for (std::int64_t i = 0; i < count; ++i) {
    const Index cell{std::clamp<std::int64_t>(first[0] + i, 0, cells[0] - 1),
                     std::clamp<std::int64_t>(first[1], 0, cells[1] - 1)};
    for (std::size_t number = 0; const Block& block : u.block_grid().blocks()) {
      if (block.tile == tile && block.box.contains(cell))
        row[static_cast<std::size_t>(i)] =
            u[number].at(first[0] + i - block.box.start[0], first[1] - block.box.start[1]);
      ++number;
    }
  }
  u.comm().sum(row);
  return row;
}

}  // namespace haloport::test
