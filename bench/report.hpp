// Benchmark results for people and for programs.
#pragma once

#include "harness.hpp"

#include <span>
#include <string>

namespace haloport::bench {

std::string as_text(const Table& table);

std::string as_json(std::span<const Table> tables, int ranks, const std::string& mpi);

}  // namespace haloport::bench
