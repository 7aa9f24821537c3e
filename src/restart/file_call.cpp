#include "restart/file_call.hpp"

#include "comm/comm_state.hpp"
#include "core/memory.hpp"
#include "exchange/one_off.hpp"
#include "redistribution/agree_on_distribution.hpp"

#include <algorithm>
#include <set>
#include <system_error>

namespace haloport::detail {

namespace {

std::string extents_text(const Extents& extents) {
  std::string text;
  for (const std::uint64_t extent : extents) text += concat(text.empty() ? "" : ", ", extent);
  return concat("(", text, ")");
}

template <class Void>
Entry entry_of(const BasicDataset<Void>& dataset) {
  Entry entry{.name = dataset.name, .element = dataset.element};
  if (dataset.field == nullptr) return entry;
  const Box domain = dataset.field->domain();
  for (const std::int64_t extent : domain.extents())
    entry.shape.push_back(static_cast<std::uint64_t>(extent));
  if (dataset.field->components() > 1)
    entry.shape.push_back(static_cast<std::uint64_t>(dataset.field->components()));
  if (std::ranges::max(domain.start) > 0) entry.first.assign(domain.start.begin(), domain.start.end());
  return entry;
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
    fail(call_, ": there is no field among the datasets, so the ranks are unknown; give a field",
         name_ == "write_hdf5" ? "" : ", or name the communicator");
  }

  constexpr std::string_view remedy = "give every rank the same path and datasets";
  Agreement agreement(group_of(comm_), call_);
  agreement.same("the path is", detail::quoted(path.string()), remedy);
  compare(agreement);
  agreement.same("the number of datasets is", datasets.size(), remedy);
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
      agreement.same(concat("entry ", entries_.size(), " is"),
                     concat(who, ", ", entry_text(entry_of(dataset)), ","), remedy);
      entries_.push_back(entry_of(dataset));
    }
  });
  agreement.attempt([&] { naming_the_call(call_, [&] { store_ = hdf5_store(); }); });
  agreement.settle();
  for (const auto& dataset : datasets) {
    if (dataset.field != nullptr &&
        comm_.sum(dataset.field->local().volume()) != dataset.field->domain().volume())
      fail(call_, ": dataset ", detail::quoted(dataset.name),
           " lives on other ranks than the first field; use a file of its own");
  }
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

void FileCall::move_field(const FieldBase& field, const void* data,
                          FunctionRef<void(const SlabPlan::Part&, std::span<std::byte>)> move) {
  const ArrayRef array = array_ref(field, data);
  const SlabPlan slabs(agree_on_distribution(comm_, array.describe(array.shape), call_, "field"), io_ranks_,
                       comm_.rank());
  auto* const cells = static_cast<std::byte*>(const_cast<void*>(data));
  Bytes dense;
  for (std::int64_t round = 0; round < slabs.rounds(); ++round) {
    const auto move_slab = [&] {
      if (const auto part = slabs.part(round)) move(*part, {dense.get(), part->bytes});
    };
    ExchangePlan plan;
    together([&] {
      if (round == 0) dense = allocate_bytes(slabs.work_space(), cache_line, "a slab of a file");
      plan = slabs.plan(round, direction_);
      if (direction_ == IoDirection::read) move_slab();
    });
    const bool reads = direction_ == IoDirection::read;
    Agreement agreement(group_of(comm_), name_);
    OneOffCalls::of(comm_).run(plan, agreement,
                               reads ? std::array{dense.get(), cells} : std::array{cells, dense.get()});
    if (!reads) together(move_slab);
  }
}

}  // namespace haloport::detail
