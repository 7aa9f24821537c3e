#include "restart/read_fields.hpp"

#include "core/text.hpp"

#include <fcntl.h>

#include <cerrno>
#include <cstring>

namespace haloport::detail {

namespace {

void check_entry(DatasetReader& reader, const Entry& wanted) {
  const std::optional<Entry> found = reader.find(wanted.name);
  if (!found) fail("there is no dataset ", quoted(wanted.name), "; h5ls lists those that there are");
  if (entry_text(*found) != entry_text(wanted)) {
    fail("dataset ", quoted(wanted.name), " holds ", entry_text(*found), ", but is read into ",
         entry_text(wanted), "; give a field or number like the one that was written");
  }
}

// The bytes of all numbers, one after the other.
std::vector<std::byte> read_numbers(DatasetReader& reader, const std::vector<Entry>& entries) {
  std::vector<std::byte> numbers;
  for (const Entry& entry : entries) {
    if (!entry.shape.empty()) continue;
    std::vector<std::byte> number(entry.element.value_or(ElementType{}).size);
    reader.read(entry, {}, number.data());
    numbers.insert(numbers.end(), number.begin(), number.end());
  }
  return numbers;
}

}  // namespace

void read_fields(FileCall& call, const std::filesystem::path& path, const std::vector<Restored>& datasets,
                 FunctionRef<std::unique_ptr<DatasetReader>(const File&)> open) {
  const bool first = call.comm().rank() == 0;
  std::unique_ptr<File> file;
  std::unique_ptr<DatasetReader> reader;
  FileVersion version{};
  std::vector<std::byte> numbers;
  call.together([&] {
    if (!first) return;
    file = File::open(path, O_RDONLY);
    check_system(file != nullptr, "cannot read the file");
    version = file->version();
    reader = open(*file);
    for (const Entry& entry : call.entries()) check_entry(*reader, entry);
    numbers = read_numbers(*reader, call.entries());
  });
  call.comm().broadcast(version, 0);
  call.comm().broadcast(numbers, 0);

  // Other ranks may find a different file at this path: one on a node-local disk, or one just written.
  call.together([&] {
    if (first || std::ranges::all_of(datasets, [](const Restored& dataset) { return !dataset.field; }))
      return;
    file = File::open(path, O_RDONLY);
    if (file && file->version() != version) file.reset();
  });
  call.choose_io_ranks(file != nullptr);
  for (std::size_t i = 0; i < datasets.size(); ++i) {
    if (datasets[i].field == nullptr) continue;
    call.move_field(i, *datasets[i].field, datasets[i].data,
                    [&](const SlabPlan::Part& part, std::span<std::byte> dense) {
                      if (!reader) reader = open(*file);
                      reader->read(call.entries()[i], part.slab, dense.data());
                    });
  }
  call.together([&] {
    if (reader && file->version() != version)
      fail("the file changed while it was read; read it when its writer is done");
  });

  const std::byte* number = numbers.data();
  for (const Restored& dataset : datasets) {
    if (dataset.field != nullptr) continue;
    std::memcpy(dataset.data, number, dataset.element.size);
    number += dataset.element.size;
  }
}

}  // namespace haloport::detail
