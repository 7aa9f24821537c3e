#include "restart/write_fields.hpp"

#include <fcntl.h>

#include <algorithm>
#include <utility>

namespace haloport::detail {

namespace {

// Writes `bytes`, which begin at byte `start` of a dataset.
void write_runs(const File& file, const std::vector<ElementRun>& runs, std::uint64_t dataset,
                std::uint64_t start, std::span<const std::byte> bytes) {
  const auto key = [](const ElementRun& run) { return std::pair(run.dataset, run.start); };
  for (auto next = std::ranges::upper_bound(runs, std::pair(dataset, start), {}, key); !bytes.empty();
       ++next) {
    const ElementRun& run = next[-1];
    const bool last = next == runs.end() || next->dataset != dataset;
    const std::size_t length = last ? bytes.size() : std::min<std::size_t>(bytes.size(), next->start - start);
    file.write(run.offset + start - run.start, bytes.first(length));
    bytes = bytes.subspan(length);
    start += length;
    if (last) break;
  }
}

class FieldsWrite {
 public:
  explicit FieldsWrite(FileCall& call) : call_(&call) {}

  void run(const std::vector<Saved>& datasets, FunctionRef<std::unique_ptr<FileWrite>()> begin) {
    open(begin);
    const File* const file = write_ ? &write_->change().file() : opened_.get();
    call_->choose_io_ranks(file != nullptr);

    bool wrote = false;
    for (std::size_t i = 0; i < datasets.size(); ++i) {
      if (datasets[i].field == nullptr) continue;
      call_->move_field(i, *datasets[i].field, datasets[i].data,
                        [&](const SlabPlan::Part& part, std::span<std::byte> dense) {
                          wrote = true;
                          write_runs(*file, runs_, i, part.offset, dense);
                        });
    }
    call_->together([&] {
      if (opened_ && wrote) opened_->sync_and_close();
      opened_.reset();
    });
    call_->together([&] {
      if (write_) write_->commit();
    });
  }

  // Collective, so that the disk space is free again before any rank throws.
  void undo() {
    call_->together([&] { opened_.reset(); });
    call_->together([&] { write_.reset(); });
  }

 private:
  void open(FunctionRef<std::unique_ptr<FileWrite>()> begin) {
    const Comm& comm = call_->comm();
    std::string path;
    FileVersion version{};
    call_->together([&] {
      if (comm.rank() != 0) return;
      write_ = begin();
      path = write_->change().path().string();
      runs_ = write_->runs();
      if (!write_->change().has_a_name_of_its_own()) version = write_->change().file().version();
    });
    comm.broadcast(path, 0);
    comm.broadcast(runs_, 0);
    comm.broadcast(version, 0);
    // The file may be on a disk that only rank 0's node sees, and other nodes may have another at its path.
    // It is opened write-only, because otherwise NFS writes back whole pages, over what other nodes wrote.
    call_->together([&] {
      if (write_) return;
      opened_ = File::open(path, O_WRONLY);
      if (opened_ && version != FileVersion{} && opened_->version() != version) opened_.reset();
    });
  }

  FileCall* call_;
  std::unique_ptr<FileWrite> write_;  // on rank 0
  std::unique_ptr<File> opened_;      // its file, on the other ranks
  std::vector<ElementRun> runs_;
};

}  // namespace

void write_fields(FileCall& call, const std::vector<Saved>& datasets,
                  FunctionRef<std::unique_ptr<FileWrite>()> begin) {
  FieldsWrite write(call);
  try {
    write.run(datasets, begin);
  } catch (const Error&) {
    if (call.failed_together()) write.undo();
    throw;
  }
}

}  // namespace haloport::detail
