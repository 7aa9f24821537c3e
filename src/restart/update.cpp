#include "restart/update.hpp"

#include "core/hash.hpp"
#include "core/text.hpp"

#include <fcntl.h>

#include <cstring>
#include <utility>

namespace haloport::detail {

namespace {

// A record is its patches, each after its offset and length, and then this.
struct Trailer {
  std::uint64_t earlier_size = 0;
  std::uint64_t start = 0;     // of the record, in the file
  std::uint64_t checksum = 0;  // of the record up to here
  std::array<char, 8> mark{'H', 'P', 'U', 'N', 'D', 'O', '0', '1'};
};

template <class T>
void append_bytes(std::string& record, const T* values, std::size_t count) {
  record.append(reinterpret_cast<const char*>(values), count * sizeof(T));
}

std::string encoded(const UndoRecord& undo, std::uint64_t start) {
  std::string record;
  for (const Patch& patch : undo.earlier_bytes) {
    const std::array<std::uint64_t, 2> place{patch.offset, patch.bytes.size()};
    append_bytes(record, place.data(), place.size());
    append_bytes(record, patch.bytes.data(), patch.bytes.size());
  }
  append_bytes(record, &undo.earlier_size, 1);
  append_bytes(record, &start, 1);
  const std::uint64_t checksum = hash_of(record);
  append_bytes(record, &checksum, 1);
  append_bytes(record, Trailer{}.mark.data(), Trailer{}.mark.size());
  return record;
}

// A record that is not whole was never needed: nothing is overwritten before it is on the disk.
std::optional<UndoRecord> undo_record_of(const File& file) {
  const std::uint64_t size = file.size();
  Trailer trailer;
  if (size < sizeof trailer) return std::nullopt;
  const std::uint64_t end = size - sizeof trailer;
  file.read(end, std::as_writable_bytes(std::span(&trailer, 1)));
  if (trailer.mark != Trailer{}.mark || trailer.start > end) return std::nullopt;
  std::string record(end - trailer.start + offsetof(Trailer, checksum), '\0');
  file.read(trailer.start, std::as_writable_bytes(std::span(record)));
  if (hash_of(record) != trailer.checksum) return std::nullopt;

  UndoRecord undo{trailer.earlier_size, {}};
  std::array<std::uint64_t, 2> place{};
  for (auto rest = std::as_bytes(std::span(record)).first(end - trailer.start); !rest.empty();) {
    if (rest.size() < sizeof place) return std::nullopt;
    std::memcpy(place.data(), rest.data(), sizeof place);
    rest = rest.subspan(sizeof place);
    if (place[1] > rest.size()) return std::nullopt;
    undo.earlier_bytes.push_back({place[0], {rest.data(), rest.data() + place[1]}});
    rest = rest.subspan(place[1]);
  }
  return undo;
}

}  // namespace

CommittedFile::CommittedFile(const File& file) : file_(&file), undo_(undo_record_of(file)) {}

std::uint64_t CommittedFile::size() const { return undo_ ? undo_->earlier_size : file_->size(); }

void CommittedFile::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  file_->read(offset, bytes);
  if (undo_) overlay(undo_->earlier_bytes, offset, bytes);
}

Update::Update(std::filesystem::path path, std::unique_ptr<File> file)
    : path_(std::move(path)), source_(std::move(file)), file_(File::open(path_, O_WRONLY)) {
  check_system(file_ != nullptr, "cannot open the file");
  if (source_->locked_by_a_writer()) fail("a program has the file open for writing; close it there");
  if (!file_->lock_for_writing())
    fail("another job is writing the same file; give each job a file of its own");
  undo_ = undo_record_of(*source_);
  overwritten_ = true;
  roll_back();
}

Update::~Update() {
  try {
    roll_back();
  } catch (const Error&) {
    // The record stays, so the next reader or writer undoes the change.
  }
}

void Update::roll_back() {
  if (!undo_) return;
  if (overwritten_) {
    for (const Patch& patch : undo_->earlier_bytes) file_->write(patch.offset, patch.bytes);
    file_->sync();
  }
  file_->resize(undo_->earlier_size);
  undo_.reset();
}

void Update::begin(const FileLayout& layout) {
  UndoRecord undo{layout.earlier_size, {}};
  overwrites_.clear();
  for (const Patch& patch : layout.metadata) {
    if (patch.offset >= layout.earlier_size) continue;
    Patch earlier{patch.offset, {}};
    earlier.bytes.resize(std::min<std::size_t>(patch.bytes.size(), layout.earlier_size - patch.offset));
    source_->read(earlier.offset, earlier.bytes);
    if (earlier.bytes == patch.bytes) continue;
    undo.earlier_bytes.push_back(std::move(earlier));
    overwrites_.push_back(patch);
  }
  std::ranges::reverse(undo.earlier_bytes);

  size_ = layout.size;
  const std::uint64_t start = std::max(layout.earlier_size, layout.size);
  const std::string record = encoded(undo, start);
  undo_ = std::move(undo);
  overwritten_ = false;
  source_->forget(layout.earlier_size);
  file_->resize(start);
  file_->write(start, std::as_bytes(std::span(record)));
  for (const Patch& patch : layout.metadata) {
    if (patch.offset >= layout.earlier_size) file_->write(patch.offset, patch.bytes);
  }
}

void Update::commit() {
  file_->sync();
  overwritten_ = true;
  for (const Patch& patch : overwrites_) file_->write(patch.offset, patch.bytes);
  file_->sync();
  file_->resize(size_);
  undo_.reset();
  try {
    file_->sync();
  } catch (const Error& error) {
    fail("the change is in the file, but a crash may undo it: ", error.cause());
  }
}

}  // namespace haloport::detail
