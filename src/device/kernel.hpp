// The kernel of kernels.cu, loaded into a context.
#pragma once

#include "device/driver.hpp"
#include "device/job.hpp"

namespace haloport::device {

/// The blocks that a job takes.
unsigned long long blocks_of(const Job& job) noexcept;

class Kernel {
 public:
  /// The driver compiles it once for each context, and it stays loaded.
  explicit Kernel(Context context);

  /// `jobs` lies in device memory, and the context is current.
  void launch(const Job* jobs, unsigned count, unsigned blocks, Stream stream) const;

 private:
  Function function_ = nullptr;
};

}  // namespace haloport::device
