// The kernel of kernels.cu, loaded into a context.
#pragma once

#include "device/driver.hpp"
#include "device/job.hpp"

#include <memory>

namespace haloport::device {

/// The blocks that a job takes.
unsigned long long blocks_of(const Job& job) noexcept;

class Kernel {
 public:
  /// The driver compiles it once for all that use it at one time.
  static std::shared_ptr<const Kernel> in(Context context);

  /// Only `std::make_shared` may call it.
  explicit Kernel(Context context);

  /// `jobs` lies in device memory, and the context is current.
  void launch(const Job* jobs, unsigned count, unsigned blocks, Stream stream) const;

 private:
  std::shared_ptr<void> module_;
  Function function_ = nullptr;
};

}  // namespace haloport::device
