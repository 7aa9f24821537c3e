// The collective calls of a series.
#include "restart/read_fields.hpp"
#include "restart/series_file.hpp"
#include "restart/series_layout.hpp"
#include "restart/series_write.hpp"

#include <haloport/series.hpp>

#include <fcntl.h>

namespace haloport {

using namespace detail;

namespace {

template <class Void>
Comm ranks_for(const SeriesSpec& spec, const std::vector<BasicDataset<Void>>& datasets, const Comm& last) {
  if (spec.comm) return spec.comm;
  const Comm of_fields = comm_of_fields(datasets);
  return of_fields ? of_fields : last;
}

}  // namespace

Series::Series(std::filesystem::path path, SeriesSpec spec)
    : spec_(std::move(spec)),
      given_path_(std::move(path)),
      path_(given_path_.empty() ? given_path_ : std::filesystem::absolute(given_path_)) {}

void Series::append(double time, const std::vector<Saved>& datasets, const AppendSpec& spec) {
  last_comm_ = ranks_for(spec_, datasets, last_comm_);
  FileCall call("Series::append", last_comm_, given_path_, datasets, [&](Agreement& agreement) {
    agreement.same("the time is", number_text(time), "give every rank the same time");
    agreement.same("cut_back is", spec.cut_back, "give every rank the same AppendSpec");
    agreement.same("the options have the fingerprint", fingerprint_of(spec_),
                   "give every rank the same SeriesSpec, with the coordinates of the whole domain");
  });
  write_fields(call, datasets, [&] { return begin_step(call, *this, time, datasets, spec); });
}

double Series::read(std::int64_t step, const std::vector<Restored>& datasets) {
  last_comm_ = ranks_for(spec_, datasets, last_comm_);
  FileCall call("Series::read", last_comm_, given_path_, datasets, [&](Agreement& agreement) {
    agreement.same("the call reads", concat("step ", step), "give every rank the same step");
  });
  double time = 0;
  read_fields(call, path_, datasets, [&](const File& file) {
    auto series = std::make_unique<SeriesFile>(call.store(), path_, file);
    time = series->select(step);
    return series;
  });
  call.comm().broadcast(time, 0);
  return time;
}

std::vector<double> Series::times() const {
  const std::vector<Restored> none;
  FileCall call("Series::times", ranks_for(spec_, none, last_comm_), given_path_, none, [](Agreement&) {});
  std::vector<double> times;
  call.together([&] {
    const std::unique_ptr<File> file = call.comm().rank() == 0 ? File::open(path_, O_RDONLY) : nullptr;
    if (file && file->size() > 0) times = SeriesFile(call.store(), path_, *file).times();
  });
  call.comm().broadcast(times, 0);
  return times;
}

}  // namespace haloport
