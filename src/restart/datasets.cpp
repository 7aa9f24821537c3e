// Fields to and from a file: what the ranks check, and who moves which slab.
#include "comm/agreement.hpp"
#include "comm/comm_state.hpp"
#include "core/memory.hpp"
#include "core/reversed.hpp"
#include "halo/copy.hpp"
#include "restart/replacement.hpp"
#include "restart/store.hpp"

#include <algorithm>
#include <cstring>
#include <set>

namespace haloport::detail {

namespace {

// Bounds the work space, and keeps counts within MPI's 32 bits.
constexpr std::int64_t slab_bytes = std::int64_t{64} << 20;

std::string extents_text(const Extents& extents) {
  std::string text;
  for (const std::uint64_t extent : extents) text += concat(text.empty() ? "" : ", ", extent);
  return concat("(", text, ")");
}

std::string entry_text(const Entry& entry) {
  return concat(entry.element ? to_string(*entry.element) : "another kind of data",
                entry.shape.empty() ? " (one value)" : concat(" of shape ", extents_text(entry.shape)),
                entry.first.empty() ? "" : concat(" from index ", extents_text(entry.first)));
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

void add_slab_boxes(LocalBox box, int axis, std::int64_t cell_bytes, std::vector<LocalBox>& boxes) {
  if (box.empty()) return;
  if (axis == box.axes() || box.volume() * cell_bytes <= slab_bytes) return boxes.push_back(box);
  const std::int64_t layers =
      std::max<std::int64_t>(slab_bytes / (box.volume() / box.extent(axis) * cell_bytes), 1);
  for (const std::int64_t stop = box.stop[axis]; box.start[axis] < stop; box.start[axis] += layers) {
    box.stop[axis] = std::min(box.start[axis] + layers, stop);
    add_slab_boxes(box, axis + 1, cell_bytes, boxes);
  }
}

Slab slab_of(const FieldBase& field, const LocalBox& box) {
  Slab slab;
  const Index start = field.grid().to_global(box.start);
  for (int axis = 0; axis < box.axes(); ++axis) {
    slab.start.push_back(static_cast<std::uint64_t>(start[axis] - field.domain().start[axis]));
    slab.count.push_back(static_cast<std::uint64_t>(box.extent(axis)));
  }
  if (field.components() > 1) {
    slab.start.push_back(0);
    slab.count.push_back(static_cast<std::uint64_t>(field.components()));
  }
  return slab;
}

// From the field's storage to the dense slab, or back.
Copy slab_copy(const FieldBase& field, const LocalBox& box, Passage passage) {
  Transfer transfer{.element = static_cast<std::int64_t>(field.element().size)};
  for (int axis = 0; axis < box.axes(); ++axis) {
    transfer.from +=
        (box.start[axis] + field.spec().ghosts.low[axis]) * field.stride(axis) * transfer.element;
    transfer.loops.push_back({.count = box.extent(axis), .from = field.stride(axis) * transfer.element});
  }
  transfer.loops.push_back(
      {.count = field.components(), .from = field.component_stride() * transfer.element});
  std::int64_t dense = transfer.element;
  for (Loop& loop : reversed(transfer.loops)) {
    loop.to = std::exchange(dense, dense * loop.count);
    if (passage == Passage::read) std::swap(loop.from, loop.to);
  }
  if (passage == Passage::read) std::swap(transfer.from, transfer.to);
  return Copy(transfer);
}

// One call on one file. Every step ends in an agreement, so that no rank goes on into a collective alone.
class FileCall {
 public:
  template <class Void>
  FileCall(std::string_view name, Store& store, Comm comm, const std::filesystem::path& path,
           const std::vector<BasicDataset<Void>>& datasets)
      : call_(concat(name, " ", detail::quoted(path.string()))), store_(store), comm_(std::move(comm)) {
    const auto first =
        std::ranges::find_if(datasets, [](const auto& dataset) { return dataset.field != nullptr; });
    if (!comm_ && first == datasets.end())
      fail(call_,
           ": there is no field among the datasets; give at least one, or a Comm to read numbers alone");
    if (!comm_) comm_ = first->field->grid().comm();

    constexpr std::string_view remedy = "give every rank the same path and datasets";
    Agreement agreement(group_of(comm_), call_);
    agreement.same("the path is", detail::quoted(path.string()), remedy);
    agreement.same("the number of datasets is", datasets.size(), remedy);
    agreement.attempt([&] {
      std::set<std::string_view> names;
      for (const auto& dataset : datasets) {
        const std::string who = concat("dataset ", detail::quoted(dataset.name));
        if (dataset.name.empty() || !names.insert(dataset.name).second)
          fail(call_, ": ", who, " needs a name of its own");
        agreement.same(concat("entry ", entries.size(), " is"),
                       concat(who, ", ", entry_text(entry_of(dataset)), ","), remedy);
        entries.push_back(entry_of(dataset));
      }
    });
    agreement.settle();
    for (const auto& dataset : datasets) {
      if (dataset.field != nullptr &&
          comm_.sum(dataset.field->local().volume()) != dataset.field->domain().volume())
        fail(call_, ": dataset ", detail::quoted(dataset.name),
             " lives on other ranks than the first field; use a file of its own");
    }
  }

  [[nodiscard]] const Comm& comm() const noexcept { return comm_; }

  void together(FunctionRef<void()> work) const {
    Agreement agreement(group_of(comm_), call_);
    agreement.attempt([&] {
      try {
        work();
      } catch (const Error& error) {
        fail(call_, ": ", error.cause());
      }
    });
    agreement.settle();
  }

  // `step(copy, dense, move)` does one slab of this rank's.
  template <class Step>
  void for_each_slab(const Entry& entry, const FieldBase& field, Passage passage, const Step& step) const {
    const std::int64_t cell_bytes = field.components() * static_cast<std::int64_t>(field.element().size);
    std::vector<LocalBox> boxes;
    add_slab_boxes(field.local(), 0, cell_bytes, boxes);
    Bytes dense;
    const std::int64_t cells = boxes.empty() ? 0 : boxes.front().volume();
    together([&] {
      dense = allocate_bytes(static_cast<std::size_t>(cells * cell_bytes), cache_line, "a slab of a file");
    });
    for (std::size_t i = 0, rounds = comm_.max(boxes.size()); i < rounds; ++i) {
      together([&] {
        if (i >= boxes.size()) return store_.move(entry, nullptr, dense.get(), passage);
        const Slab slab = slab_of(field, boxes[i]);
        step(slab_copy(field, boxes[i], passage), dense.get(),
             [&] { store_.move(entry, &slab, dense.get(), passage); });
      });
    }
  }

  std::vector<Entry> entries;

 private:
  std::string call_;
  Store& store_;
  Comm comm_;
};

std::int64_t file_bytes(const std::vector<Entry>& entries) {
  constexpr std::uint64_t headers = 2048;
  std::uint64_t total = headers;
  for (const Entry& entry : entries) {
    std::uint64_t bytes = entry.element.value_or(ElementType{}).size;
    for (const std::uint64_t extent : entry.shape) bytes *= extent;
    total += bytes + headers;
  }
  return static_cast<std::int64_t>(total);
}

}  // namespace

void write_datasets(Store& store, const std::filesystem::path& path, const std::vector<Saved>& datasets) {
  const FileCall call("write_hdf5", store, {}, path, datasets);
  const bool first = call.comm().rank() == 0;
  std::optional<Replacement> file;
  std::string partial;
  call.together([&] {
    if (!first) return;
    partial = file.emplace(path).path().string();
    store.create(partial);
    file->reserve(file_bytes(call.entries));
    for (const Entry& entry : call.entries) store.define(entry);
    store.close();
  });
  call.comm().broadcast(partial, 0);
  call.together([&] { store.open(partial, call.comm(), Passage::write); });
  for (std::size_t i = 0; i < datasets.size(); ++i) {
    const Saved& dataset = datasets[i];
    if (dataset.field == nullptr) {
      const Slab whole;
      call.together([&] {
        store.move(call.entries[i], first ? &whole : nullptr, const_cast<void*>(dataset.data),
                   Passage::write);
      });
      continue;
    }
    call.for_each_slab(call.entries[i], *dataset.field, Passage::write,
                       [&](const Copy& copy, std::byte* dense, const auto& move) {
                         copy(static_cast<const std::byte*>(dataset.data), dense);
                         move();
                       });
  }
  call.together([&] { store.close(); });
  call.together([&] {
    if (file) file->commit();
  });
}

void read_datasets(Store& store, const Comm& comm, const std::filesystem::path& path,
                   const std::vector<Restored>& datasets) {
  const FileCall call("read_hdf5", store, comm, path, datasets);
  call.together([&] {
    if (call.comm().rank() == 0) check_readable(path);
  });
  call.together([&] { store.open(path.string(), call.comm(), Passage::read); });
  for (const Entry& wanted : call.entries) {
    call.together([&] {
      const std::optional<Entry> found = store.find(wanted.name);
      if (!found)
        fail("there is no dataset ", detail::quoted(wanted.name), "; h5ls lists those that there are");
      if (entry_text(*found) != entry_text(wanted)) {
        fail("dataset ", detail::quoted(wanted.name), " holds ", entry_text(*found), ", but is read into ",
             entry_text(wanted), "; give a field or number like the one that was written");
      }
    });
  }
  for (std::size_t i = 0; i < datasets.size(); ++i) {
    const Restored& dataset = datasets[i];
    if (dataset.field == nullptr) {
      const Slab whole;
      call.together([&] { store.move(call.entries[i], &whole, dataset.data, Passage::read); });
      continue;
    }
    call.for_each_slab(call.entries[i], *dataset.field, Passage::read,
                       [&](const Copy& copy, std::byte* dense, const auto& move) {
                         move();
                         copy(dense, static_cast<std::byte*>(dataset.data));
                       });
  }
  call.together([&] { store.close(); });
}

}  // namespace haloport::detail
