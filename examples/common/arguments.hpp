#pragma once

#include <string>
#include <vector>

/// A command line. A name such as "--cells" reads `--cells=VALUE`; any other name reads the next plain word,
/// and says what it stands for. Bad values throw.
class Arguments {
 public:
  /// `example` is a good command line, which errors show.
  Arguments(int argc, char** argv, std::string example);

  [[nodiscard]] int whole(const std::string& name, int fallback, int least, int most);
  [[nodiscard]] double real(const std::string& name, double fallback, double least, double most);
  [[nodiscard]] std::string path(const std::string& name, const std::string& fallback = "");

  /// Throws if an argument has not been read.
  void refuse_others() const;
  /// Throws an error that says what is wrong with a value, and what to give.
  [[noreturn]] void refuse(const std::string& name, const std::string& value,
                           const std::string& wanted) const;

 private:
  std::string take(const std::string& name, const std::string& fallback);
  template <class T>
  T number(const std::string& name, T fallback, T least, T most, const std::string& kind);

  std::vector<std::string> unread_;
  std::string example_;
  std::string program_;
  std::string options_;
};
