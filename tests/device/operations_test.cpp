// Each cell of the manual's table of operations either runs or is refused, as the table says.
#include "device/gpu.hpp"

#include <unistd.h>

#include <fstream>
#include <map>
#include <sstream>

namespace haloport::test {
namespace {

using Operations = std::map<std::string, std::function<void()>>;

std::vector<std::string> cells_of(const std::string& line) {
  std::vector<std::string> cells;
  std::istringstream rest(line.substr(1));
  for (std::string cell; std::getline(rest, cell, '|');)
    cells.push_back(cell.size() < 3 ? "" : cell.substr(1, cell.size() - 2));
  return cells;
}

// `make()` gives a field whose sum is `total`.
template <class Make>
void add_readers(Operations& operations, const Comm& comm, double total, const Make& make) {
  operations["sums"] = [=] { EXPECT_EQ(exact_sum(make()), total); };
  operations["gather"] = [=] { EXPECT_EQ(comm.exact_sum(gather(make())), total); };
  const auto in_file = [=](const auto& use) {
    int process = getpid();
    comm.broadcast(process, 0);
    const std::filesystem::path folder = testing::TempDir() + "operations" + std::to_string(process);
    if (comm.rank() == 0) std::filesystem::create_directory(folder);
    const std::shared_ptr<void> remover(nullptr, [&](void* /*null*/) {
      static_cast<void>(comm.rank() == 0 && std::filesystem::remove_all(folder) > 0);
    });
    comm.barrier();
    auto u = make();
    use(folder / "u.h5", u);
    EXPECT_EQ(exact_sum(u), total);
  };
  operations["restart files"] = [=] {
    in_file([](const auto& path, auto& u) {
      write_hdf5(path, {{"u", u}});
      u.fill(0.0);
      read_hdf5(path, {{"u", u}});
    });
  };
  operations["time series"] = [=] {
    in_file([](const auto& path, auto& u) {
      Series series(path);
      series.append(0, {{"u", u}});
      u.fill(0.0);
      series.read(0, {{"u", u}});
    });
  };
}

// Both have 16 cells in all. `shared` is what combines.
template <class F, class Owners>
Operations on_fields(const Comm& comm, const Owners& owners, const Owners& shared, FieldSpec plain) {
  const auto make = [=](const FieldSpec& spec) {
    F u(owners, spec);
    u.fill(1.0);
    return u;
  };
  const auto exchange_with = [=](const auto& change) {
    return [=] {
      FieldSpec spec = plain;
      HaloSpec options;
      change(spec, options);
      F u = make(spec);
      Halo(options, u).exchange(u);
    };
  };
  const auto with_halo = [=](const auto& use) {
    return [=] {
      F u = make(plain);
      Halo halo(u);
      use(halo, u);
    };
  };
  const Wall callback = Wall::callback<double>([](const auto& /*view*/, const LocalBox& /*box*/) {});
  Operations operations{
      {"exchange", with_halo([](Halo& halo, F& u) { halo.exchange(u); })},
      {"split exchange", with_halo([](Halo& halo, F& u) { halo.start(u).finish(); })},
      {"accumulate", with_halo([](Halo& halo, F& u) { halo.accumulate(u); })},
      {"combine shared entries",
       [=] {
         F u(shared, plain);
         Halo(u).combine(u);
       }},
      {"interior as a box", with_halo([](Halo& halo, F& /*u*/) {
         static_cast<void>(std::is_same_v<Owners, BlockGrid> ? halo.interior(0) : halo.interior());
       })},
      {"interior as a list",
       with_halo([](Halo& halo, F& /*u*/) { static_cast<void>(halo.interior_entries()); })},
      {"staggering", exchange_with([](FieldSpec& spec, HaloSpec& /*options*/) { spec.staggered = true; })},
      {"wall rules", exchange_with([](FieldSpec& spec, HaloSpec& /*options*/) { spec.walls = Wall::odd(); })},
      {"wall callbacks",
       exchange_with([=](FieldSpec& spec, HaloSpec& /*options*/) { spec.walls = callback; })},
      {"factors", exchange_with([](FieldSpec& spec, HaloSpec& /*options*/) {
         spec.factors = {-1, 1};
       })},
      {"one parity",
       exchange_with([](FieldSpec& /*spec*/, HaloSpec& options) { options.parity = Parity::even; })},
      {"sums along some axes", [=] { EXPECT_EQ(exact_sum(make(plain), {0}).front(), 4); }},
      {"redistribute", [=] {
         F v(owners, plain);
         redistribute(make(plain), v);
         EXPECT_EQ(sum(v), 16);
       }}};
  add_readers(operations, comm, 16, [=] { return make(plain); });
  return operations;
}

Operations on_particles(const Grid& grid, Memory memory) {
  const auto particles = std::make_shared<Particles>(grid, ParticleSpec{.reach = 0});
  std::vector<std::array<double, 2>> x{{0.5, 0.5}, {3.5, 3.5}};
  particles->migrate(x);
  particles->find_ghosts(x);
  const std::shared_ptr<double> array =
      memory == Memory::device
          ? device_array<double>(2)
          : std::shared_ptr<double>(new double[2]{1, 1},
                                    std::default_delete<double[]>());  // NOLINT(modernize-avoid-c-arrays)
  const auto entries = [array] { return std::span(array.get(), 2); };
  Operations operations{{"exchange", [=] { particles->exchange(entries()); }},
                        {"split exchange", [=] { particles->start_exchange(entries()).finish(); }},
                        {"accumulate", [=] { particles->accumulate(entries()); }}};
  add_readers(operations, grid.comm(), 4, [=] {
    std::span both = entries();
    return particles->field(both);
  });
  return operations;
}

Operations on_matrices(const Grid& grid, Memory memory) {
  const MatrixSpec spec{.rows = 4, .cols = 4, .block_rows = 1, .block_cols = 1};
  const auto size = static_cast<std::size_t>(storage_size(grid.processes(), spec));
  const auto with_matrix = [=](const auto& use) {
    return [=] {
      std::vector<double> on_host(size, 1);
      const auto on_gpu = device_array<double>(size);
      use(MatrixView<double>(
          grid.processes(), std::span(memory == Memory::device ? on_gpu.get() : on_host.data(), size), spec));
    };
  };
  return {{"redistribute", with_matrix([=](const auto& a) {
             Field<double> u(grid);
             redistribute(a, u);
             EXPECT_EQ(sum(u), 16);
           })},
          {"gather", with_matrix([=](const auto& a) { EXPECT_EQ(grid.comm().exact_sum(gather(a)), 16); })}};
}

std::vector<Operations> columns_on(const Comm& comm, Memory memory) {
  const Grid grid(comm, {.cells = {4, 4}, .periodic = {true, false}});
  const BlockGrid blocks(comm, Domain::box({4, 4}, {true, false}), {.block = {2, 2}});
  std::vector<int> ids(8);
  for (int next = 8 * comm.rank(); int& id : ids) id = next++;
  const IndexMap mesh(comm, {.owned = ids, .ghosts = {8 - ids[0]}});
  const FieldSpec spec{.ghosts = 1, .memory = memory};
  return {on_fields<Field<double>>(comm, grid, grid, spec),
          on_fields<BlockField<double>>(comm, blocks, blocks, spec),
          on_fields<Field<double>>(comm, mesh, IndexMap::shared(comm, {0}), {.memory = memory}),
          on_particles(grid, memory), on_matrices(grid, memory)};
}

std::string refusal_of(const std::function<void()>& operation) {
  try {
    operation();
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

TEST_F(Device, TheManualSaysWhatWorksWhere) {
  on_ranks({2}, [](const Comm& comm) {
    for (const Memory memory : {Memory::host, Memory::device}) {
      const std::string word = memory == Memory::host ? "host" : "GPU";
      const std::vector<Operations> columns = columns_on(comm, memory);
      std::ifstream page(TEST_MANUAL "/operations.md");
      std::size_t rows = 0;
      for (std::string line; std::getline(page, line);) {
        if (!line.starts_with("| ") || line.starts_with("| Operation")) continue;
        ++rows;
        const std::vector<std::string> cells = cells_of(line);
        if (!TEST_HDF5 && (cells[0] == "restart files" || cells[0] == "time series")) continue;
        for (std::size_t column = 0; column < columns.size(); ++column) {
          const std::string& cell = cells.at(column + 1);
          ASSERT_EQ(columns[column].contains(cells[0]), !cell.empty()) << line;
          const std::string refusal = cell.empty() ? "; " : refusal_of(columns[column].at(cells[0]));
          const bool as_said = cell.find(word) != std::string::npos ? refusal.empty()
                                                                    : refusal.find("; ") != std::string::npos;
          EXPECT_TRUE(as_said) << cells[0] << ", column " << column + 1 << ", " << word << ": " << refusal;
        }
      }
      EXPECT_EQ(rows, columns.front().size());
    }
  });
}

}  // namespace
}  // namespace haloport::test
