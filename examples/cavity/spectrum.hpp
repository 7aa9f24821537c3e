#pragma once

#include "common/picture.hpp"

#include <vector>

/// The amplitudes in a signal at angular frequencies up to `highest`.
[[nodiscard]] Curve spectrum(const Curve& signal, double highest);

/// The frequencies of the peaks in a signal's spectrum, lowest first, to far less than its step.
[[nodiscard]] std::vector<double> resonances(const Curve& signal, const Curve& amplitudes);
