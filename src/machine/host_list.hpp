// Slurm's notation for lists of hosts and of counts.
#pragma once

#include "core/function_ref.hpp"
#include "machine/table.hpp"

#include <string>
#include <string_view>

namespace haloport::topology {

/// Visits the names in a list such as `a,b[001,003],r[0-1]n[1-2]`, in order and with repeats. Throws before
/// the first visit if the list is malformed or has more than `max_machine_nodes` names.
void for_each_host(std::string_view list, detail::FunctionRef<void(const std::string&)> visit);

/// `2(x3),1` is 2 2 2 1.
Table<int> expand_counts(std::string_view list);

/// Throws unless `name` can stand as one word in every file that we write.
void check_name(std::string_view name);

/// Whether `name` is letters, digits, dots, dashes and underscores, and starts with a letter or a digit.
bool has_host_characters(std::string_view name);

/// Throws unless `has_host_characters(name)`. Also throws on a plain number, but not on an IPv4 address.
void check_host_name(std::string_view name);

}  // namespace haloport::topology
