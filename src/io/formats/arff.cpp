// Weka's attribute-relation files.
#include "base/fail.hpp"
#include "io/formats/formats.hpp"
#include "vicinal/limits.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace vicinal {
namespace {

/// Takes a word off `rest`: a quoted one, or all up to one of the `ends`.
std::string take_word(std::string_view& rest, std::string_view ends) {
  rest = trimmed(rest);
  std::string word;
  if (!rest.starts_with('\'') && !rest.starts_with('"')) {
    const std::size_t end = std::min(rest.find_first_of(ends), rest.size());
    word = trimmed(rest.substr(0, end));
    rest.remove_prefix(end);
    return word;
  }
  std::size_t at = 1;
  for (; at < rest.size() && rest[at] != rest[0]; ++at) {
    at += rest[at] == '\\' && at + 1 < rest.size() ? 1 : 0;
    word += rest[at];
  }
  if (at >= rest.size()) {
    fail("a quote is never closed");
  }
  rest = trimmed(rest.substr(at + 1));
  return word;
}

class ArffReader {
public:
  explicit ArffReader(const fs::path& path) : lines_(path) {
    while (const auto line = next_line()) {
      std::string_view rest = *line;
      const std::string keyword = lower_case(take_word(rest, " \t%"));
      if (keyword == "@data") {
        break;
      }
      if (keyword == "@attribute") {
        on_this_line([&] { declare(rest); });
      }
    }
    if (names.empty()) {
      fail("there is no @attribute line above the data; is the file cut short?");
    }
  }

  const Record* operator()() {
    const auto line = next_line();
    if (line) {
      on_this_line([&] {
        line->starts_with('{') ? sparse_row(std::string_view(*line).substr(1)) : dense_row(*line);
      });
      row_ = Record::of(texts_, lines_.number());
      for (GridCell& cell : row_.cells) { // only a question mark is a gap here
        cell.is_quoted = cell.text != "?";
      }
    }
    return line ? &row_ : nullptr;
  }

  /// A few bytes may stand for a whole row, so the rows are counted before any is spelled out.
  Index count_rows() {
    Index count = 0;
    while (next_line()) {
      checked_size({++count, std::ssize(names)}, "the data");
    }
    return count;
  }

  Labels names;
  Labels roles;

private:
  void on_this_line(const std::function<void()>& work) const {
    try {
      work();
    } catch (const Error& error) {
      fail("line ", lines_.number(), ": ", message_of(error));
    }
  }

  std::optional<std::string> next_line() {
    while (const auto line = lines_.next()) {
      if (const std::string_view text = trimmed(*line); !text.empty() && text[0] != '%') {
        return std::string(text);
      }
    }
    return std::nullopt;
  }

  void declare(std::string_view rest) {
    names.push_back(take_word(rest, " \t{"));
    rest = trimmed(rest);
    if (lower_case(std::string(rest)).starts_with("relational") ||
        std::ssize(names) > limits::features) {
      fail("an attribute is relational, or past the limit of ", limits::features,
           "; save the data with one number for each");
    }
    const bool nominal = rest.starts_with('{');
    rest.remove_prefix(nominal ? 1 : 0);
    zeros_.push_back(nominal ? take_word(rest, ",}") : "0");
    roles.emplace_back(nominal ? "category" : "");
  }

  void dense_row(std::string_view rest) {
    texts_.clear();
    do {
      rest.remove_prefix(!texts_.empty() && rest.starts_with(',') ? 1 : 0);
      texts_.push_back(take_word(rest, ",\t%"));
      rest = trimmed(rest);
    } while (!rest.empty() && !rest.starts_with('%'));
    if (texts_.size() == names.size() + 1 && texts_.back().starts_with('{')) {
      texts_.pop_back(); // the row's weight
    }
  }

  void sparse_row(std::string_view rest) {
    texts_ = zeros_;
    while (!(rest = trimmed(rest)).starts_with('}')) {
      const double index = parse_number(take_word(rest, " \t")).value_or(-1);
      if (index < 0 || index >= static_cast<double>(zeros_.size()) || index != std::floor(index)) {
        fail("a sparse row is {INDEX VALUE, ...}, with indices from 0 to ", std::ssize(zeros_) - 1);
      }
      texts_[static_cast<std::size_t>(index)] = take_word(rest, ",}");
      rest.remove_prefix(rest.starts_with(',') ? 1 : 0);
    }
  }

  LineReader lines_;
  Labels zeros_; // what a sparse row leaves out
  Labels texts_;
  Record row_;
};

} // namespace

std::string first_statement(const fs::path& path) {
  LineReader lines(path);
  while (const auto line = lines.next()) {
    if (const std::string_view text = trimmed(*line);
        !text.empty() && text[0] != '%' && text[0] != '#') {
      return lower_case(std::string(text.substr(0, 100)));
    }
  }
  return {};
}

bool is_arff(const fs::path& path) { return first_statement(path).starts_with("@relation"); }

Grid arff_grid(const fs::path& path) {
  ArffReader reader(path);
  if (reader.roles.back() == "category") { // by custom, the last attribute is the class
    reader.roles.back() = "last category";
  }
  return {.open = [path] { return ArffReader(path); },
          .description = "an ARFF file",
          .is_tidy = true,
          .width = std::ssize(reader.names),
          .rows = reader.count_rows(),
          .names = reader.names,
          .roles = reader.roles};
}

} // namespace vicinal
