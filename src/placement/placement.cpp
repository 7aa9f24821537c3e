#include "core/access.hpp"
#include "core/checks.hpp"
#include "placement/loads.hpp"
#include "placement/plan.hpp"
#include "placement/search.hpp"
#include "placement/slots.hpp"

#include <haloport/placement.hpp>

#include <algorithm>

namespace haloport {

using namespace detail;
using placement::Plan;

namespace {

constexpr int most_effort = 1000;

// The spec with one entry per axis, and with its ranks chosen.
PlacementSpec completed(const Machine& machine, PlacementSpec spec, std::string_view name) {
  if (spec.cells.empty() && spec.ranks.empty())
    fail(name, ": cells and ranks are both empty; give either, as in {.ranks = {32, 32}}");
  int axes = 1;
  for (const int length : {spec.bytes.size(), spec.periodic.size(), spec.ranks.size(), spec.cells.size()})
    axes = length > 0 ? length : axes;
  spec.ranks = spell_out(spec.ranks, axes, name, "ranks");
  spec.periodic = spell_out(spec.periodic, axes, name, "periodic");
  spec.bytes = spell_out(spec.bytes.empty() ? Index(1) : spec.bytes, axes, name, "bytes");
  if (!spec.cells.empty()) {
    spec.cells = spell_out(spec.cells, axes, name, "cells");
    if (std::ranges::min(spec.cells) < 1 || !checked_product(spec.cells))
      fail(name, ": cells is ", spec.cells, "; give every axis at least 1 cell, and all fewer than 2^63");
  }
  if (std::ranges::min(spec.bytes) < 0) fail(name, ": bytes is ", spec.bytes, "; give no axis less than 0");
  if (spec.divide && spec.cells.empty())
    fail(name, ": divide is set, but there are no cells to divide; give cells");
  if (!(spec.effort >= 0 && spec.effort <= most_effort))
    fail(name, ": effort must be from 0 to ", most_effort);
  spec.ranks = placement::choose_grid(Access::state(machine), spec, name, "the machine");
  return spec;
}

int slot_of(const Placement& chosen, int rank, std::string_view name) {
  check_rank(rank, chosen.size(), name);
  return Access::state(chosen).slots[rank];
}

}  // namespace

Plan placement::make_plan(const Machine& machine, const PlacementSpec& spec) {
  const Model& model = Access::state(machine);
  Plan plan{machine, Pattern::of(spec), spec.numbering, {}, {}};
  const int pinned_node = spec.keep_first ? model.node_of_slot(model.launch_slot(0)) : -1;
  const Problem problem{plan.pattern, model, spec.numbering, pinned_node, spec.effort, spec.seed};
  const Candidate best = search(problem);
  plan.slots = assign_slots(problem, best.nodes);
  plan.strategy = best.strategy;
  return plan;
}

Index choose_ranks(const Machine& machine, const PlacementSpec& spec) {
  return completed(machine, spec, "choose_ranks").ranks;
}

Placement::Placement(const Machine& machine, const PlacementSpec& spec)
    : state_(std::make_shared<Plan>(placement::make_plan(machine, completed(machine, spec, "Placement")))) {}

Placement Placement::unplaced() const {
  Plan plan = Access::state(*this);
  for (int rank = 0; rank < size(); ++rank)
    plan.slots[placement::vertex_of(plan.pattern.ranks, plan.order, rank)] =
        Access::state(plan.machine).launch_slot(rank);
  plan.strategy = "launch order";
  return Access::wrap<Placement>(std::make_shared<Plan>(std::move(plan)));
}

const Machine& Placement::machine() const { return Access::state(*this).machine; }

Index Placement::ranks() const { return Access::state(*this).pattern.ranks; }

PerAxis<bool> Placement::periodic() const { return Access::state(*this).pattern.periodic; }

int Placement::size() const { return Access::state(*this).slots.count(); }

Place Placement::place(int rank) const {
  return Access::state(machine()).place_of_slot(slot_of(*this, rank, "Placement::place"));
}

int Placement::launch_rank(int rank) const {
  return Access::state(machine()).launch_rank(slot_of(*this, rank, "Placement::launch_rank"));
}

std::string Placement::strategy() const { return Access::state(*this).strategy; }

Loads Placement::loads() const {
  const topology::Model& model = Access::state(machine());
  placement::Assignment nodes = state_->slots;
  for (int& entry : nodes) entry = model.node_of_slot(entry);
  Loads loads = loads_of(state_->pattern, model, nodes);
  loads.between_domains = between_domains(state_->pattern, model, state_->slots);
  return loads;
}

double Placement::lower_bound() const {
  return least_cost(Access::state(*this).pattern, Access::state(machine()));
}

std::string Placement::file_text(LauncherFile format, int cores_per_rank) const {
  return launcher_file_text(Access::state(*this), format, cores_per_rank);
}

}  // namespace haloport
