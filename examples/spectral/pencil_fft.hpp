// A real FFT in 3D, made of FFTW's serial transforms and Haloport's redistributions.
#pragma once

#include <haloport/haloport.hpp>

#include <fftw3.h>

#include <complex>
#include <memory>

/// The ranks form a P x Q grid. Each transform runs along the axis that no rank cuts at the time: z, then y,
/// then x. With Q = 1 the pencils are slabs, and one redistribution is enough.
class PencilFft {
 public:
  using Modes = haloport::Field<std::complex<double>>;

  /// For n^3 points. `effort` is FFTW's, such as `FFTW_MEASURE`. Collective.
  PencilFft(const haloport::Comm& comm, std::int64_t n, unsigned effort);

  [[nodiscard]] haloport::Field<double>& points() { return points_; }
  /// n x n x (n/2 + 1), in FFTW's order.
  [[nodiscard]] Modes& modes() { return along_x_; }

  void forward();
  /// It overwrites the modes, and gives n^3 times the points.
  void backward();

 private:
  struct Transforms {
    std::shared_ptr<fftw_plan_s> forward;
    std::shared_ptr<fftw_plan_s> backward;
  };

  [[nodiscard]] bool has_slabs() const { return points_.grid().ranks()[1] == 1; }
  [[nodiscard]] Modes& before_x() { return has_slabs() ? along_z_ : along_y_; }
  static Transforms plan_complex(Modes& u, int axis, unsigned effort);
  Transforms plan_real(unsigned effort);

  haloport::Field<double> points_;
  Modes along_z_;
  Modes along_y_;
  Modes along_x_;
  haloport::Redistribution z_to_y_;
  haloport::Redistribution to_x_;
  Transforms in_z_;
  Transforms in_y_;
  Transforms in_x_;
};
