#include "output.hpp"

#include <haloport/error.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <list>

namespace haloport::cli {

namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_output(const std::string& path, std::string_view cause) {
  throw Error(fmt::format("cannot write \"{}\": {}", path, cause));
}

// A file's text waits beside it, so that a failure leaves what was there. A pipe or a device cannot be
// replaced, and gets its text at the end.
class StagedFile {
 public:
  explicit StagedFile(const OutputFile& file) : file_(file) {
    std::error_code error;
    status_ = fs::status(file.path, error);
    if (fs::is_directory(status_)) refuse_output(file.path, "it is a folder");
    if (fs::is_other(status_)) return;
    target_ = fs::weakly_canonical(fs::absolute(file.path), error);
    if (error) refuse_output(file.path, error.message());
    if (fs::exists(status_) && access(target_.c_str(), W_OK) != 0)
      refuse_output(file.path, std::strerror(errno));
  }
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile() {
    if (!staged_.empty()) std::remove(staged_.c_str());
  }

  [[nodiscard]] const fs::path& target() const { return target_; }
  [[nodiscard]] bool streams() const { return target_.empty(); }

  void stage(std::size_t number) {
    staged_ = target_.parent_path() / fmt::format(".haloport-{}-{}", getpid(), number);
    write_to(staged_, "wbx");
    if (fs::exists(status_)) fs::permissions(staged_, status_.permissions());
  }
  void stream() const { write_to(file_.path, "ab"); }
  void commit() const {
    if (std::rename(staged_.c_str(), target_.c_str()) != 0) refuse_output(file_.path, std::strerror(errno));
  }

 private:
  void write_to(const fs::path& path, const char* mode) const {
    std::FILE* const stream = std::fopen(path.c_str(), mode);
    if (stream == nullptr) refuse_output(file_.path, std::strerror(errno));
    const bool written = std::fwrite(file_.text.data(), 1, file_.text.size(), stream) == file_.text.size();
    if (std::fclose(stream) != 0 || !written) refuse_output(file_.path, std::strerror(errno));
  }

  const OutputFile& file_;
  fs::file_status status_;
  fs::path target_;
  fs::path staged_;
};

}  // namespace

void write_files(const std::vector<OutputFile>& files, const std::vector<std::string>& inputs) {
  std::list<StagedFile> staged;
  for (const OutputFile& file : files) {
    StagedFile& next = staged.emplace_back(file);
    if (next.streams()) continue;
    if (std::ranges::count(staged, next.target(), &StagedFile::target) > 1)
      refuse_output(file.path, "two outputs have this name; give each its own");
    for (const std::string& input : inputs) {
      if (std::error_code absent; fs::equivalent(input, file.path, absent))
        refuse_output(file.path, "it is also an input; give the output another name");
    }
    next.stage(staged.size());
  }
  for (const StagedFile& file : staged) {
    if (file.streams()) file.stream();
  }
  for (const StagedFile& file : staged) {
    if (!file.streams()) file.commit();
  }
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    throw Error(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
}

std::string shell_word(std::string_view word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::strchr("%+,-./:@_", c) != nullptr;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return std::string(word);
  std::string text = "'";
  for (const char c : word) text += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return text + "'";
}

std::string shape_text(const Index& extents) {
  return fmt::format("{}", fmt::join(extents.begin(), extents.end(), "x"));
}

std::string amount_text(double amount) {
  return fmt::format("{:.{}f}", amount, amount == std::floor(amount) ? 0 : 2);
}

}  // namespace haloport::cli
