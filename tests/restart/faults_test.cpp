// Writes and reads on disks that fail.
#include "restart/folder.hpp"
#include "support/expect_error.hpp"
#include "support/file_faults.hpp"

#include <haloport/hdf5.hpp>

#include <cerrno>
#include <cstring>

namespace haloport::test {
namespace {

constexpr int every_rank = -1;

struct Outcome {
  bool struck = false;  // on any rank
  std::string error{};
};

// Runs a collective call with a fault on one rank or on all, and checks that all ranks get one outcome.
Outcome with_fault(const Comm& comm, int rank, FileFault fault, const std::function<void()>& call) {
  Outcome outcome;
  if (*fault.folder == '\0') fault.folder = "/files-";
  if (rank == every_rank || rank == comm.rank()) set_file_fault(fault);
  try {
    call();
  } catch (const Error& error) {
    outcome.error = error.what();
  }
  outcome.struck = comm.any(set_file_fault({}) > 0);
  std::string first = outcome.error;
  comm.broadcast(first);
  EXPECT_EQ(outcome.error, first);
  return outcome;
}

// A file of one state, and another state to write over it.
struct Checkpoint {
  Checkpoint(const Comm& its_comm, const fs::path& folder)
      : comm(its_comm), path(folder / "u.h5"), grid(comm, {.cells = {30, 41}}) {
    write(1);
  }

  [[nodiscard]] Field<double> state(int step) const { return numbered(grid, {.components = 2}, 1e4 * step); }
  void write(int step) const { write_hdf5(path, {{"step", step}, {"fields/u", state(step)}}); }

  // The step of the file, whose field must be that step's.
  [[nodiscard]] int read() const {
    int step = 0;
    Field<double> u = state(0);
    read_hdf5(path, {{"step", step}, {"fields/u", u}});
    EXPECT_TRUE(same_storage(u, state(step)));
    return step;
  }

  Comm comm;
  fs::path path;
  Grid grid;
};

void on_checkpoints(std::initializer_list<int> sizes, const std::function<void(const Checkpoint&)>& body) {
  on_ranks(sizes, [&](const Comm& ranks) {
    with_a_folder(ranks, [&](const Comm& comm, const fs::path& folder) { body(Checkpoint(comm, folder)); });
  });
}

bool mentions(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

// Lets the first call of a kind fail, then the second, and so on, until the write makes no more of them.
void fail_each_call(const Checkpoint& file, int rank, FileFault fault) {
  for (;; ++fault.after) {
    SCOPED_TRACE(testing::Message() << fault.call << " " << fault.after << " on rank " << rank);
    const Outcome outcome = with_fault(file.comm, rank, fault, [&] { file.write(2); });
    EXPECT_EQ(names_in(file.comm, file.path.parent_path()), Names{"u.h5"});
    if (!outcome.struck) break;
    EXPECT_PRED2(mentions, outcome.error, std::strerror(fault.error > 0 ? fault.error : ENOSPC));
    const bool replaced = mentions(outcome.error, "the new file is in place");
    EXPECT_EQ(file.read(), replaced ? 2 : 1);
    if (replaced) file.write(1);
  }
  EXPECT_GT(fault.after, 0) << fault.call << " never failed on rank " << rank;
  EXPECT_EQ(file.read(), 2);
  file.write(1);
}

TEST(Faults, AWriteThrowsOnAllRanksAndKeepsTheEarlierFileWhicheverCallFails) {
  on_checkpoints({1, 2, 3, 4, 5, 6}, [](const Checkpoint& file) {
    for (const FileFault& fault : {FileFault{"write", ENOSPC},
                                   {"write", no_transfer},
                                   {"sync", EDQUOT},
                                   {"open", EIO},
                                   {"close", EDQUOT, 0, "/haloport-partial-"}}) {
      fail_each_call(file, file.comm.size() - 1, fault);
    }
  });
  on_checkpoints({3}, [](const Checkpoint& file) {
    for (const FileFault& fault : {FileFault{"write", EIO},
                                   {"read", EIO},
                                   {"stat", EIO},
                                   {"truncate", EDQUOT},
                                   {"mkdir", ENOSPC},
                                   {"rename", EIO},
                                   {"sync", EIO},
                                   {"sync_folder", EIO}}) {
      fail_each_call(file, every_rank, fault);
    }
  });
}

TEST(Faults, AReadThrowsOnAllRanksWhicheverCallFails) {
  on_checkpoints({1, 2, 4, 6}, [](const Checkpoint& file) {
    for (const int rank : std::set{0, file.comm.size() - 1}) {
      for (FileFault fault : {FileFault{"read", EIO}, {"read", no_transfer}, {"open", EIO}}) {
        for (;; ++fault.after) {
          int step = 0;
          Field<double> u = file.state(0);
          const Outcome outcome = with_fault(file.comm, rank, fault, [&] {
            read_hdf5(file.path, {{"step", step}, {"fields/u", u}});
          });
          EXPECT_EQ(step, outcome.struck ? 0 : 1);
          if (!outcome.struck) break;
          EXPECT_PRED2(mentions, outcome.error, fault.error == EIO ? std::strerror(EIO) : "ends before");
        }
        EXPECT_GT(fault.after, 0);
      }
    }
  });
}

TEST(Faults, ShortTransfersAndMissingFeaturesDoNoHarm) {
  on_checkpoints({1, 4}, [](const Checkpoint& file) {
    std::vector<FileFault> faults{
        {"write", short_transfers}, {"read", short_transfers}, {"sync_folder", EINVAL}};
    for (const int error : {524, ENOLCK, ENOSYS, EOPNOTSUPP})
      faults.insert(faults.end(), {{"lock", error}, {"allocate", error}});
    int step = 1;
    for (const FileFault& fault : faults) {
      const Outcome outcome = with_fault(file.comm, every_rank, fault, [&] {
        file.write(++step);
        EXPECT_EQ(file.read(), step);
      });
      EXPECT_EQ(outcome.error, "") << fault.call << " " << fault.error;
    }
  });
}

TEST(Faults, RanksThatDoNotSeeTheFileGoThroughThoseThatDo) {
  on_checkpoints({2, 5}, [](const Checkpoint& file) {
    const Outcome outcome = with_fault(file.comm, 1, {"open", ENOENT}, [&] {
      file.write(2);
      EXPECT_EQ(file.read(), 2);
    });
    EXPECT_TRUE(outcome.struck);
    EXPECT_EQ(outcome.error, "");
  });
}

// What a hook does to the file in mid-call.
std::function<void()> meanwhile;
void run_meanwhile() { meanwhile(); }

TEST(Faults, AReadNeverMixesTwoVersionsOfAFile) {
  on_checkpoints({3}, [](const Checkpoint& file) {
    const fs::path newer = file.path.parent_path() / "newer.h5";
    write_hdf5(newer, {{"step", 2}, {"fields/u", file.state(2)}});
    meanwhile = [&] { fs::rename(newer, file.path); };
    const FileFault fault{.call = "read", .hook = run_meanwhile};
    EXPECT_EQ(with_fault(file.comm, 0, fault, [&] { EXPECT_EQ(file.read(), 1); }).error, "");
    EXPECT_EQ(file.read(), 2);

    meanwhile = [&] { std::ofstream(file.path, std::ios::app) << "more"; };
    EXPECT_PRED2(mentions, with_fault(file.comm, 2, fault, [&] { std::ignore = file.read(); }).error,
                 "changed while it was read");
  });
}

TEST(Faults, AWriteThatAnotherOvertakesFailsAndLeavesTheOthersFile) {
  on_checkpoints({1}, [](const Checkpoint& file) {
    meanwhile = [&] { write_hdf5(file.path, {{"step", 3}, {"fields/u", file.state(3)}, {"extra", 7}}); };
    const Outcome outcome =
        with_fault(file.comm, 0, {.call = "sync", .hook = run_meanwhile}, [&] { file.write(2); });
    EXPECT_PRED2(mentions, outcome.error, "another job");
    EXPECT_EQ(file.read(), 3);
    EXPECT_EQ(names_in(file.comm, file.path.parent_path()), Names{"u.h5"});
  });
}

TEST(Faults, AWriteDoesNotListItsFolder) {
  on_checkpoints({1}, [](const Checkpoint& file) {
    for (int i = 0; i < 100; ++i) std::ofstream(file.path.parent_path() / std::to_string(i)) << i;
    const FileFault fiftieth_name{.call = "list", .after = 50, .hook = [] {}};
    EXPECT_FALSE(with_fault(file.comm, 0, fiftieth_name, [&] { file.write(2); }).struck);
    EXPECT_EQ(file.read(), 2);
  });
}

// The working folder is on a disk of 1 MiB.
TEST(SmallDisk, AWriteThatDoesNotFitThrowsAndFreesItsRoom) {
  on_checkpoints({1, 2, 3, 4, 5, 6}, [](const Checkpoint& file) {
    const Field<double> large = numbered(Grid(file.comm, {.cells = {400, 400}}), {});
    EXPECT_REFUSED(write_hdf5(file.path, {{"step", 2}, {"fields/u", large}}), "No space left", "make room");
    EXPECT_EQ(names_in(file.comm, file.path.parent_path()), Names{"u.h5"});
    EXPECT_EQ(file.read(), 1);
    file.write(3);
    EXPECT_EQ(file.read(), 3);
  });
}

}  // namespace
}  // namespace haloport::test
