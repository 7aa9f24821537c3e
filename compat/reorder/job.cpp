#include "job.hpp"

#include "errors.hpp"

#include <haloport/sites.hpp>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <numeric>
#include <string>

namespace haloport::reorder {

namespace {

// Never destroyed, since a static object's destructor may still call MPI.
const Job* the_job = nullptr;

std::string setting(const char* name) {
  constexpr const char* blanks = " \t\r\n";
  const char* const raw = std::getenv(name);
  std::string value = raw != nullptr ? raw : "";
  value.erase(value.find_last_not_of(blanks) + 1);
  return value.erase(0, value.find_first_not_of(blanks));
}

bool is_on(const char* name) {
  std::string word = setting(name);
  std::ranges::transform(word, word.begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  if (word == "1" || word == "on" || word == "true" || word == "yes") return true;
  if (word.empty() || word == "0" || word == "off" || word == "false" || word == "no") return false;
  throw std::runtime_error(std::string(name) + " is \"" + setting(name) + "\"; set it to 1 or 0");
}

Job find_job() {
  const bool report = is_on("HALOPORT_REPORT");
  const Sites sites{Comm(MPI_COMM_WORLD)};
  // Making the Comm has refused any value that is no seed.
  const std::uint64_t shuffle = std::strtoull(setting("HALOPORT_SHUFFLE").c_str(), nullptr, 10);
  return {sites.machine(), sites.comm().size(), sites.comm().rank(), report, shuffle};
}

}  // namespace

void survey() noexcept {
  try {
    if (the_job == nullptr) the_job = new Job(find_job());
  } catch (const std::exception& error) {
    Comm().abort(cause_of(error));
  }
}

const Job* surveyed() noexcept { return the_job; }

std::vector<int> first_ranks(int count) {
  std::vector<int> ranks(static_cast<std::size_t>(count));
  std::iota(ranks.begin(), ranks.end(), 0);
  return ranks;
}

std::vector<int> translated(MPI_Comm from, std::span<const int> ranks, MPI_Comm to) {
  std::vector<int> numbers(ranks.size());
  MPI_Group source = MPI_GROUP_NULL;
  MPI_Group target = MPI_GROUP_NULL;
  check(PMPI_Comm_group(from, &source));
  check(PMPI_Comm_group(to, &target));
  const int code = PMPI_Group_translate_ranks(source, static_cast<int>(ranks.size()), ranks.data(), target,
                                              numbers.data());
  PMPI_Group_free(&source);
  PMPI_Group_free(&target);
  check(code);
  return numbers;
}

}  // namespace haloport::reorder

int MPI_Init(int* argc, char*** argv) {
  const int code = PMPI_Init(argc, argv);
  if (code == MPI_SUCCESS) haloport::reorder::survey();
  return code;
}

int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  const int code = PMPI_Init_thread(argc, argv, required, provided);
  if (code == MPI_SUCCESS) haloport::reorder::survey();
  return code;
}
