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
std::string take_word(std::string_view& rest, std::string_view ends, bool* quoted = nullptr) {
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
  if (quoted != nullptr) {
    *quoted = true;
  }
  return word;
}

class ArffReader {
public:
  explicit ArffReader(const fs::path& path) : lines_(path, true) {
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
    if (names_.empty()) {
      fail("there is no @attribute line above the data; is the file cut short?");
    }
  }

  std::optional<Record> operator()() {
    if (!std::exchange(past_header_, true)) {
      return Record{names_, lines_.number()};
    }
    std::optional<Record> row;
    if (const auto line = next_line()) {
      on_this_line([&] {
        row = line->starts_with('{') ? sparse_row(std::string_view(*line).substr(1))
                                     : dense_row(*line);
      });
    }
    return row;
  }

  /// A few bytes stand for a whole row, so they are counted before any is spelled out.
  Index sparse_rows() {
    Index count = 0;
    for (auto line = next_line(); line && line->starts_with('{'); line = next_line()) {
      checked_size({++count, std::ssize(names_)}, "the data");
    }
    return count;
  }

  /// The last attribute, if it is a choice among words.
  std::optional<Index> label;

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
    names_.push_back(take_word(rest, " \t{"));
    rest = trimmed(rest);
    if (lower_case(std::string(rest)).starts_with("relational") ||
        std::ssize(names_) > limits::features) {
      fail("an attribute is relational, or past the limit of ", limits::features,
           "; save the data with one number for each");
    }
    const bool nominal = rest.starts_with('{');
    rest.remove_prefix(nominal ? 1 : 0);
    zeros_.push_back(nominal ? take_word(rest, ",}") : "0");
    label = nominal ? std::optional(std::ssize(names_) - 1) : std::nullopt;
  }

  [[nodiscard]] Record dense_row(std::string_view rest) const {
    Record row{{}, lines_.number()};
    do {
      rest.remove_prefix(!row.cells.empty() && rest.starts_with(',') ? 1 : 0);
      bool quoted = false;
      row.cells.push_back(take_word(rest, ",\t%", &quoted));
      if (quoted || (row.cells.back() != "?" && means_no_label(row.cells.back()))) {
        row.quoted.push_back(std::ssize(row.cells) - 1);
      }
      rest = trimmed(rest);
    } while (!rest.empty() && !rest.starts_with('%'));
    if (row.cells.size() == names_.size() + 1 && row.cells.back().starts_with('{')) {
      row.cells.pop_back(); // the row's weight
    }
    return row;
  }

  [[nodiscard]] Record sparse_row(std::string_view rest) const {
    Record row{zeros_, lines_.number()};
    while (!(rest = trimmed(rest)).starts_with('}')) {
      const double index = parse_number(take_word(rest, " \t")).value_or(-1);
      if (index < 0 || index >= static_cast<double>(zeros_.size()) || index != std::floor(index)) {
        fail("a sparse row is {INDEX VALUE, ...}, with indices from 0 to ", std::ssize(zeros_) - 1);
      }
      row.cells[static_cast<std::size_t>(index)] = take_word(rest, ",}");
      rest.remove_prefix(rest.starts_with(',') ? 1 : 0);
    }
    return row;
  }

  LineReader lines_;
  Labels names_;
  Labels zeros_; // what a sparse row leaves out
  bool past_header_ = false;
};

} // namespace

std::string first_statement(const fs::path& path) {
  LineReader lines(path, true);
  while (const auto line = lines.next()) {
    if (const std::string_view text = trimmed(*line);
        !text.empty() && text[0] != '%' && text[0] != '#') {
      return lower_case(std::string(text.substr(0, 100)));
    }
  }
  return {};
}

bool is_arff(const fs::path& path) { return first_statement(path).starts_with("@relation"); }

TableSource open_arff(const fs::path& path) {
  const ArffReader reader(path);
  return {.next = reader,
          .description = "an ARFF file",
          .has_header = true,
          .label = reader.label,
          .rows = ArffReader(path).sparse_rows()};
}

} // namespace vicinal
