// Usage: soak EXCHANGES
// Exchanges over ever new random plans, with random delays. It checks every stored value after each, and
// that memory and descriptors do not grow.
#include "support/ghost_reference.hpp"
#include "support/random.hpp"

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <thread>

namespace haloport::test {
namespace {

constexpr std::size_t plans_alive = 4;
constexpr std::int64_t most_growth = std::int64_t{8} << 20;

// The reference's bytes of one round are the keys: in round r a cell, and each of its ghosts, holds its key
// plus r.
class SoakedField {
 public:
  SoakedField(const Grid& grid, const HaloCase& problem, std::size_t field) {
    const TestArray array(problem, field, grid.owned(), static_cast<std::size_t>(grid.comm().rank()) + field);
    const auto words = [&](int owned_round, int ghost_round) {
      const std::vector<std::byte> bytes = array.image(owned_round, TestArray::Filled::all, ghost_round);
      std::vector<std::uint64_t> image(bytes.size() / sizeof(std::uint64_t));
      std::ranges::copy(bytes, std::as_writable_bytes(std::span(image)).begin());
      return image;
    };
    values_ = keys_ = words(0, 0);
    const auto changes = [&](std::vector<std::uint64_t> mask) {
      for (std::size_t i = 0; i < mask.size(); ++i) mask[i] = mask[i] != keys_[i] ? ~std::uint64_t{0} : 0;
      return mask;
    };
    owned_ = changes(words(1, 0));
    filled_ = changes(words(1, 1));
    view_ = AnyField(grid, element_type<std::uint64_t>, values_.data(), values_.size(), array.spec);
  }

  [[nodiscard]] const AnyField& view() const { return view_; }

  void write(std::uint64_t round) {
    for (std::size_t i = 0; i < values_.size(); ++i) values_[i] = keys_[i] + (round & owned_[i]);
  }

  [[nodiscard]] bool holds(std::uint64_t round) const {
    std::uint64_t wrong = 0;
    for (std::size_t i = 0; i < values_.size(); ++i) wrong |= values_[i] ^ (keys_[i] + (round & filled_[i]));
    return wrong == 0;
  }

 private:
  std::vector<std::uint64_t> keys_;
  std::vector<std::uint64_t> owned_;   // masks
  std::vector<std::uint64_t> filled_;  // owned cells too
  std::vector<std::uint64_t> values_;
  AnyField view_;
};

struct SoakedPlan {
  SoakedPlan(const Comm& comm, std::uint64_t seed)
      : problem(random_halo_case(seed, comm.size(), seed % 50 == 0 ? 30000 : 100)) {
    const Grid grid(comm, problem.grid);
    for (FieldCase& field : problem.fields) field.element = sizeof(std::uint64_t);
    fields.reserve(problem.fields.size());
    for (std::size_t field = 0; field < problem.fields.size(); ++field) {
      views.push_back(fields.emplace_back(grid, problem, field).view());
      size += views.back().size();
    }
    size = comm.max(size);
    halo = Halo({.stencil = problem.stencil}, views);
  }

  HaloCase problem;
  std::vector<SoakedField> fields;
  std::vector<AnyField> views;
  std::int64_t size = 0;
  Halo halo;
};

void delay(Random& random) {
  if (random.one_in(20000)) std::this_thread::sleep_for(std::chrono::microseconds(random.between(1, 1000)));
  if (!random.one_in(16)) return;
  for (const double until = wall_time() + 1e-9 * static_cast<double>(random.between(0, 3000));
       wall_time() < until;) {
  }
}

void exchange_once(const Comm& comm, SoakedPlan& plan, std::uint64_t round, Random& own) {
  for (SoakedField& field : plan.fields) field.write(round);
  delay(own);
  if (own.one_in(2)) {
    plan.halo.exchange(plan.views);
  } else {
    PendingExchange pending = plan.halo.start(plan.views);
    delay(own);
    if (!pending.test()) pending.finish();
  }
  for (const SoakedField& field : plan.fields) {
    if (!field.holds(round))
      comm.abort("exchange " + std::to_string(round) + " is wrong: " + describe(plan.problem));
  }
}

// The most of any rank.
std::array<std::int64_t, 2> bytes_and_descriptors(const Comm& comm) {
  std::int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  std::array<std::int64_t, 2> use{pages * getpagesize(),
                                  std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {})};
  comm.max(use);
  return use;
}

void soak(const Comm& world, std::int64_t exchanges) {
  Random common(1);
  Random own(2 + static_cast<std::uint64_t>(world.rank()));
  std::array<std::unique_ptr<SoakedPlan>, plans_alive> plans;
  std::uint64_t made = 0;
  // The peaks of each half of the run. Plans differ in size, so no two moments could be compared.
  std::array<std::array<std::int64_t, 2>, 2> peaks{};
  for (std::int64_t done = 0; done < exchanges;) {
    std::unique_ptr<SoakedPlan>& plan = plans[common.bits() % plans_alive];
    if (!plan || common.one_in(4)) plan = std::make_unique<SoakedPlan>(world, ++made);
    const std::int64_t burst = common.between(1, 1 + std::min(exchanges / 100, 2000000 / (100 + plan->size)));
    std::array<std::int64_t, 2>& peak = peaks[done < exchanges / 2 ? 0 : 1];
    for (const std::int64_t stop = std::min(done + burst, exchanges); done < stop;)
      exchange_once(world, *plan, static_cast<std::uint64_t>(++done), own);
    std::ranges::transform(peak, bytes_and_descriptors(world), peak.begin(), std::ranges::max);
  }
  if (world.rank() != 0) return;
  std::printf(
      "%s exchanges over %s plans on %d ranks were right; in the two halves, at most %.1f and %.1f MiB, %d "
      "and %d descriptors\n",
      std::to_string(exchanges).c_str(), std::to_string(made).c_str(), world.size(),
      static_cast<double>(peaks[0][0]) / (1 << 20), static_cast<double>(peaks[1][0]) / (1 << 20),
      static_cast<int>(peaks[0][1]), static_cast<int>(peaks[1][1]));
  // A short run has not yet met its largest plan halfway.
  if (exchanges >= 1000000 && (peaks[1][0] > peaks[0][0] + most_growth || peaks[1][1] > peaks[0][1]))
    world.abort("memory or descriptors grew");
}

}  // namespace
}  // namespace haloport::test

int main(int argc, char** argv) {
  const haloport::Session session(argc, argv);
  haloport::test::soak(session.world(), std::stoll(argc > 1 ? argv[1] : "1000"));
}
