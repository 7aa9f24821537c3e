#pragma once

#include <haloport/field.hpp>

#include <string>
#include <vector>

struct Panel {
  std::string title;
  const haloport::Field<double>* field;
};

/// Writes an SVG of the middle slice across the last axis of each 3D field, with the cuts between ranks.
/// Collective.
void draw_slices(const std::string& path, const std::vector<Panel>& panels);
