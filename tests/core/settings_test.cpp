#include "core/settings.hpp"

#include "support/expect_error.hpp"

#include <map>
#include <string>

namespace haloport::detail {
namespace {

Settings from_variables(const std::map<std::string, std::string>& variables) {
  return parse_settings(
      [&](const char* name) { return variables.contains(name) ? variables.at(name).c_str() : nullptr; });
}

TEST(Settings, DefaultToSharedMemoryAndNoTimeout) {
  const Settings settings = from_variables({{"HALOPORT_TIMEOUT", ""}});
  EXPECT_TRUE(settings.shared_memory);
  EXPECT_FALSE(settings.timeout);
  EXPECT_EQ(settings.shuffle, 0U);
  EXPECT_EQ(settings.launch.ranks, 1);
}

TEST(Settings, TakeValuesAsJobScriptsWriteThem) {
  const Settings settings = from_variables({{"HALOPORT_TRANSPORT", "MPI\r"},
                                            {"HALOPORT_TIMEOUT", " 2.5 "},
                                            {"HALOPORT_SHUFFLE", "12\r"},
                                            {"HALOPORT_MACHINE", "cluster:2x3\r"}});
  EXPECT_FALSE(settings.shared_memory);
  EXPECT_EQ(settings.timeout, 2.5);
  EXPECT_EQ(settings.shuffle, 12U);
  EXPECT_EQ(settings.machine, "cluster:2x3");
}

TEST(Settings, RefuseWhatIsNotUnderstood) {
  EXPECT_REFUSED(from_variables({{"HALOPORT_TRANSPORT", "shm"}}), "HALOPORT_TRANSPORT", "\"shm\"",
                 "auto or mpi");
  for (const char* seed : {"yes", "-1", "1.5"})
    EXPECT_REFUSED(from_variables({{"HALOPORT_SHUFFLE", seed}}), "HALOPORT_SHUFFLE", seed, "a seed");
  for (const char* timeout : {"soon", "10s", "-1", "0", "nan", "inf", "1,5"}) {
    EXPECT_REFUSED(from_variables({{"HALOPORT_TIMEOUT", timeout}}), "HALOPORT_TIMEOUT", timeout, "seconds");
  }
}

TEST(Settings, DiagnosisIsOffButForTheWarning) {
  const Settings usual = from_variables({});
  EXPECT_EQ(usual.warn_after, 120);
  EXPECT_FALSE(usual.check || usual.poison || usual.profile || usual.device_mpi);
  const Settings given = from_variables({{"HALOPORT_WARN_AFTER", "Never"},
                                         {"HALOPORT_CHECK", "ON\r"},
                                         {"HALOPORT_POISON", "0"},
                                         {"HALOPORT_PROFILE", "1"}});
  EXPECT_FALSE(given.warn_after);
  EXPECT_TRUE(given.check && !given.poison && given.profile);
  EXPECT_REFUSED(from_variables({{"HALOPORT_PROFILE", "out.txt"}}), "HALOPORT_PROFILE", "out.txt", "1 or 0");
}

TEST(Settings, ThresholdsAreSizesInBytes) {
  for (const char* const size : {"262144", "256K", "256k", "256 KiB\r", "256kB"})
    EXPECT_EQ(from_variables({{"HALOPORT_NETWORK_PIECE", size}}).thresholds.network_piece, 262144) << size;
  EXPECT_EQ(from_variables({{"HALOPORT_BUFFERS", "1G"}}).thresholds.buffers, 1 << 30);
  for (const char* const size : {"0", "1023", "-4K", "1.5M", "2G", "M", "4X", "99999999999999999999"})
    EXPECT_REFUSED(from_variables({{"HALOPORT_NODE_EAGER", size}}), "HALOPORT_NODE_EAGER", size,
                   "from 1K to 1G");
}

TEST(Settings, ABatchScriptAloneIsNoLaunch) {
  EXPECT_EQ(from_variables({{"SLURM_NTASKS", "64"}}).launch.ranks, 1);
  EXPECT_EQ(from_variables({{"SLURM_STEP_NUM_TASKS", "64"}}).launch.ranks, 64);
  EXPECT_EQ(from_variables({{"SLURM_STEP_NUM_TASKS", "1"}}).launch.variable, "");
  EXPECT_EQ(from_variables({{"SLURM_STEP_NUM_TASKS", "64"}, {"PMI_SIZE", "1"}}).launch.ranks, 1);
}

}  // namespace
}  // namespace haloport::detail
