#include "device/kernel.hpp"

#include "device/context.hpp"

#include <map>
#include <mutex>

namespace haloport::device {

namespace {

constexpr const char* ptx =
#include "kernels_ptx.inc"
    ;

}  // namespace

unsigned long long blocks_of(const Job& job) noexcept {
  const auto parts = [](unsigned long long total, unsigned part) { return (total + part - 1) / part; };
  if (job.action != Action::transpose) return parts(job.units, block_threads * units_per_thread);
  const unsigned long long across = job.loops[0].count;
  const unsigned long long down = job.loops[1].count;
  return parts(across, tile_side) * parts(down, tile_side) * (job.units / across / down);
}

Kernel::Kernel(Context context) {
  // A reset of the device keeps a context's handle, but gives it a new id. Drivers before CUDA 12 have no
  // ids.
  unsigned long long id = 0;
  driver().context_id.attempt(context, &id);
  static std::mutex mutex;
  static std::map<std::pair<Context, unsigned long long>, Function> loaded;
  const std::lock_guard lock(mutex);
  function_ = loaded[{context, id}];
  if (function_ != nullptr) return;
  const InContext current(context);
  Module module = nullptr;
  driver().load_module(&module, ptx);
  driver().find_function(&function_, module, "haloport_run_jobs");
  loaded[{context, id}] = function_;
}

void Kernel::launch(const Job* jobs, unsigned count, unsigned blocks, Stream stream) const {
  std::array<void*, 2> arguments{&jobs, &count};
  driver().launch(function_, blocks, 1, 1, block_threads, 1, 1, 0, stream, arguments.data(), nullptr);
}

}  // namespace haloport::device
