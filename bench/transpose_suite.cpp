// A cube of doubles goes from slabs along axis 0 to slabs along axis 1. With a change of storage order, axis
// 0 becomes the fastest, as the next step of a 3D FFT wants it.
#include "suites.hpp"

#include <haloport/haloport.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace haloport::bench {

namespace {

// What one rank sends another is a block of `part` x `part` x `side` cells.
struct Pencils {
  MPI_Comm comm;
  int rank;
  int ranks;
  std::int64_t side;
  std::int64_t part;
  bool turned;

  [[nodiscard]] std::int64_t block() const { return part * part * side; }
  [[nodiscard]] std::int64_t source_of(int peer) const { return peer * part * side; }
  [[nodiscard]] std::int64_t target_of(int peer) const { return peer * (turned ? part : block()); }
};

// It copies its own block directly, turns in tiles, and receives in place what needs no turning.
class PackedTranspose {
 public:
  explicit PackedTranspose(const Pencils& pencils)
      : at_(pencils),
        out_(static_cast<std::size_t>(at_.block() * at_.ranks)),
        in_(at_.turned ? out_.size() : 0) {
    for (int peer = 0; peer < at_.ranks; ++peer) {
      counts_.push_back(peer == at_.rank ? 0 : static_cast<int>(at_.block()));
      offsets_.push_back(static_cast<int>(peer * at_.block()));
    }
  }

  void run(const double* from, double* to) {
    const std::int64_t plane = at_.side * at_.side;
    const std::int64_t row = at_.part * at_.side;
    for (int peer = 0; peer < at_.ranks; ++peer) {
      if (peer == at_.rank && at_.turned) continue;
      double* const packed = (peer == at_.rank ? to : out_.data()) + peer * at_.block();
      for (std::int64_t i = 0; i < at_.part; ++i) {
        std::memcpy(packed + i * row, from + at_.source_of(peer) + i * plane,
                    static_cast<std::size_t>(row) * sizeof(double));
      }
    }
    MPI_Alltoallv(out_.data(), counts_.data(), offsets_.data(), MPI_DOUBLE, at_.turned ? in_.data() : to,
                  counts_.data(), offsets_.data(), MPI_DOUBLE, at_.comm);
    for (int peer = 0; at_.turned && peer < at_.ranks; ++peer) {
      const bool own = peer == at_.rank;
      turn(own ? from + at_.source_of(peer) : in_.data() + peer * at_.block(), own ? plane : row,
           to + at_.target_of(peer));
    }
  }

 private:
  void turn(const double* from, std::int64_t pitch, double* to) const {
    constexpr std::int64_t tile = 8;
    const std::int64_t side = at_.side;
    const std::int64_t part = at_.part;
    for (std::int64_t j = 0; j < part; ++j) {
      for (std::int64_t first = 0; first < part; first += tile) {
        for (std::int64_t k = 0; k < side; ++k) {
          for (std::int64_t i = first; i < first + tile; ++i)
            to[(j * side + k) * side + i] = from[i * pitch + j * side + k];
        }
      }
    }
  }

  Pencils at_;
  std::vector<double> out_;
  std::vector<double> in_;
  std::vector<int> counts_;
  std::vector<int> offsets_;
};

class DatatypeTranspose {
 public:
  explicit DatatypeTranspose(const Pencils& at)
      : comm_(at.comm), ones_(static_cast<std::size_t>(at.ranks), 1) {
    constexpr auto bytes = static_cast<std::int64_t>(sizeof(double));
    const std::int64_t plane = at.side * at.side;
    // Cells travel in the target's order, which is the faster way to turn them.
    MPI_Datatype send = at.turned ? nested({{at.part, plane}, {at.part * at.side, 1}})
                                  : nested({{at.part * at.side, 1}, {at.part, plane}});
    MPI_Datatype receive =
        at.turned ? nested({{at.part, 1}, {at.part * at.side, at.side}}) : nested({{at.block(), 1}});
    sends_.assign(ones_.size(), send);
    receives_.assign(ones_.size(), receive);
    for (int peer = 0; peer < at.ranks; ++peer) {
      sources_.push_back(static_cast<int>(at.source_of(peer) * bytes));
      targets_.push_back(static_cast<int>(at.target_of(peer) * bytes));
    }
  }
  DatatypeTranspose(const DatatypeTranspose&) = delete;
  DatatypeTranspose& operator=(const DatatypeTranspose&) = delete;
  ~DatatypeTranspose() {
    MPI_Type_free(sends_.data());
    MPI_Type_free(receives_.data());
  }

  void run(const double* from, double* to) const {
    MPI_Alltoallw(from, ones_.data(), sources_.data(), sends_.data(), to, ones_.data(), targets_.data(),
                  receives_.data(), comm_);
  }

 private:
  // From counts and strides, the fastest first.
  static MPI_Datatype nested(std::initializer_list<std::array<std::int64_t, 2>> loops) {
    MPI_Datatype type = MPI_DOUBLE;
    for (const auto& [count, stride] : loops) {
      MPI_Datatype inner = type;
      MPI_Type_create_hvector(static_cast<int>(count), 1, stride * MPI_Aint{sizeof(double)}, inner, &type);
      if (inner != MPI_DOUBLE) MPI_Type_free(&inner);
    }
    MPI_Type_commit(&type);
    return type;
  }

  MPI_Comm comm_;
  std::vector<int> ones_;
  std::vector<int> sources_;
  std::vector<int> targets_;
  std::vector<MPI_Datatype> sends_;
  std::vector<MPI_Datatype> receives_;
};

void race_pencils(const Harness& harness, Table& table, std::int64_t wanted, bool turned) {
  const Comm& world = harness.world();
  const std::int64_t part = std::max<std::int64_t>(wanted / world.size() / 8, 1) * 8;
  const std::int64_t side = part * world.size();
  const Pencils pencils{world.mpi(), world.rank(), world.size(), side, part, turned};
  const Grid before(world, {.cells = {side, side, side}, .ranks = {0, 1, 1}});
  const Grid after(world, {.cells = {side, side, side}, .ranks = {1, 0, 1}});
  Field<double> from(before, {});
  Field<double> to(after, {.strides = turned ? Index{1, side * side, side} : Index{}});
  Redistribution ours(from, to);
  PackedTranspose packed(pencils);
  const DatatypeTranspose datatypes(pencils);

  // The source is written before each run, as a step of an FFT would have.
  std::int64_t round = 0;
  const auto write = [&] {
    const auto first = static_cast<double>(++round + world.rank() * from.size());
    double* const cells = from.data();
    for (int at = 0, size = static_cast<int>(from.size()); at < size; ++at) cells[at] = first + at;
  };
  const auto contender = [&](const std::function<void()>& run) {
    const auto verify = [&, run] {
      write();
      run();
      const LocalBox local = to.local();
      return std::all_of(local.begin(), local.end(), [&](const LocalIndex& at) {
        return to(at) ==
               static_cast<double>(round + (at[0] * side + at[1] + pencils.rank * part) * side + at[2]);
      });
    };
    return Contender{.run = run, .verify = verify, .before = write};
  };
  harness.race(
      table, fmt::format("{}^3, {} order", side, turned ? "new" : "same"),
      {contender([&] { ours.run(from, to); }), contender([&] { packed.run(from.data(), to.data()); }),
       contender([&] { datatypes.run(from.data(), to.data()); })});
  std::vector<double>& times = table.rows.back().values;
  times.push_back(std::min(times[1], times[2]));
}

}  // namespace

std::vector<Table> transpose_suite(const Harness& harness) {
  Table table{.title = "transpose " + harness.route_text(),
              .columns = {"Haloport", "packed MPI_Alltoallv", "MPI_Alltoallw", "the faster MPI"},
              .comparisons = {{.theirs = 3, .mean_target = 2, .worst_target = 1.3}}};
  if (harness.route() != BenchRoute::shared_memory)
    table.comparisons = {{.theirs = 1, .mean_target = 1.05, .worst_target = 0.9}};
  for (const bool turned : {true, false}) {
    for (const int side : {64, 96, 128, 192, 256}) {
      if (side == 64 || !harness.quick()) race_pencils(harness, table, side, turned);
    }
  }
  return {table};
}

}  // namespace haloport::bench
