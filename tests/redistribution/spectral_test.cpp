// What spectral codes need: several fields, the way back, and padding. Also large pieces through MPI.
#include "support/expect_error.hpp"
#include "support/random.hpp"
#include "support/ranks.hpp"

#include <algorithm>
#include <complex>
#include <cstring>

namespace {

// The addresses of this thread's messages.
thread_local std::vector<const void*>* sent_from = nullptr;

}  // namespace

#if HALOPORT_MPI
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): each MPI has its own names
[[gnu::visibility("default")]] int MPI_Isend(const void* data, int count, MPI_Datatype type, int peer,
                                             int tag, MPI_Comm comm, MPI_Request* request) {
  if (sent_from != nullptr) sent_from->push_back(data);
  return PMPI_Isend(data, count, type, peer, tag, comm, request);
}
#endif

namespace haloport::test {
namespace {

template <class Run>
std::vector<const void*> messages_of(const Run& run) {
  std::vector<const void*> addresses;
  sent_from = &addresses;
  run();
  sent_from = nullptr;
  return addresses;
}

double amplitude(const Index& frequencies, std::int64_t component) {
  return static_cast<double>(1000000 + component +
                             3 * (frequencies[0] + 200 * (frequencies[1] + 20 * frequencies[2])));
}

// A spectrum of `stored` modes in the order of numpy.fft.fftfreq, that has only those of one of `kept` modes.
auto spectrum(const Index& stored, const Index& kept, const std::vector<Resize>& resize) {
  return [=](const Index& mode, std::int64_t component) {
    Index frequencies = mode;
    for (int axis = 0; axis < 3; ++axis) {
      const bool is_signed = resize[static_cast<std::size_t>(axis)] == Resize::middle;
      if (is_signed && 2 * mode[axis] >= stored[axis]) frequencies[axis] -= stored[axis];
      const std::int64_t scaled = is_signed ? 2 * frequencies[axis] : frequencies[axis];
      if (scaled >= kept[axis] || scaled < -kept[axis]) return 0.0;
    }
    return amplitude(frequencies, component);
  };
}

template <class T, class Value>
void expect_values(const Field<T>& u, const Value& value) {
  Field<T> expected = u;
  expected.fill(value);
  EXPECT_TRUE(std::ranges::equal(u.storage(), expected.storage()));
}

TEST(Spectral, PaddingAndTruncatingKeepTheFrequenciesThatBothHave) {
  on_ranks({1, 2, 3, 4, 6}, [](const Comm& comm) {
    Random random(static_cast<std::uint64_t>(comm.size()));
    for (int round = 0; round < 20; ++round) {
      SCOPED_TRACE(round);
      Index before;
      Index after;
      Index kept;
      std::vector<Resize> resize;
      for (int axis = 0; axis < 3; ++axis) {
        resize.push_back(random.pick({Resize::none, Resize::end, Resize::middle, Resize::middle}));
        before.push_back(random.between(1, axis == 0 ? 70 : 9));
        after.push_back(resize.back() == Resize::none ? before[axis] : random.between(1, axis == 0 ? 70 : 9));
        kept.push_back(std::min(before[axis], after[axis]));
      }
      const auto any_field = [&, components = random.between(1, 2)](const Index& cells) {
        Index ranks{0, 0, 0};
        ranks[static_cast<int>(random.between(0, 2))] = 1;
        return Field<double>(Grid(comm, {.cells = cells, .ranks = ranks}),
                             {.ghosts = random.between(0, 1),
                              .components = components,
                              .order = random.pick({Order::row_major, Order::column_major})});
      };
      Field<double> u = any_field(before);
      Field<double> v = any_field(after);
      u.fill(spectrum(before, before, resize));
      std::ranges::fill(v.storage(), -7);
      Field<double> expected = v;
      expected.fill(spectrum(after, kept, resize));
      Redistribution plan(u, v, {.resize = resize});
      round % 2 == 0 ? plan.run(u, v) : redistribute(u, v, {.resize = resize});
      EXPECT_TRUE(std::ranges::equal(v.storage(), expected.storage()));
      v.fill(spectrum(after, after, resize));
      plan.reversed().start(v, u).finish();
      expect_values(u, spectrum(before, kept, resize));
    }
  });
}

TEST(Spectral, ResizeCountsTheTargetsAxes) {
  on_ranks({1, 2}, [](const Comm& comm) {
    Field<int> u(Grid(comm, {.cells = {4, 1}}));
    Field<int> v(Grid(comm, {.cells = {1, 6}}));
    u.fill([](const Index& mode) { return static_cast<int>(mode[0]) + 1; });
    redistribute(u, v, {.axes = {1, 0}, .resize = {Resize::none, Resize::middle}});
    EXPECT_EQ(gather(v), (comm.rank() == 0 ? std::vector{1, 2, 0, 0, 3, 4} : std::vector<int>()));
    EXPECT_REFUSED(redistribute(u, v, {.axes = {1, 0}, .resize = {Resize::middle}}), "set resize");
    Field<double> wide(Grid(comm, {.cells = {4, 6}}));
    Field<double> tall(Grid(comm, {.cells = {6, 4}}));
    EXPECT_REFUSED(redistribute(wide, tall), "to transpose, set axes");
    EXPECT_REFUSED(Redistribution(wide, tall, {.axes = {1, 0}}).run(tall, wide),
                   "use Redistribution::reversed");
    EXPECT_REFUSED(redistribute(u, v, {.resize = std::vector(3, Resize::end)}), "resize has 3 entries");
    if (comm.size() == 1) return;
    EXPECT_REFUSED(
        redistribute(u, v, {.resize = {Resize::end, comm.rank() == 0 ? Resize::end : Resize::middle}}),
        "resize is", "(end, middle) on rank 1");
  });
}

TEST(Spectral, SeveralFieldsShareAMessage) {
  on_ranks({1, 2, 3}, [](const Comm& comm) {
    const Grid rows(comm, {.cells = {6, 6, 3}, .ranks = {0, 1, 1}});
    const Grid columns(comm, {.cells = {6, 6, 3}, .ranks = {1, 0, 1}});
    const auto doubled = [](const Index& cell, std::int64_t component) {
      return static_cast<float>(2 * amplitude(cell, component));
    };
    Field<double> u(rows);
    Field<float> v(rows, {.ghosts = 1, .components = 3});
    Field<double> u_there(columns, {.order = Order::column_major});
    Field<float> v_there(columns, {.components = 3});
    u.fill(amplitude);
    v.fill(doubled);
    Redistribution plan({u, v}, {u_there, v_there});
    std::size_t through_mpi = 0;
    for (int peer = 0; peer < comm.size(); ++peer) through_mpi += comm.route(peer) == Route::mpi ? 1U : 0U;
    EXPECT_EQ(messages_of([&] { plan.run({u, v}, {u_there, v_there}); }).size(), through_mpi);
    expect_values(u_there, amplitude);
    expect_values(v_there, doubled);

    u.fill(0.0);
    v.fill(0.0F);
    const std::vector<AnyField> targets{u, v};
    const long before = allocations();
    plan.reversed().start({&u_there, &v_there}, targets).finish();
    EXPECT_EQ(allocations(), before);
    expect_values(u, amplitude);
    expect_values(v, doubled);

    EXPECT_REFUSED(plan.run(u, u_there), "made for 2 of each");
    EXPECT_REFUSED(plan.run({u, u}, {u_there, v_there}), "the source 1 is");
    EXPECT_REFUSED(plan.reversed().run({u, v}, {u_there, v_there}), "is laid out like the plan's source");
    EXPECT_REFUSED(Redistribution({u, v}, {u_there}), "2 sources and 1 target");
    EXPECT_REFUSED(Redistribution({u, u}, {u_there, u_there}).run({u, u}, {u_there, u_there}),
                   "overlap in memory");
    PendingMove pending = plan.start({u, v}, {u_there, v_there});
    EXPECT_REFUSED(plan.reversed().run({u_there, v_there}, {u, v}), "still in flight");
    pending.finish();
  });
}

// Rank 0 and the last rank hold different amounts, so some pieces go one way only.
struct LargeMove {
  explicit LargeMove(const Comm& comm, std::int64_t planes = 150)
      : from(Grid(comm, {.cells = {planes, 19, 512}, .ranks = {0, 1, 1}})),
        to(Grid(comm, {.cells = {planes, 19, 512}, .ranks = {1, 0, 1}})),
        plan(from, to) {
    from.fill(amplitude);
  }

  Field<double> from;
  Field<double> to;
  Redistribution plan;
};

TEST(LargePieces, OnlyARunThatCannotBeCancelledSendsFromTheCallersArray) {
  on_ranks({2, 5}, [](const Comm& comm) {
    LargeMove move(comm, 301);
    const auto in_place = [&](const std::vector<const void*>& addresses) {
      const std::span array = move.to.storage();
      return std::ranges::any_of(
          addresses, [&](const void* at) { return at >= array.data() && at < array.data() + array.size(); });
    };
    // Ranks may mix the two ways.
    comm.rank() % 2 == 0 ? move.plan.run(move.from, move.to) : move.plan.start(move.from, move.to).finish();
    expect_values(move.to, amplitude);
    Redistribution back = move.plan.reversed();
    EXPECT_FALSE(in_place(messages_of([&] { back.start(move.to, move.from).finish(); })));
    move.from.fill(0.0);
    const bool uses_mpi = comm.route(0) == Route::mpi || comm.route(comm.size() - 1) == Route::mpi;
    EXPECT_EQ(in_place(messages_of([&] { back.run(move.to, move.from); })), uses_mpi);
    expect_values(move.from, amplitude);
  });
}

TEST(LargePieces, ARunThatThrowsHasLetGoOfItsArrays) {
  on_ranks({2, 5}, [](const Comm& comm) {
    for (const bool mixes_directions : {false, true}) {
      LargeMove move(comm, 900);
      std::string message;
      try {
        if (comm.rank() + 1 < comm.size()) {
          move.plan.run(move.from, move.to);
        } else if (mixes_directions) {
          move.plan.reversed().run(move.to, move.from);
        } else {
          move.plan.start(move.from, move.to).cancel();
          message = "given up";
        }
      } catch (const Error& error) {
        message = error.what();
      }
      const bool names_it = message.find("reverse run on rank") != std::string::npos;
      EXPECT_TRUE(names_it || message.find("given up") != std::string::npos ||
                  (!mixes_directions && comm.size() > 2))
          << message;
      move.to.fill(-1.0);
      EXPECT_EQ(comm.any(names_it), mixes_directions);
      comm.barrier();
      EXPECT_EQ(std::ranges::count(move.to.storage(), -1.0), move.to.size());
    }
  });
}

}  // namespace
}  // namespace haloport::test
