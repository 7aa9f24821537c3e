#pragma once

#include "links.hpp"

#include <haloport/halo.hpp>

/// Component 3 * spin + colour. Axis 3 is time, along which it is antiperiodic.
using Quark = hp::Field<Complex>;
inline constexpr int quark_components = 12;

/// Zero everywhere.
[[nodiscard]] Quark make_quark(const hp::Grid& grid);

/// Wilson's Dirac operator D = (4 + mass) - H / 2, in which H hops between even and odd sites:
///
///     H q(x) = sum over mu of (1 - gamma_mu) U(x, mu) q(x + mu) + (1 + gamma_mu) U(x - mu, mu)^-1 q(x - mu)
///
/// In blocks of two spins, gamma_mu is ((0, e), (e^-1, 0)), with e = -i sigma_mu in space and 1 in time.
class Wilson {
 public:
  struct Solution {
    Quark quark;
    int iterations = 0;
  };

  /// Collective.
  Wilson(Links links, double mass);

  /// Solves D q = source, for a source on even sites. Collective.
  [[nodiscard]] Solution solve(const Quark& source);

 private:
  enum class Form { plain, adjoint };

  void hop(Form form, hp::Parity target, Quark& in, Quark& out);
  void apply_even(Form form, Quark& in, Quark& out);

  Links links_;
  double kappa_;
  Quark odd_;
  hp::Halo even_halo_;
  hp::Halo odd_halo_;
};
