#include "restart/file_call.hpp"

#include "comm/comm_state.hpp"
#include "core/memory.hpp"
#include "exchange/one_off.hpp"
#include "grid/blocks/block_grid_state.hpp"
#include "redistribution/field_on_grid.hpp"
#include "redistribution/repartition.hpp"

#include <algorithm>
#include <cstring>
#include <set>
#include <system_error>

namespace haloport::detail {

namespace {

constexpr std::string_view same_datasets = "give every rank the same path and datasets";

std::string extents_text(const Extents& extents) {
  std::string text;
  for (const std::uint64_t extent : extents) text += concat(text.empty() ? "" : ", ", extent);
  return concat("(", text, ")");
}

template <class Void>
Entry entry_of(const BasicDataset<Void>& dataset) {
  Entry entry{.name = dataset.name, .element = dataset.element};
  if (dataset.field == nullptr || !*dataset.field) return entry;
  const Box domain = whole_box(Access::state(*dataset.field));
  for (const std::int64_t extent : domain.extents())
    entry.shape.push_back(static_cast<std::uint64_t>(extent));
  if (dataset.field->components() > 1)
    entry.shape.push_back(static_cast<std::uint64_t>(dataset.field->components()));
  if (std::ranges::max(domain.start) > 0) entry.first.assign(domain.start.begin(), domain.start.end());
  entry.staggered.assign(dataset.field->spec().staggered.begin(), dataset.field->spec().staggered.end());
  entry.has_tiles = domain.axes() > dataset.field->axes();
  if (entry.has_tiles) entry.staggered.insert(entry.staggered.begin(), 0);
  return entry;
}

template <class Void>
std::int64_t owned_cells(const BasicDataset<Void>& dataset) {
  if (dataset.field == nullptr || !*dataset.field) return 0;
  if (const BlockGrid& grid = dataset.field->block_grid()) {
    // Blocks may leave holes, so each counts as one cell, and the first as all the others.
    const BlockGridState& state = Access::state(grid);
    const std::int64_t others = dataset.field->domain().volume() - std::ssize(state.index.blocks());
    return std::ssize(grid.blocks()) + (state.rank_of(0) == grid.comm().rank() ? others : 0);
  }
  return dataset.field->index_map() ? dataset.field->index_map().owned_count()
                                    : dataset.field->local().volume();
}

// Puts the components of each cell in the file's order, or back in the field's.
void renumber(std::span<std::byte> cells, const Extents& numbering, std::size_t size, IoDirection direction) {
  std::vector<std::byte> before(numbering.size() * size);
  if (cells.size() % before.size() != 0)
    fail("a cell has more than 32 MiB; give it one dimension of components");
  for (std::byte* cell = cells.data(); cell != cells.data() + cells.size(); cell += before.size()) {
    std::ranges::copy_n(cell, std::ssize(before), before.begin());
    for (std::size_t i = 0; i < numbering.size(); ++i) {
      const auto [from, to] = direction == IoDirection::write
                                  ? std::pair<std::size_t, std::size_t>(numbering[i], i)
                                  : std::pair<std::size_t, std::size_t>(i, numbering[i]);
      std::memcpy(cell + to * size, &before[from * size], size);
    }
  }
}

void naming_the_call(const std::string& call, FunctionRef<void()> work) {
  try {
    work();
  } catch (const Error& error) {
    fail(call, ": ", error.cause());
  } catch (const std::system_error& error) {
    fail(call, ": ", std::string_view(error.what()));
  }
}

}  // namespace

std::string entry_text(const Entry& entry) {
  return concat(entry.element ? to_string(*entry.element) : "another kind of data",
                entry.shape.empty() ? " (one value)" : concat(" of shape ", extents_text(entry.shape)),
                entry.first.empty() ? "" : concat(" from index ", extents_text(entry.first)));
}

template <class Void>
FileCall::FileCall(std::string name, Comm comm, const std::filesystem::path& path,
                   const std::vector<BasicDataset<Void>>& datasets, FunctionRef<void(Agreement&)> compare)
    : direction_(std::is_const_v<Void> ? IoDirection::write : IoDirection::read),
      name_(std::move(name)),
      call_(concat(name_, " ", detail::quoted(path.string()))),
      comm_(comm ? std::move(comm) : comm_of_fields(datasets)) {
  if (!comm_) {
    fail(call_, ": no field has been given, so the ranks are unknown; give a field",
         name_ == "write_hdf5" ? "" : ", or name the communicator");
  }

  Agreement agreement(group_of(comm_), call_);
  agreement.same("the path is", detail::quoted(path.string()), same_datasets);
  compare(agreement);
  agreement.same("the number of datasets is", datasets.size(), same_datasets);
  agreement.attempt([&] {
    // The system and HDF5 would both stop at a null character, and so take another name.
    const auto check_text = [&](const std::string& text, const std::string& who) {
      if (text.find('\0') != std::string::npos) fail(call_, ": ", who, " has a null character; remove it");
    };
    check_text(path.string(), "the path");
    std::set<std::string_view> names;
    for (const auto& dataset : datasets) {
      const std::string who = concat("dataset ", detail::quoted(dataset.name));
      if (dataset.name.empty() || !names.insert(dataset.name).second)
        fail(call_, ": ", who, " needs a name of its own");
      check_text(dataset.name, who);
      if (dataset.field != nullptr && *dataset.field)
        static_cast<void>(dataset.field->comm());  // refuses a single block
      if (dataset.field != nullptr && *dataset.field && dataset.field->index_map())
        check_has_ids(Access::state(*dataset.field), concat(call_, ": ", who));
    }
  });
  agreement.attempt([&] { naming_the_call(call_, [&] { store_ = hdf5_store(); }); });
  agreement.settle();
  agree_on_entries(datasets);
}

// A rank without cells takes what it cannot know from the first that has some.
template <class Void>
void FileCall::agree_on_entries(const std::vector<BasicDataset<Void>>& datasets) {
  std::vector<std::int64_t> cells;
  for (const auto& dataset : datasets)
    cells.insert(cells.end(), {owned_cells(dataset), dataset.field != nullptr && owned_cells(dataset) == 0});
  comm_.sum(cells);

  Agreement agreement(group_of(comm_), call_);
  for (std::size_t i = 0; i < datasets.size(); ++i) {
    const BasicDataset<Void>& dataset = datasets[i];
    const std::string who = concat("dataset ", detail::quoted(dataset.name));
    Entry entry = entry_of(dataset);
    Extents numbering = dataset.numbering;
    if (cells[2 * i] > 0 && cells[2 * i + 1] > 0) {
      const int owner = agreement.first_rank_with(owned_cells(dataset) > 0);
      Entry common = entry;
      Extents common_numbering = numbering;
      comm_.broadcast(common.element, owner);
      comm_.broadcast(common.has_tiles, owner);
      for (Extents* list : {&common.shape, &common.first, &common.staggered, &common_numbering})
        comm_.broadcast(*list, owner);
      if (dataset.field != nullptr && !*dataset.field) entry = common;
      if (owned_cells(dataset) == 0) numbering = common_numbering;
    }
    agreement.same(concat("entry ", i, " is"), concat(who, ", ", entry_text(entry), ","), same_datasets);
    agreement.same(concat("the components of ", who, " lie in the order"), extents_text(numbering),
                   "store them alike on every rank");
    agreement.attempt([&] {
      std::uint64_t wanted = 1;
      for (std::size_t axis = 0; axis < entry.staggered.size(); ++axis) wanted *= entry.shape[axis];
      if (dataset.field != nullptr && !*dataset.field && cells[2 * i] == 0)
        fail(call_, ": no rank has a field for ", who, "; make it first");
      if (dataset.field != nullptr && static_cast<std::uint64_t>(cells[2 * i]) != wanted)
        fail(call_, ": ", who, " lives on other ranks than the first field; use a file of its own");
      Extents sorted = numbering;
      std::ranges::sort(sorted);
      if (!sorted.empty() &&
          (!entry.has_components() || sorted.size() != entry.shape.back() || sorted.back() >= sorted.size() ||
           std::ranges::adjacent_find(sorted) != sorted.end()))
        fail(call_, ": the numbering of ", who, " must list each of its components once");
    });
    entries_.push_back(std::move(entry));
    numberings_.push_back(std::move(numbering));
  }
  agreement.settle();
}

template FileCall::FileCall(std::string, Comm, const std::filesystem::path&, const std::vector<Saved>&,
                            FunctionRef<void(Agreement&)>);
template FileCall::FileCall(std::string, Comm, const std::filesystem::path&, const std::vector<Restored>&,
                            FunctionRef<void(Agreement&)>);

void FileCall::together(FunctionRef<void()> work) {
  Agreement agreement(group_of(comm_), call_);
  bool failed = false;
  agreement.attempt([&] {
    failed = true;
    naming_the_call(call_, work);
    failed = false;
  });
  failed_together_ = agreement.first_rank_with(failed) < comm_.size();
  if (failed_together_) agreement.settle();
}

void FileCall::choose_io_ranks(bool has_file) {
  io_ranks_ = comm_.all_gather(has_file ? comm_.rank() : no_rank);
  std::erase(io_ranks_, no_rank);
}

void FileCall::move_field(std::size_t dataset, const FieldBase& field, const void* data,
                          FunctionRef<void(const SlabPlan::Part&, std::span<std::byte>)> move) {
  if (entries_[dataset].shape.front() == 0) return;
  const bool off_grid = field && !Access::state(field).grid;
  if (!comm_.any(off_grid)) return move_cells(dataset, array_ref(field, data), move);
  Agreement agreement(group_of(comm_), call_);
  agreement.attempt([&] {
    if (field && !off_grid) fail(call_, ": a field lives on a Grid on some ranks only; ", same_datasets);
  });
  agreement.settle();
  std::optional<FieldOnGrid> copy;
  together([&] {
    if (field) copy.emplace(array_ref(field, data), Access::state(field), name_);
    if (copy && direction_ == IoDirection::write) copy->load();
  });
  move_cells(dataset, copy ? copy->cells() : ArrayRef{}, move);
  together([&] {
    if (copy && direction_ == IoDirection::read) copy->store();
  });
}

void FileCall::move_cells(std::size_t dataset, const ArrayRef& array,
                          FunctionRef<void(const SlabPlan::Part&, std::span<std::byte>)> move) {
  const SlabPlan slabs(
      agree_on_distribution(
          comm_, array.shape != nullptr ? std::optional(array.describe(array.shape)) : std::nullopt, call_,
          "field"),
      io_ranks_, comm_.rank());
  auto* const cells = static_cast<std::byte*>(const_cast<void*>(array.data));
  Bytes dense;
  for (std::int64_t round = 0; round < slabs.rounds(); ++round) {
    const auto move_slab = [&] {
      const auto part = slabs.part(round);
      if (!part) return;
      const std::span slab(dense.get(), part->bytes);
      if (direction_ == IoDirection::read) move(*part, slab);
      if (!numberings_[dataset].empty())
        renumber(slab, numberings_[dataset], entries_[dataset].element.value_or(ElementType{}).size,
                 direction_);
      if (direction_ == IoDirection::write) move(*part, slab);
    };
    const bool reads = direction_ == IoDirection::read;
    const Residence host{Memory::host};
    PlanMemory memory =
        agree_on_memory(group_of(comm_),
                        reads ? std::array{host, array.residence} : std::array{array.residence, host}, call_);
    ExchangePlan plan;
    together([&] {
      if (round == 0) dense = allocate_bytes(slabs.work_space(), cache_line, "a slab of a file");
      plan = slabs.plan(round, direction_, memory);
      if (direction_ == IoDirection::read) move_slab();
    });
    Agreement agreement(group_of(comm_), name_);
    OneOffCalls::of(comm_).run(plan, agreement,
                               reads ? std::array{dense.get(), cells} : std::array{cells, dense.get()},
                               std::move(memory));
    if (!reads) together(move_slab);
  }
}

}  // namespace haloport::detail
