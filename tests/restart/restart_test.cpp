#include "restart/folder.hpp"
#include "support/expect_error.hpp"
#include "support/ghost_reference.hpp"

#include <haloport/hdf5.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <csignal>

namespace haloport::test {
namespace {

TEST(Restart, AListKeepsItsTemporariesAndNumbersAreReadWithoutAField) {
  in_a_folder([](const Comm& world, const fs::path& folder) {
    const Grid grid(world, {.cells = {7, 5}});
    const Field<double> u = numbered(grid, {.components = 2});
    std::vector<Saved> list;
    for (const int c : {0, 1}) {
      list.emplace_back("u" + std::to_string(c), u.component(c));
      list.emplace_back("n" + std::to_string(c), 40 + c);
    }
    write_hdf5(folder / "a.h5", list);
    int number = 0;
    read_hdf5(world, folder / "a.h5", {{"n0", number}});
    EXPECT_EQ(number, 40);
    Field<double> back(grid, {.components = 2});
    read_hdf5(folder / "a.h5", {{"u0", back.component(0)}, {"u1", back.component(1)}});
    EXPECT_TRUE(same_storage(back, u));
  });
}

TEST(Restart, RanksThatWriteOnePathAtOnceLeaveOneWholeFile) {
  in_a_folder([](const Comm& world, const fs::path& folder) {
    const Grid alone(world.split(world.rank()), {.cells = {300, 400}});
    const Field<double> u = numbered(alone, {}, 1e6 * world.rank());
    Field<double> back(alone, {});
    const auto write = [&] { write_hdf5(folder / "a.h5", {{"u", u}, {"rank", world.rank()}}); };
    world.in_turn(write);
    for (int round = 0; round < 10; ++round) {
      static_cast<void>(refuses(write, {}));
      world.barrier();
      int writer = -1;
      world.in_turn([&] { read_hdf5(folder / "a.h5", {{"u", back}, {"rank", writer}}); });
      EXPECT_TRUE(same_storage(back, numbered(alone, {}, 1e6 * writer)));
    }
  });
}

TEST(Restart, OfRanksThatWriteOtherDatasetsToOneNewFileAtOnceExactlyOneSucceeds) {
  in_a_folder([](const Comm& world, const fs::path& folder) {
    const Field<double> u = numbered(Grid(world.split(world.rank()), {.cells = {30, 40}}), {}, world.rank());
    const std::string name = std::to_string(world.rank());
    for (int round = 0; round < 30; ++round) {
      const fs::path path = folder / std::to_string(round);
      const bool wrote = !refuses([&] { write_hdf5(path, {{name, u}}); }, {});
      EXPECT_EQ(world.sum(wrote ? 1 : 0), 1);
      Field<double> back(u.grid());
      if (wrote) read_hdf5(path, {{name, back}});
      EXPECT_EQ(same_storage(back, u), wrote);
    }
    EXPECT_EQ(names_in(world, folder).size(), 30);
  });
}

TEST(Restart, AnyNameThatTheSystemTakesIsWrittenAndRead) {
  in_a_folder([](const Comm& world, const fs::path& folder) {
    const Field<double> u = numbered(Grid(world, {.cells = {7, 5}}), {});
    const Names names{"state_04:00:00.h5", "nfs:a.h5", "ufs:a.h5",
                      "a %d $b*\n\xff",    "-",        std::string(255, 'a')};
    const fs::path before = fs::current_path();
    fs::current_path(folder);
    for (const std::string& name : names) {
      write_hdf5(name, {{"u", u}});
      Field<double> back(u.grid());
      read_hdf5(folder / name, {{"u", back}});
      EXPECT_TRUE(same_storage(back, u)) << name;
    }
    fs::current_path(before);
    using namespace std::string_literals;
    EXPECT_REFUSED(write_hdf5(folder / "a\0b"s, {{"u", u}}), "the path has a null character");
    EXPECT_REFUSED(write_hdf5(folder / "a", {{"u\0v"s, u}}), "has a null character");
    EXPECT_REFUSED(write_hdf5(folder / "a/", {{"u", u}}), "not a regular file");
    EXPECT_EQ(names_in(world, folder), names);
  });
}

TEST(Restart, AFileThatHoldsMoreIsReplacedOnlyOnRequest) {
  in_a_folder([](const Comm& world, const fs::path& folder) {
    const fs::path path = folder / "a.h5";
    Field<double> u = numbered(Grid(world, {.cells = {7, 5}}), {});
    write_hdf5(path, {{"fields/u", u}, {"fields/v", u}, {"time", 1}});
    const std::string before = bytes_of(path);
    EXPECT_REFUSED(write_hdf5(path, {{"fields/u", u}}),
                   "holds dataset \"fields/v\", dataset \"time\", which would be lost", ".replace = true");
    EXPECT_REFUSED(write_hdf5(path, {{"fields", u}, {"time/now", 1}}), "group \"fields\"",
                   "dataset \"time\"");
    if (world.size() > 1) {
      EXPECT_REFUSED(write_hdf5(path, {{"u", u}}, {.replace = world.rank() == 0}), "the same WriteSpec");
    }
    EXPECT_TRUE(bytes_of(path) == before);
    write_hdf5(path, {{"/fields/u", 3}, {"./fields//v", u}, {"time", 0.5}, {"new", u}});
    write_hdf5(path, {{"u", u}}, {.replace = true});
    EXPECT_REFUSED(read_hdf5(path, {{"fields/v", u}}), "no dataset");

    for (const std::string& text :
         {std::string("notes"), std::string(5000, 'x'), before.substr(0, before.size() - 8)}) {
      if (world.rank() == 0) std::ofstream(path) << text;
      EXPECT_REFUSED(write_hdf5(path, {{"fields/u", u}, {"fields/v", u}, {"time", 1}}), "would be lost",
                     ".replace = true");
      EXPECT_REFUSED(read_hdf5(path, {{"fields/u", u}}),
                     text.size() == before.size() - 8 ? "truncated" : "signature");
      EXPECT_TRUE(bytes_of(path) == text);
      write_hdf5(path, {{"u", u}}, {.replace = true});
    }
    if (world.rank() == 0) fs::resize_file(path, 0);
    EXPECT_NO_THROW(write_hdf5(path, {{"v", u}}));
  });
}

TEST(Restart, TheUsersFilesBesideTheTargetAreKept) {
  in_a_folder([](const Comm& world, const fs::path& folder) {
    Names names{"a.h5.haloport-reference", "a.h5.haloport-123456789", "a.h5.haloport-partial",
                "a.h5.haloport-partial1/notes"};
    if (world.rank() == 0) {
      fs::create_directory(folder / "a.h5.haloport-partial1");
      for (const std::string& name : names) std::ofstream(folder / name) << name;
    }
    write_hdf5(folder / "a.h5", {{"u", numbered(Grid(world, {.cells = {7, 5}}), {})}});
    for (const std::string& name : names) EXPECT_EQ(bytes_of(folder / name), name);
    EXPECT_EQ(names_in(world, folder).size(), names.size() + 1);
  });
}

TEST(Restart, APipeALoopOfLinksAndAFileInUseAreRefused) {
  in_a_folder([](const Comm& world, const fs::path& folder) {
    Field<double> u = numbered(Grid(world, {.cells = {7, 5}}), {});
    if (world.rank() == 0) {
      mkfifo((folder / "pipe").c_str(), 0600);
      fs::create_symlink("loop", folder / "loop");
    }
    for (const char* name : {"pipe", "loop"})
      EXPECT_REFUSED(write_hdf5(folder / name, {{"u", u}}, {.replace = true}), "not a regular file");
    EXPECT_REFUSED(read_hdf5(folder / "pipe", {{"u", u}}), "not a regular file");

    write_hdf5(folder / "a.h5", {{"u", u}});
    const int writer = open((folder / "a.h5").c_str(), O_RDWR);
    if (world.any(world.rank() == 0 && flock(writer, LOCK_EX) == 0)) {
      EXPECT_REFUSED(write_hdf5(folder / "a.h5", {{"u", u}}), "open for writing");
    }
    close(writer);
  });
}

TEST(Restart, ThousandsOfNumbersComeBack) {
  in_a_folder([](const Comm& world, const fs::path& folder) {
    if (world.size() > 1) return;
    // So many that HDF5 drops some of their headers from its cache, and reads them back.
    std::vector<int> numbers(6000);
    std::vector<Saved> saved{{"u", Field<char>(Grid(world, {.cells = {3}}))}};
    std::vector<Restored> restored;
    for (int& number : numbers) {
      const std::string name = std::to_string(saved.size() % 3000) + "/" + std::to_string(saved.size());
      saved.emplace_back(name, static_cast<int>(saved.size()));
      restored.emplace_back(name, number);
    }
    write_hdf5(folder / "a.h5", saved);
    read_hdf5(world, folder / "a.h5", restored);
    for (std::size_t i = 0; i < numbers.size(); ++i) ASSERT_EQ(numbers[i], i + 1);
  });
}

TEST(Restart, RandomFieldsComeBackOnOtherRanksInOtherLayouts) {
  in_a_folder([](const Comm& world, const fs::path& folder) {
    for (int round = 0; round < 10; ++round) {
      const int writers = 1 + round % world.size();
      const HaloCase written = random_halo_case(static_cast<std::uint64_t>(round), writers, 400);
      const auto pass = [&](const Grid& grid, const HaloCase& problem, bool write) {
        TestArray array(problem, 0, grid.owned(),
                        static_cast<std::uint64_t>(grid.comm().rank()) + (write ? 0 : 50));
        const AnyField field(grid, {.size = array.element}, array.bytes.data(),
                             array.bytes.size() / array.element, array.spec);
        if (!write) array.write_owned(1);
        write ? write_hdf5(folder / "u.h5", {{"u", field}}) : read_hdf5(folder / "u.h5", {{"u", field}});
        EXPECT_TRUE(array.holds(0, TestArray::Filled::none, 0)) << describe(problem);
      };
      on_ranks({writers}, [&](const Comm& comm) { pass(Grid(comm, written.grid), written, true); });
      world.barrier();
      HaloCase read = written;
      read.fields[0].padded = true;
      read.fields[0].spec.ghosts = Index::filled(written.grid.cells.size(), 1);
      pass(Grid(world, {.cells = written.grid.cells}), read, false);
    }
  });
}

TEST(Restart, AFieldLargerThanTheWorkSpaceGoesInSlabs) {
  in_a_folder([](const Comm& world, const fs::path& folder) {
    if (world.size() > 4) return;
    const Grid grid(world, {.cells = {2, 130}, .ranks = {1, 0}});
    const Field<double> u = numbered(grid, {.components = 70000});
    write_hdf5(folder / "u.h5", {{"u", u}});
    Field<double> v(grid, u.spec());
    read_hdf5(folder / "u.h5", {{"u", v}});
    EXPECT_TRUE(same_storage(u, v));
  });
}

TEST(Restart, AWrongShapeTypeOrNameIsRefusedBeforeAnythingChanges) {
  in_a_folder([](const Comm& world, const fs::path& folder) {
    const fs::path path = folder / "state at 12:00.h5";
    const Grid grid(world, {.cells = {6, 4}, .periodic = {false, true}});
    const FieldSpec nodes{.ghosts = 1, .staggered = true, .owned_face = Side::high};
    write_hdf5(path, {{"u", numbered(grid, {})}, {"nodes", numbered(grid, nodes)}, {"time", 0.25}});

    Field<double> u(grid);
    double time = 0;
    int step = 0;
    const auto read = [&](const Restored& second) { read_hdf5(path, {{"time", time}, {"u", u}, second}); };
    Field<double> wrong(grid, {.staggered = true});
    EXPECT_REFUSED(read({"nodes", wrong}), "12:00.h5",
                   "float64 of shape (7, 4) from index (0, 1), but is read into float64 of shape (7, 4);");
    EXPECT_REFUSED(read({"nodes", Field<float>(grid, nodes)}), "holds float64", "into float32");
    EXPECT_REFUSED(read({"nodes", Field<double>(grid, {.components = 3})}), "(7, 4)", "(6, 4, 3)");
    EXPECT_REFUSED(read({"step", step}), "no dataset \"step\"");
    EXPECT_REFUSED(read({"u", wrong}), "needs a name of its own");
    EXPECT_REFUSED(read_hdf5(path, {{"time", time}}), "no field");
    EXPECT_REFUSED(read_hdf5(folder / "none.h5", {{"u", u}}), "none.h5", "No such file");
    if (world.rank() == 0) std::ofstream(folder / "text.h5") << std::string(5000, 'x');
    EXPECT_REFUSED(read_hdf5(folder / "text.h5", {{"u", u}}), "text.h5", "signature");
    EXPECT_EQ(time + max(u), 0);

    Field<double> right(grid, nodes);
    read({"nodes", right});
    EXPECT_EQ(time, 0.25);
    EXPECT_TRUE(same_storage(u, numbered(grid, {})) && same_storage(right, numbered(grid, nodes)));
  });
}

TEST(Restart, AFailedWriteLeavesTheEarlierFileAndNothingElse) {
  in_a_folder([](const Comm& world, const fs::path& folder) {
    const fs::path path = folder / "u.h5";
    const Grid grid(world, {.cells = {300, 300}});
    const Field<double> earlier = numbered(grid, {}, 1);
    Field<double> u = numbered(grid, {}, 2);
    write_hdf5(path, {{"u", earlier}});

    rlimit limit{};
    getrlimit(RLIMIT_FSIZE, &limit);
    const rlimit small{.rlim_cur = 100000, .rlim_max = limit.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    EXPECT_REFUSED(write_hdf5(path, {{"u", u}}), "u.h5", "File too large");
    setrlimit(RLIMIT_FSIZE, &limit);
    EXPECT_REFUSED(write_hdf5(path, {{"u", u}, {"u/inner", 1}}), R"(cannot create the dataset "u/inner")");
    EXPECT_REFUSED(write_hdf5(folder / "none" / "u.h5", {{"u", u}}), "No such file or directory");
    EXPECT_REFUSED(write_hdf5(folder, {{"u", u}}), "not a regular file");
    if (world.size() > 1) {
      EXPECT_REFUSED(write_hdf5(folder / std::to_string(world.rank()), {{"u", u}}), "the same path");
      EXPECT_REFUSED(
          write_hdf5(path, {{"u", u}, {"v", Field<int>(Grid(world.split(world.rank()), {.cells = {3}}))}}),
          "\"v\" lives on other ranks");
    }
    read_hdf5(path, {{"u", u}});
    EXPECT_TRUE(same_storage(u, earlier));
    EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
  });
}

TEST(Restart, LinksPermissionsAndExtendedAttributesOutliveAWrite) {
  in_a_folder([](const Comm& world, const fs::path& folder) {
    const Grid grid(world, {.cells = {3, 3}});
    const fs::path real = folder / "real.h5";
    constexpr fs::perms chosen = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_write;
    if (world.rank() == 0) fs::create_symlink("real.h5", folder / "link.h5");
    write_hdf5(folder / "link.h5", {{"u", numbered(grid, {}, 1)}});
    const std::string before = bytes_of(real);
    if (world.rank() == 0) {
      fs::permissions(real, chosen);
      fs::create_hard_link(real, folder / "backup.h5");
    }
    const bool tagged = world.all(setxattr(real.c_str(), "user.run", "7", 1, 0) == 0);
    write_hdf5(folder / "link.h5", {{"u", numbered(grid, {}, 2)}});
    EXPECT_TRUE(fs::is_symlink(folder / "link.h5"));
    EXPECT_EQ(fs::status(real).permissions(), chosen);
    EXPECT_TRUE(bytes_of(folder / "backup.h5") == before && bytes_of(real) != before);
    char run = 0;
    getxattr(real.c_str(), "user.run", &run, 1);
    EXPECT_EQ(run, tagged ? '7' : 0);
  });
}

// The halves of the tests in h5py_test.py, on a file in the working folder.
class Outside : public testing::Test {
 protected:
  Outside() {
    on_any_ranks([&](const Comm& comm) { world = comm; });
    grid = Grid(world, {.cells = {5, 4}});
    velocity = numbered(grid, {.ghosts = 1, .components = 2, .order = Order::column_major});
    wave = Field<std::complex<float>>(grid);
    wave.fill(
        [](const Index& at) { return std::complex(static_cast<float>(at[0]), static_cast<float>(at[1])); });
  }

  Comm world;
  Grid grid;
  Field<double> velocity;
  Field<std::complex<float>> wave;
};

TEST_F(Outside, Write) {
  EXPECT_NO_THROW(write_hdf5("state.h5", {{"flow/velocity", velocity}, {"ψ", wave}, {"step", 12}}));
}

TEST_F(Outside, DieInMidWrite) {
  const auto size = static_cast<std::size_t>(storage_size(grid, {}));
  void* const memory = mmap(nullptr, size, world.rank() == world.size() - 1 ? PROT_NONE : PROT_READ,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::signal(SIGSEGV, [](int /*signal*/) { std::raise(SIGKILL); });
  write_hdf5("state.h5",
             {{"first", wave}, {"unreadable", FieldView<char>(grid, {static_cast<char*>(memory), size})}},
             {.replace = true});
  ADD_FAILURE() << "the rank is still alive";
}

TEST_F(Outside, Read) {
  Field<double> u(grid, velocity.spec());
  Field<std::complex<float>> psi(grid);
  int step = 0;
  EXPECT_REFUSED(read_hdf5("state.h5", {{"ψ", psi}, {"title", step}}), "another kind of data", "int32");
  read_hdf5("state.h5", {{"flow/velocity", u}, {"ψ", psi}, {"step", step}});
  EXPECT_TRUE(same_storage(u, velocity) && std::ranges::equal(psi.storage(), wave.storage()));
  EXPECT_EQ(step, 12);

  read_hdf5("state.h5", {{"elsewhere", u}});
  EXPECT_EQ(sum(u), -sum(velocity));
  const auto read = [&](const char* name) {
    read_hdf5("state.h5", {{"flow/velocity", u}, {name, velocity}});
  };
  for (const char* name : {"unwritten", "half_written"}) EXPECT_REFUSED(read(name), name, "never written");
  for (const char* name : {"virtual", "external"}) EXPECT_REFUSED(read(name), name, "in other files");
  EXPECT_REFUSED(read("lzf"), "filter 32000");
  EXPECT_EQ(min(u), -431);
  EXPECT_REFUSED(read("damaged"), R"(cannot read "damaged")");
  EXPECT_REFUSED(read_hdf5("broken.h5", {{"u", u}}), R"(cannot open the dataset "u")");
}

TEST_F(Outside, KeepAdditions) {
  const auto write = [&](const char* path) { write_hdf5(path, {{"flow/velocity", velocity}}); };
  EXPECT_REFUSED(write("state.h5"), "the user block", R"(attribute "title" of "/")",
                 R"(attribute "solver" of "flow")", R"(attribute "units" of "flow/velocity")",
                 R"(attribute "first_index" of "flow/velocity")", R"(dataset "alias")", R"(group "empty")",
                 R"(link "soft")", R"(link "far")", R"(named type "real")", R"(the comment of "flow")");
  EXPECT_REFUSED(write("many.h5"), R"(dataset "0")", "and 5 more");
  EXPECT_NO_THROW(write("same.h5"));
}

}  // namespace
}  // namespace haloport::test
