// Writing a restart file.
#include "core/parse.hpp"
#include "core/text.hpp"
#include "restart/replacement.hpp"
#include "restart/write_fields.hpp"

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

class RestartWrite final : public FileWrite {
 public:
  RestartWrite(const FileCall& call, const std::filesystem::path& path, const std::vector<Saved>& datasets,
               const WriteSpec& spec)
      : replacement_(path) {
    const std::unique_ptr<StoreEditor> editor = call.store().edit(nullptr);
    for (const Entry& entry : call.entries()) editor->add_dataset(entry);
    layout_ = editor->finish();
    // From here on no other write can complete without making this one fail, so the check stays true.
    if (!spec.replace) check_nothing_is_lost(call.store(), path, call.entries());
    for (const ElementRun& run : layout_.runs) {
      const Saved& dataset = datasets[run.dataset];
      const auto* const number = static_cast<const std::byte*>(dataset.data);
      if (dataset.field == nullptr)
        layout_.metadata.push_back({run.offset, {number, number + dataset.element.size}});
    }
    replacement_.begin(layout_);
  }

  [[nodiscard]] const FileChange& change() const override { return replacement_; }
  [[nodiscard]] const std::vector<ElementRun>& runs() const override { return layout_.runs; }
  void commit() override { replacement_.commit(); }

 private:
  Replacement replacement_;
  FileLayout layout_;
};

}  // namespace
}  // namespace haloport::detail

void haloport::write_hdf5(const std::filesystem::path& path, const std::vector<Saved>& datasets,
                          const WriteSpec& spec) {
  using namespace detail;
  FileCall call("write_hdf5", {}, path, datasets, [&](Agreement& agreement) {
    agreement.same("replace is", spec.replace, "give every rank the same WriteSpec");
  });
  write_fields(call, datasets, [&] { return std::make_unique<RestartWrite>(call, path, datasets, spec); });
}
