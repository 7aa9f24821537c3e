// What a Redistribution and a Shift stand for: a plan, its own ports, and the run in flight.
#pragma once

#include "core/memory.hpp"
#include "redistribution/distribution.hpp"
#include "redistribution/stream.hpp"

#include <haloport/redistribution.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace haloport::detail {

/// What a plan remembers of an array, to tell whether another is laid out the same.
class ExpectedArray {
 public:
  ExpectedArray() = default;
  explicit ExpectedArray(const ArrayRef& array);

  /// Throws unless `given` fits. `role` is "source", "target" or "matrix".
  void check(const ArrayRef& given, std::string_view call, std::string_view role) const;
  [[nodiscard]] const Footprint& footprint() const noexcept { return footprint_; }

 private:
  std::uint64_t fingerprint_ = 0;
  std::string text_ = "an empty one";
  Footprint footprint_;
};

class StreamState {
 public:
  /// Opens the ports. Collective.
  StreamState(Comm comm, std::string call, StreamPlan plan);

  [[nodiscard]] const std::string& call() const noexcept { return call_; }

  void start(const StreamArrays& arrays);
  /// These three come only after `start`, and end the run unless `test` returns false.
  bool test();
  void finish();
  void abandon() noexcept { abandoned_ = true; }

  ExpectedArray source;
  ExpectedArray target;
  Bytes work_space;

 private:
  Comm comm_;
  std::string call_;
  diagnosis::ProfileCounters* counters_;
  StreamPlan plan_;
  StreamPorts ports_;
  std::optional<Stream> stream_;
  bool abandoned_ = false;
};

/// Runs a plan over the communicator's shared ports. Collective.
void run_once(const Comm& comm, const std::string& call, const StreamPlan& plan, const StreamArrays& arrays);

}  // namespace haloport::detail
