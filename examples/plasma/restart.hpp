#pragma once

#include <haloport/field.hpp>

#include <string>

/// Throws in a build without HDF5, so that a run can fail before it starts.
void require_restart_files();

/// Collective.
void save_state(const std::string& path, const haloport::Field<double>& f, int step);

/// Fills `f`, whatever ranks saved it, and returns its step. Collective.
[[nodiscard]] int load_state(const std::string& path, haloport::Field<double>& f);
