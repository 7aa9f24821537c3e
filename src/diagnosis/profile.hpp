// The profile of HALOPORT_PROFILE: time and bytes for each named plan. Nothing here communicates.
#pragma once

#include <haloport/route.hpp>

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>

namespace haloport::diagnosis {

/// One rank's sums for the plans of one name.
struct Totals {
  std::int64_t calls = 0;
  std::array<std::int64_t, 3> bytes{};  ///< sent, by route
  double seconds = 0;                   ///< waiting included
  std::map<int, double> waited_for{};   ///< seconds, by the rank in the whole job
};

/// Shared by all plans of one name, on any thread.
class ProfileCounters {
 public:
  /// Null without HALOPORT_PROFILE. The counters are never destroyed.
  static ProfileCounters* of(const std::string& plan);

  void add_call();
  void add_bytes(Route route, std::size_t bytes);
  /// Adds to the time spent waiting for `awaited`, or with `no_rank` to the total, which includes the waits.
  void add_time(double seconds, int awaited);
  [[nodiscard]] Totals totals();

 private:
  std::mutex mutex_;
  Totals totals_;
};

/// Adds its own lifetime to the counters, unless they are null.
class Timed {
 public:
  explicit Timed(ProfileCounters* counters, int awaited = no_rank) : counters_(counters), awaited_(awaited) {
    if (counters_ != nullptr) start_ = std::chrono::steady_clock::now();
  }
  Timed(const Timed&) = delete;
  Timed& operator=(const Timed&) = delete;
  ~Timed() {
    if (counters_ != nullptr)
      counters_->add_time(std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(),
                          awaited_);
  }

 private:
  ProfileCounters* counters_;
  int awaited_;
  std::chrono::steady_clock::time_point start_;
};

/// A line for the end of the profile. Equal ones are printed once.
void add_remark(const std::string& line);

/// One rank's totals, as text that `profile_table` reads.
std::string profile_record(int rank, const std::string& plan, const Totals& totals);
/// The same for all plans of this process, and its remarks.
std::string own_profile_records(int rank);

/// A line for each plan, the slowest first, from the records of all ranks one after another.
std::string profile_table(const std::string& records);

}  // namespace haloport::diagnosis
