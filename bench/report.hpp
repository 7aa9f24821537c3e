// Benchmark results for people and for programs.
#pragma once

#include "harness.hpp"

#include <span>
#include <string>

namespace haloport::bench {

std::string as_text(const Table& table);

/// The MPI's name and version, in one line.
std::string mpi_version();

std::string as_json(std::span<const Table> tables, int ranks, const std::string& mpi);

/// The `main` of a program that has one suite, and takes `--quick` and `--json`.
int run_alone(int argc, char** argv, std::vector<Table> (*suite)(const Harness&));

}  // namespace haloport::bench
