// Writing fields. Rank 0 writes the metadata, and the ranks write the elements with calls of their own:
// MPI-IO can ignore a failed write, or hang on it.
#include "core/parse.hpp"
#include "core/text.hpp"
#include "restart/file_call.hpp"
#include "restart/replacement.hpp"

#include <fcntl.h>

#include <set>

namespace haloport::detail {

namespace {

std::string item_text(const FileItem& item) {
  const std::string path = quoted(item.path.empty() ? "/" : item.path);
  switch (item.kind) {
    case FileItem::Kind::dataset: return concat("dataset ", path);
    case FileItem::Kind::group: return concat("group ", path);
    case FileItem::Kind::link: return concat("link ", path);
    case FileItem::Kind::type: return concat("named type ", path);
    case FileItem::Kind::attribute: return concat("attribute ", quoted(item.attribute), " of ", path);
    case FileItem::Kind::comment: return concat("the comment of ", path);
    case FileItem::Kind::user_block: break;
  }
  return "the user block";
}

// Lists the `items` that a new file with only `entries` would lack; empty if there are none.
std::string losses_text(std::vector<FileItem> items, const std::vector<Entry>& entries) {
  std::set<std::pair<FileItem::Kind, std::string>> written;
  for (const Entry& entry : entries) {
    std::string path;
    for (const std::string_view part : split(entry.name, '/')) {
      if (part.empty() || part == ".") continue;
      if (!path.empty()) written.emplace(FileItem::Kind::group, path);
      path += concat(path.empty() ? "" : "/", part);
    }
    written.emplace(FileItem::Kind::dataset, path);
  }
  std::erase_if(items, [&](const FileItem& item) { return written.contains({item.kind, item.path}); });

  constexpr std::size_t most_named = 20;
  std::string text;
  for (std::size_t i = 0; i < std::min(items.size(), most_named); ++i)
    text += concat(i == 0 ? "" : ", ", item_text(items[i]));
  return items.size() > most_named ? concat(text, " and ", items.size() - most_named, " more") : text;
}

void check_nothing_is_lost(Store& store, const std::filesystem::path& path,
                           const std::vector<Entry>& entries) {
  constexpr std::string_view remedy = "give another path, or {.replace = true} to replace the whole file";
  std::string losses;
  bool in_use = false;
  try {
    const std::unique_ptr<File> old = File::open(path, O_RDONLY);
    if (!old) return;
    in_use = old->locked_by_a_writer();
    if (!in_use && old->size() > 0)
      losses = losses_text(store.open(path.string(), *old)->contents(), entries);
  } catch (const Error& error) {
    fail("the file that is there would be lost, and what it holds is unknown (", error.cause(), "); ",
         remedy);
  }
  if (in_use)
    fail("a program has the file open for writing, and its changes would be lost; close it, ", remedy);
  if (!losses.empty()) fail("the file also holds ", losses, ", which would be lost; ", remedy);
}

class FileWrite {
 public:
  FileWrite(FileCall& call, const std::vector<Saved>& datasets) : call_(&call), datasets_(&datasets) {}

  void run(Store& store, const std::filesystem::path& path, const WriteSpec& spec) {
    const Comm& comm = call_->comm();
    call_->together([&] {
      if (comm.rank() == 0) begin(store, path, spec);
    });
    std::string partial = replacement_ ? replacement_->path().string() : "";
    comm.broadcast(partial, 0);
    comm.broadcast(offsets_, 0);
    // The file may be on a disk that only rank 0's node sees. It is opened write-only, because otherwise NFS
    // writes back whole pages, over what other nodes wrote.
    call_->together([&] {
      if (!replacement_) opened_ = File::open(partial, O_WRONLY);
    });
    const File* const file = replacement_ ? &replacement_->file() : opened_.get();
    call_->choose_io_ranks(file != nullptr);

    bool wrote = false;
    for (std::size_t i = 0; i < datasets_->size(); ++i) {
      const Saved& dataset = (*datasets_)[i];
      if (dataset.field == nullptr) continue;
      call_->move_field(*dataset.field, dataset.data,
                        [&](const SlabPlan::Part& part, std::span<std::byte> dense) {
                          wrote = true;
                          file->write(offsets_[i] + part.offset, dense);
                        });
    }
    call_->together([&] {
      if (opened_ && wrote) opened_->sync_and_close();
      opened_.reset();
    });
    call_->together([&] {
      if (replacement_) replacement_->commit();
    });
  }

  // Collective, so that the new file's disk space is free again before any rank throws.
  void undo() {
    call_->together([&] { opened_.reset(); });
    call_->together([&] { replacement_.reset(); });
  }

 private:
  // Creates the file, and writes everything except the fields.
  void begin(Store& store, const std::filesystem::path& path, const WriteSpec& spec) {
    FileLayout layout = store.lay_out(call_->entries());
    // From here on no other write can complete without making this one fail, so the check stays true.
    const File& file = replacement_.emplace(path).file();
    if (!spec.replace) check_nothing_is_lost(store, path, call_->entries());
    file.resize(layout.size);
    for (const FileLayout::Patch& patch : layout.metadata) file.write(patch.offset, patch.bytes);
    offsets_ = std::move(layout.offsets);
    for (std::size_t i = 0; i < datasets_->size(); ++i) {
      const Saved& dataset = (*datasets_)[i];
      if (dataset.field == nullptr)
        file.write(offsets_[i], {static_cast<const std::byte*>(dataset.data), dataset.element.size});
    }
  }

  FileCall* call_;
  const std::vector<Saved>* datasets_;
  std::optional<Replacement> replacement_;  // on rank 0
  std::unique_ptr<File> opened_;            // its file, on the other ranks
  std::vector<std::uint64_t> offsets_;
};

}  // namespace

void write_datasets(Store& store, const std::filesystem::path& path, const std::vector<Saved>& datasets,
                    const WriteSpec& spec) {
  FileCall call(IoDirection::write, {}, path, datasets, spec);
  FileWrite write(call, datasets);
  try {
    write.run(store, path, spec);
  } catch (const Error&) {
    if (call.failed_together()) write.undo();
    throw;
  }
}

}  // namespace haloport::detail
