// Finite volumes for a tracer in a solid rotation of the sphere.
#pragma once

#include "sphere.hpp"

#include <haloport/haloport.hpp>

using Tracer = haloport::BlockField<double>;

class Transport {
 public:
  /// The wind turns once about `axis` in a time of 2 pi. Tracers have two layers of ghosts. Collective.
  Transport(const haloport::BlockGrid& grid, const Sphere& sphere, const Vector3& axis);

  [[nodiscard]] const haloport::BlockField<double>& areas() const { return areas_; }
  /// A step of the third-order Runge-Kutta method of Shu and Osher.
  void step(Tracer& q, double time);

 private:
  // Sets `to` to `kept` times `base`, plus the rest of an Euler step from `from`.
  void stage(const Tracer& base, double kept, Tracer& from, Tracer& to, double time);

  int side_;
  haloport::BlockField<double> areas_;
  std::array<haloport::BlockField<double>, 2> winds_;  // the area that crosses each face in a unit of time
  std::array<Tracer, 2> stages_;
  haloport::Halo halo_;
};
