#include "spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

namespace {

// Fading the signal in and out keeps each peak from pulling at its neighbours.
Curve faded(Curve signal) {
  const auto count = static_cast<double>(signal.values.size());
  for (std::size_t i = 0; i < signal.values.size(); ++i)
    signal.values[i] *= std::pow(std::sin(std::numbers::pi * (static_cast<double>(i) + 0.5) / count), 6);
  return signal;
}

double amplitude(const Curve& signal, double frequency) {
  const std::complex turn = std::polar(1.0, frequency * signal.step);
  std::complex<double> sum;
  for (const double value : signal.values) sum = sum * turn + value;
  return std::abs(sum) / static_cast<double>(signal.values.size());
}

double climb(const Curve& signal, double low, double high) {
  while (high - low > 1e-9) {
    const double third = (high - low) / 3;
    if (amplitude(signal, low + third) < amplitude(signal, high - third)) {
      low += third;
    } else {
      high -= third;
    }
  }
  return low;
}

}  // namespace

Curve spectrum(const Curve& signal, double highest) {
  const Curve smooth = faded(signal);
  const double duration = signal.step * static_cast<double>(signal.values.size());
  Curve amplitudes{signal.name, 0, std::numbers::pi / duration, {}};
  for (int i = 0; i * amplitudes.step <= highest; ++i)
    amplitudes.values.push_back(amplitude(smooth, i * amplitudes.step));
  return amplitudes;
}

std::vector<double> resonances(const Curve& signal, const Curve& amplitudes) {
  const Curve smooth = faded(signal);
  const std::vector<double>& a = amplitudes.values;
  const double threshold = 0.005 * *std::ranges::max_element(a);  // above the ripples that fading leaves
  std::vector<double> found;
  for (std::size_t i = 1; i + 1 < a.size(); ++i) {
    const double frequency = static_cast<double>(i) * amplitudes.step;
    if (a[i] > threshold && a[i] > a[i - 1] && a[i] >= a[i + 1])
      found.push_back(climb(smooth, frequency - amplitudes.step, frequency + amplitudes.step));
  }
  return found;
}
