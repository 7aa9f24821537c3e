#include "wilson.hpp"

#include <haloport/field_sums.hpp>

#include <stdexcept>
#include <utility>

namespace {

using Spinor = std::array<Colours, 4>;

// A row of a gamma matrix has one entry. The upper two rows fix the others, since the matrix is Hermitian.
struct GammaRow {
  std::size_t column;
  Complex entry;
};
constexpr Complex unit_i{0, 1};
constexpr std::array<std::array<GammaRow, 2>, 4> gammas{
    {{{{3, -unit_i}, {2, -unit_i}}}, {{{3, -1}, {2, 1}}}, {{{2, -unit_i}, {3, unit_i}}}, {{{2, 1}, {3, 1}}}}};

// Adds (1 + sign gamma_mu) link q. That matrix has rank two, so the link turns only two spins.
void add_hop(Spinor& sum, double sign, int mu, const Su3& link, const Complex* q) {
  for (std::size_t spin = 0; spin < 2; ++spin) {
    const auto [lower, entry] = gammas[static_cast<std::size_t>(mu)][spin];
    const Complex phase = sign * entry;
    Colours half;
    for (std::size_t c = 0; c < 3; ++c) half[c] = q[3 * spin + c] + times(phase, q[3 * lower + c]);
    half = times(link, half);
    for (std::size_t c = 0; c < 3; ++c) {
      sum[spin][c] += half[c];
      sum[lower][c] += times(std::conj(phase), half[c]);
    }
  }
}

// Parity belongs to the global index: a rank's first site may be odd.
template <class Visit>
void for_each_site(const hp::Grid& grid, const hp::LocalBox& box, hp::Parity parity, const Visit& visit) {
  std::int64_t offset = parity == hp::Parity::odd ? 1 : 0;
  for (const std::int64_t first : grid.owned().start) offset += first;
  hp::LocalBox rows = box;
  rows.stop[3] = rows.start[3] + 1;
  for (hp::LocalIndex x : rows) {
    for (x[3] += (offset + x[0] + x[1] + x[2] + x[3]) % 2; x[3] < box.stop[3]; x[3] += 2) visit(x);
  }
}

// y = a x + b y on even sites.
void combine(double a, const Quark& x, double b, Quark& y) {
  for_each_site(y.grid(), y.local(), hp::Parity::even, [&](const hp::LocalIndex& site) {
    const Complex* from = &x(site);
    Complex* to = &y(site);
    for (int i = 0; i < quark_components; ++i) to[i] = a * from[i] + b * to[i];
  });
}

// Exact, so that every rank count takes the same steps and stops at the same one.
double squared_norm(const Quark& q) { return hp::exact_dot(q, q).real(); }

}  // namespace

Quark make_quark(const hp::Grid& grid) {
  return Quark(grid, {.ghosts = 1, .components = quark_components, .factors = {1, 1, 1, -1}});
}

Wilson::Wilson(Links links, double mass)
    : links_(std::move(links)),
      kappa_(1 / (8 + 2 * mass)),
      odd_(make_quark(links_.grid())),
      even_halo_({.stencil = hp::Stencil::star, .name = "even", .parity = hp::Parity::even}, odd_),
      odd_halo_({.stencil = hp::Stencil::star, .name = "odd", .parity = hp::Parity::odd}, odd_) {}

// out = kappa H in, on the target's sites. It reads only the others, so both may be one field.
void Wilson::hop(Form form, hp::Parity target, Quark& in, Quark& out) {
  const double sign = form == Form::plain ? 1 : -1;
  const hp::Index quark_step{in.stride(0), in.stride(1), in.stride(2), in.stride(3)};
  const hp::Index link_step{links_.stride(0), links_.stride(1), links_.stride(2), links_.stride(3)};
  const auto update = [&](const hp::LocalIndex& x) {
    const Complex* q = &in(x);
    const Su3* u = &links_(x);
    Spinor sum{};
    for (int mu = 0; mu < 4; ++mu) {
      add_hop(sum, -sign, mu, u[mu], q + quark_step[mu]);
      add_hop(sum, sign, mu, adjoint(u[mu - link_step[mu]]), q - quark_step[mu]);
    }
    Complex* to = &out(x);
    for (const Colours& spin : sum) {
      for (const Complex& value : spin) *to++ = kappa_ * value;
    }
  };

  hp::PendingExchange pending = (target == hp::Parity::even ? odd_halo_ : even_halo_).start(in);
  for_each_site(in.grid(), pending.interior(), target, update);  // while the ghosts travel
  pending.finish();
  for (const hp::LocalBox& rim : pending.rims()) for_each_site(in.grid(), rim, target, update);
}

// What is left of D when the odd sites are eliminated: M = 1 - (kappa H)^2.
void Wilson::apply_even(Form form, Quark& in, Quark& out) {
  hop(form, hp::Parity::odd, in, odd_);
  hop(form, hp::Parity::even, odd_, out);
  combine(1, in, -1, out);
}

// Conjugate gradients on the normal equations of M q = 2 kappa source, since M is not Hermitian.
Wilson::Solution Wilson::solve(const Quark& source) {
  constexpr double tolerance = 1e-12;
  constexpr int most_iterations = 10000;
  Quark q = make_quark(source.grid());
  Quark residual = q;
  Quark gradient = q;
  Quark direction = q;
  Quark image = q;

  combine(2 * kappa_, source, 0, residual);
  apply_even(Form::adjoint, residual, direction);
  double slope = squared_norm(direction);
  const double goal = tolerance * tolerance * slope;
  int iterations = 0;
  while (slope > goal) {
    if (++iterations > most_iterations)
      throw std::runtime_error("qcd: the solver does not converge; give a larger --mass");
    apply_even(Form::plain, direction, image);
    const double step = slope / squared_norm(image);
    combine(step, direction, 1, q);
    combine(-step, image, 1, residual);
    apply_even(Form::adjoint, residual, gradient);
    const double old_slope = std::exchange(slope, squared_norm(gradient));
    combine(1, gradient, slope / old_slope, direction);
  }
  hop(Form::plain, hp::Parity::odd, q, q);
  return {std::move(q), iterations};
}
