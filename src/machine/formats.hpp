// Machines from and to text. Every reader throws an Error that names the file, the line and the cause.
#pragma once

#include "machine/model.hpp"

#include <string>
#include <string_view>

namespace haloport::topology {

/// Whether the text starts like `cluster:`, `torus:` or `mesh:`.
bool is_spec(std::string_view text);
Model read_spec(std::string_view spec);
/// Extents such as `8x8x16`.
Index read_extents(std::string_view text);
/// Sets the shape and the wrapping. An extent that ends in `m` does not wrap.
void read_torus_shape(std::string_view text, bool wraps, Model& model);

Model read_machine_file(const std::string& path);
std::string machine_file_text(const Model& model);

Model read_host_file(const std::string& path, int default_slots);
Model read_node_list(std::string_view nodes, std::string_view tasks_per_node);

/// Any of Slurm's forms. `name` chooses among those of a YAML file, and may be empty.
void read_topology(const std::string& path, const std::string& name, Model& model);

/// These two set the launch order of a torus.
void read_launch_order(std::string_view letters, Model& model);
void read_map_file(const std::string& path, Model& model);

}  // namespace haloport::topology
