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

std::shared_ptr<const Kernel> Kernel::in(Context context) {
  static std::mutex mutex;
  static std::map<Context, std::weak_ptr<const Kernel>> loaded;
  const std::lock_guard lock(mutex);
  std::shared_ptr<const Kernel> kernel = loaded[context].lock();
  if (!kernel) loaded[context] = kernel = std::make_shared<const Kernel>(context);
  return kernel;
}

Kernel::Kernel(Context context) {
  const InContext current(context);
  Module module = nullptr;
  driver().load_module(&module, ptx);
  module_ = {module, [context](Module unused) {
               release_when_idle(context, [&] { driver().unload_module.attempt(unused); });
             }};
  driver().find_function(&function_, module, "haloport_run_jobs");
}

void Kernel::launch(const Job* jobs, unsigned count, unsigned blocks, Stream stream) const {
  std::array<void*, 2> arguments{&jobs, &count};
  driver().launch(function_, blocks, 1, 1, block_threads, 1, 1, 0, stream, arguments.data(), nullptr);
}

}  // namespace haloport::device
