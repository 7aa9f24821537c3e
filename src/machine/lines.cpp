#include "machine/lines.hpp"

#include "core/parse.hpp"
#include "core/text.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

namespace haloport::topology {

using detail::concat;
using detail::fail;

namespace {

constexpr std::size_t most_words_with_keys = 64;

// Each language has its own error values. All are in capitals, and fill their cell.
bool starts_with_error_value(std::string_view text) {
  const std::string_view cell = text.substr(0, text.find_first_of("\t;,\""));
  return cell.size() > 2 && cell.find_first_of(" abcdefghijklmnopqrstuvwxyz") == std::string_view::npos &&
         cell[1] >= 'A' && cell[1] <= 'Z';
}

// Takes the first line off `text`, without its comment and outer blanks. Slurm keeps the indent.
std::string_view take_line(std::string_view& text, Syntax syntax) {
  const auto length = static_cast<std::size_t>(
      std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin());
  std::string_view line = text.substr(0, length);
  text.remove_prefix(length);
  text.remove_prefix(text.starts_with("\r\n") ? 2 : text.empty() ? 0 : 1);
  // Strip a byte order mark from any line, since files may have been concatenated.
  if (constexpr std::string_view mark = "\xef\xbb\xbf"; line.starts_with(mark))
    line.remove_prefix(mark.size());
  const bool is_slurms = syntax == Syntax::slurm || syntax == Syntax::host_file;
  // To Slurm, \# is a character of a name. Taking it for a comment would join the next line on.
  std::size_t hash = line.find('#');
  while (is_slurms && hash != std::string_view::npos && hash > 0 && line[hash - 1] == '\\')
    hash = line.find('#', hash + 1);
  if (hash != std::string_view::npos &&
      !(syntax == Syntax::spreadsheet && starts_with_error_value(line.substr(hash))))
    line = line.substr(0, hash);
  return is_slurms ? line.substr(0, line.find_last_not_of(" \t") + 1) : detail::trimmed(line);
}

// Replaces `//` and `/* */` comments with blanks, keeping their line breaks.
void blank_slash_comments(std::string& text, const std::string& path) {
  for (std::size_t at = text.find_first_of("#/"); at < text.size(); at = text.find_first_of("#/", at)) {
    std::size_t end = at + 1;
    if (text.compare(at, 2, "/*") == 0) {
      end = text.find("*/", at + 2);
      if (end == std::string::npos) fail(file_position(path), ": a /* has no */ after it");
      end += 2;
    } else if (text[at] == '#' || text.compare(at, 2, "//") == 0) {
      end = std::min(text.find_first_of("\r\n", at), text.size());
    } else {
      ++at;
    }
    for (; at < end; ++at) text[at] = text[at] == '\n' || text[at] == '\r' ? text[at] : ' ';
  }
}

bool starts_with_key(std::string_view text) {
  const std::size_t end = text.find_first_not_of(" \t", text.find_first_of(" \t="));
  return end != std::string_view::npos && text[end] == '=';
}

std::string take_word(std::string_view& text, std::string_view stops) {
  std::string word;
  do {
    const std::size_t length = std::min(text.find_first_of(stops), text.size());
    word += text.substr(0, length);
    text = detail::trimmed(text.substr(length));
  } while (!text.empty() && (word.ends_with(',') || text.starts_with(',')) && !starts_with_key(text));
  return word;
}

// `text` follows the `=`.
std::string take_value(std::string_view& text) {
  const bool spaced = text.starts_with(' ') || text.starts_with('\t');
  text = detail::trimmed(text);
  if (spaced && starts_with_key(text)) return "";
  std::string value = take_word(text, " \t");
  if (!value.starts_with('"')) return value;
  const auto closed = [&] { return value.size() > 1 && value.ends_with('"'); };
  while (!closed() && !text.empty() && !starts_with_key(text)) value += " " + take_word(text, " \t");
  return closed() ? value.substr(1, value.size() - 2) : value;
}

}  // namespace

void with_context(detail::FunctionRef<std::string()> where, detail::FunctionRef<void()> work) {
  try {
    work();
  } catch (const Error& error) {
    fail(where(), ": ", error.cause());
  }
}

std::string file_position(const std::string& path, int line) {
  return line > 0 ? concat(detail::quoted(path), ", line ", line) : detail::quoted(path);
}

std::string read_text(const std::string& path) {
  const auto check_length = [&](std::uintmax_t bytes) {
    if (bytes > most_file_bytes)
      fail(file_position(path), ": the file is larger than the limit of ", most_file_bytes >> 20, " MiB");
  };
  if (struct stat status{}; stat(path.c_str(), &status) == 0)
    check_length(static_cast<std::uintmax_t>(status.st_size));

  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  std::string text;
  std::array<char, 1 << 16> buffer{};
  while (const std::size_t count = file ? std::fread(buffer.data(), 1, buffer.size(), file.get()) : 0) {
    if (std::memchr(buffer.data(), 0, count) != nullptr)
      fail(file_position(path), ": the file is binary or UTF-16; save it as ASCII or UTF-8 text");
    check_length(text.size() + count);
    text.append(buffer.data(), count);
  }
  if (!file || std::ferror(file.get()) != 0) {
    const std::string cause = std::strerror(errno);
    fail("cannot read ", file_position(path), ": ", cause);
  }
  return text;
}

std::string with_plain_spaces(std::string_view text) {
  std::string plain;
  for (std::size_t at = text.find(no_break); at != std::string_view::npos; at = text.find(no_break)) {
    plain.append(text.substr(0, at)) += ' ';
    text.remove_prefix(at + no_break.size());
  }
  return plain.append(text);
}

void for_each_text_line(const std::string& path, detail::FunctionRef<void(std::string_view, int)> visit,
                        Syntax syntax) {
  std::string text = with_plain_spaces(read_text(path));
  if (syntax == Syntax::host_file) blank_slash_comments(text, path);
  std::string_view rest = text;
  std::string line;
  for (int lines = 0; !rest.empty();) {
    const int first = ++lines;
    for (line = take_line(rest, syntax); line.ends_with('\\'); ++lines) {
      line.pop_back();
      line += take_line(rest, syntax);
    }
    if (const std::string_view said = detail::trimmed(line); !said.empty())
      with_context([&] { return file_position(path, first); }, [&] { visit(said, first); });
  }
}

std::vector<Word> words_of(std::string_view line) {
  std::vector<Word> words;
  std::vector<std::string> keys;
  while (!line.empty()) {
    Word word{.key = {}, .value = take_word(line, " \t=")};
    if (line.starts_with('=')) {
      if (word.value.empty()) fail("an = has no key before it");
      line.remove_prefix(1);
      word = {detail::lower_case(word.value), take_value(line)};
      if (std::ranges::count(keys, word.key) > 0) fail(excerpt(word.key), " is given twice");
      if (keys.size() < most_words_with_keys) keys.push_back(word.key);
    }
    words.push_back(std::move(word));
  }
  return words;
}

int count_from(std::string_view text, std::string_view what, std::int64_t least, std::int64_t most) {
  const std::optional<std::int64_t> value = detail::parse_number<std::int64_t>(detail::trimmed(text));
  if (!value || *value < least || *value > most)
    fail(what, " is ", excerpt(text), ", but must be a whole number from ", least, " to ", most);
  return static_cast<int>(*value);
}

std::string excerpt(std::string_view text) {
  std::size_t length = 80;
  if (text.size() <= length) return detail::quoted(text);
  while (length > 0 && (text[length] & 0xc0) == 0x80) --length;  // do not cut a UTF-8 character
  return detail::quoted(text.substr(0, length)) + "...";
}

}  // namespace haloport::topology
