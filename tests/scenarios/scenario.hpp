// Whole jobs, judged from outside by their status and their output.
#pragma once

#include <haloport/haloport.hpp>

#include <functional>
#include <initializer_list>

namespace haloport::test {

/// Makes jobs known to `main`, whose argument names one.
struct Scenarios {
  struct Job {
    Job(const char* title, std::function<void()> whole) : name(title), run(std::move(whole)) {}
    /// One that runs within a Session.
    Job(const char* title, const std::function<void(const Comm&)>& body);

    const char* name;
    std::function<void()> run;
  };

  Scenarios(std::initializer_list<Job> jobs);
};

void with_session(const std::function<void(const Comm&)>& body);

/// Four cells a rank on a ring. The last component holds the global index.
Field<std::int64_t> indexed_field(const Comm& comm, std::int64_t components = 1);
/// Throws if a ghost of an `indexed_field` is wrong afterwards.
void exchange_and_check(Halo& halo, Field<std::int64_t>& u);
/// The same, and prints the route to each peer.
void exchange_and_report(Halo& halo, Field<std::int64_t>& u);
/// A small and a large halo.
void exchange_twice(const Comm& world);

}  // namespace haloport::test
