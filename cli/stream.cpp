#include "stream.hpp"

#include "base/fail.hpp"

#include <cstdio>

namespace vicinal::cli {

std::optional<std::string> next_line() {
  constexpr std::size_t most_megabytes = 64;
  std::string line;
  int c = 0;
  while ((c = getchar_unlocked()) != EOF && c != '\n') {
    if (line.size() >= most_megabytes << 20U) {
      fail("a line of standard input is longer than ", most_megabytes, " MB, which is the limit");
    }
    line += static_cast<char>(c);
  }
  if (std::ferror(stdin) != 0) {
    fail<FileError>("cannot read standard input: ", std::generic_category().message(errno));
  }
  if (c == EOF && line.empty()) {
    return {};
  }
  return line.erase(line.find_last_not_of('\r') + 1);
}

Reading read_line(const std::string& line, Index number, const ReadOptions& options) {
  if (std::error_code absent; !fs::exists(line, absent)) {
    auto row = read_row(line, number, options);
    if (!row) {
      fail("'", line.substr(0, 200), "' is neither a file nor a row of the model's columns");
    }
    return std::move(*row);
  }
  Reading reading = read_all({line}, options);
  if (reading.data.samples.rows != 1) {
    fail(line, " holds ", reading.data.samples.rows,
         " samples, and a line gets one answer; give it as an argument instead");
  }
  return reading;
}

} // namespace vicinal::cli
