#include "spectral/pencil_fft.hpp"

#include <vector>

namespace hp = haloport;

namespace {

fftw_complex* complex_data(PencilFft::Modes& u) { return reinterpret_cast<fftw_complex*>(u.data()); }

std::shared_ptr<fftw_plan_s> owned(fftw_plan plan) { return {plan, fftw_destroy_plan}; }

// A rank that owns nothing has no plan.
void execute(const std::shared_ptr<fftw_plan_s>& plan) {
  if (plan) fftw_execute(plan.get());
}

}  // namespace

PencilFft::PencilFft(const hp::Comm& comm, std::int64_t n, unsigned effort) {
  int q = 1;
  for (int divisor = 2; divisor * divisor <= comm.size(); ++divisor) {
    if (comm.size() % divisor == 0) q = divisor;
  }
  const int p = comm.size() / q;
  const hp::Index modes{n, n, n / 2 + 1};
  points_ = hp::Field<double>(hp::Grid(comm, {.cells = {n, n, n}, .ranks = {p, q, 1}}));
  along_z_ = Modes(hp::Grid(comm, {.cells = modes, .ranks = {p, q, 1}}));
  in_z_ = plan_real(effort);
  if (!has_slabs()) {
    along_y_ = Modes(hp::Grid(comm, {.cells = modes, .ranks = {p, 1, q}}));
    z_to_y_ = hp::Redistribution(along_z_, along_y_, {.name = "z to y"});
    in_y_ = plan_complex(along_y_, 1, effort);
  }
  // Stored as (y, x, z), the transforms along x stay within a plane that fits the cache.
  const hp::Grid last(comm, {.cells = modes, .ranks = {1, p, q}});
  const std::int64_t row = std::max<std::int64_t>(last.owned().extent(2), 1);
  along_x_ = Modes(last, {.strides = {row, n * row, 1}});
  to_x_ = hp::Redistribution(before_x(), along_x_, {.name = "to x"});
  in_x_ = plan_complex(along_x_, 0, effort);
}

auto PencilFft::plan_real(unsigned effort) -> Transforms {
  if (points_.local().empty()) return {};
  const int repeated = has_slabs() ? 1 : 2;  // the axes that are not transformed
  std::vector<fftw_iodim64> there;
  std::vector<fftw_iodim64> back;
  for (int axis = 0; axis < 3; ++axis) {
    there.push_back({points_.local().extent(axis), points_.stride(axis), along_z_.stride(axis)});
    back.push_back({points_.local().extent(axis), along_z_.stride(axis), points_.stride(axis)});
  }
  return {owned(fftw_plan_guru64_dft_r2c(3 - repeated, there.data() + repeated, repeated, there.data(),
                                         points_.data(), complex_data(along_z_), effort)),
          owned(fftw_plan_guru64_dft_c2r(3 - repeated, back.data() + repeated, repeated, back.data(),
                                         complex_data(along_z_), points_.data(), effort))};
}

auto PencilFft::plan_complex(Modes& u, int axis, unsigned effort) -> Transforms {
  if (u.local().empty()) return {};
  std::vector<fftw_iodim64> loops;
  for (const int each : {axis, (axis + 1) % 3, (axis + 2) % 3})
    loops.push_back({u.local().extent(each), u.stride(each), u.stride(each)});
  const auto plan = [&](int sign) {
    return owned(fftw_plan_guru64_dft(1, loops.data(), 2, loops.data() + 1, complex_data(u), complex_data(u),
                                      sign, effort));
  };
  return {plan(FFTW_FORWARD), plan(FFTW_BACKWARD)};
}

void PencilFft::forward() {
  execute(in_z_.forward);
  if (!has_slabs()) z_to_y_.run(along_z_, along_y_);
  execute(in_y_.forward);
  to_x_.run(before_x(), along_x_);
  execute(in_x_.forward);
}

void PencilFft::backward() {
  execute(in_x_.backward);
  to_x_.reversed().run(along_x_, before_x());
  execute(in_y_.backward);
  if (!has_slabs()) z_to_y_.reversed().run(along_y_, along_z_);
  execute(in_z_.backward);
}
