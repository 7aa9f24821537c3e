// Reading the line-based files that describe machines.
#pragma once

#include "core/function_ref.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace haloport::topology {

inline constexpr std::int64_t most_file_bytes = std::int64_t{1} << 28;

/// The UTF-8 no-break space. Text copied from a web page has it, and it would be invisible in a host's name.
inline constexpr std::string_view no_break = "\xc2\xa0";

/// With ordinary spaces in place of those.
std::string with_plain_spaces(std::string_view text);

/// Runs `work`, and puts `where` before the cause of an Error that it throws.
void with_context(detail::FunctionRef<std::string()> where, detail::FunctionRef<void()> work);

/// Throws, naming the file, if it cannot be read, is too large, or is not text.
std::string read_text(const std::string& path);

/// In each of these, `#` starts a comment, and a backslash at the end of a line joins the next one on.
enum class Syntax {
  plain,       ///< the joined line loses its indent; stored machine files rely on that
  slurm,       ///< it keeps its indent, and `\#` starts no comment
  host_file,   ///< as Slurm's, with Open MPI's `//` and `/* */`
  spreadsheet  ///< as plain, but an error value such as `#N/A` or `#REF!` is no comment
};

/// Visits each non-empty line, without its comment and outer blanks. The file and the line are added to an
/// Error from `visit`.
void for_each_text_line(const std::string& path, detail::FunctionRef<void(std::string_view, int)> visit,
                        Syntax syntax = Syntax::plain);

/// `"hosts", line 3`, or without the line if that is 0.
std::string file_position(const std::string& path, int line = 0);

/// `key=value`, or a bare word, which has no key.
struct Word {
  std::string key;  ///< in lower case
  std::string value;
};

/// Splits a line at blanks, except around `=`, around a comma and inside quotes. A key directly followed by
/// another key has an empty value. Throws if a key comes twice.
std::vector<Word> words_of(std::string_view line);

/// A whole number from `least` to `most`. `what` names it in the message.
int count_from(std::string_view text, std::string_view what, std::int64_t least, std::int64_t most);

/// The start of a user's text in quotes, so that a message stays short.
std::string excerpt(std::string_view text);

}  // namespace haloport::topology
