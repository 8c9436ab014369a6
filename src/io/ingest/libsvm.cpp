#include "base/fail.hpp"
#include "io/formats/text.hpp"
#include "io/ingest/readers.hpp"
#include "vicinal/limits.hpp"

#include <algorithm>
#include <cmath>
#include <regex>

namespace vicinal {
namespace {

struct SparseRow {
  std::optional<std::string> label;
  std::vector<std::pair<Index, double>> entries;
};

SparseRow parse_sparse_row(const std::string& line, Index number) {
  SparseRow row;
  std::istringstream words(line.substr(0, line.find('#')));
  for (std::string word; words >> word;) {
    const std::size_t colon = word.find(':');
    if (colon == std::string::npos && !row.label && row.entries.empty() &&
        word.find(',') == std::string::npos) {
      const auto value = parse_number(word);
      row.label = means_no_label(word) ? ""
                  : value && std::abs(*value) < 0x1p53
                      ? number_label(*value)
                      : text_label(word.substr(word.starts_with('+') ? 1 : 0));
    } else if (!word.starts_with("qid:")) {
      const double index = parse_number(word.substr(0, colon)).value_or(-1);
      const auto value =
          colon == std::string::npos ? std::nullopt : parse_number(word.substr(colon + 1));
      if (!value || index < 0 || index != std::floor(index)) {
        fail("line ", number, " has '", word.substr(0, 40),
             "'; a LIBSVM line is one label and then INDEX:VALUE pairs");
      }
      if (index > static_cast<double>(limits::features)) {
        fail("line ", number, " has the index ", word.substr(0, colon), "; the limit is ",
             limits::features, " features");
      }
      row.entries.emplace_back(static_cast<Index>(index), *value);
    }
  }
  std::ranges::sort(row.entries);
  if (const auto twice = std::ranges::adjacent_find(row.entries, {},
                                                    [](const auto& entry) { return entry.first; });
      twice != row.entries.end()) {
    fail("line ", number, " has the index ", twice->first, " twice");
  }
  return row;
}

void for_sparse_rows(const fs::path& path, const std::function<void(const SparseRow&)>& step) {
  LineReader lines(path);
  while (const auto line = lines.next()) {
    if (const SparseRow row = parse_sparse_row(*line, lines.number());
        row.label || !row.entries.empty()) {
      step(row);
    }
  }
}

} // namespace

bool is_libsvm(const fs::path& path) {
  static const std::regex pairs(
      R"((^|[\r\n])(\xEF\xBB\xBF)?[ \t]*([^\s,;:]{1,40}[ \t]+)?(qid:\w+[ \t]+)?\d+:[-+.\deE]+([ \t]+\d+:|[ \t]*[\r\n#]|[ \t]*$))");
  std::string head;
  LineReader lines(path);
  for (auto line = lines.next(); line && head.size() < 1000; line = lines.next()) {
    // Comments of any length, and rows of zeros, say nothing.
    const std::string_view text = trimmed(std::string_view(*line).substr(0, line->find('#')));
    head += text.empty() || (parse_number(text) && lines.number() < 2000)
                ? ""
                : std::string(text.substr(0, 300)) + "\n";
  }
  const std::string last_line = head.substr(head.find_last_of('\n', head.size() - 2) + 1);
  // A title with a time of day in it is no sign, so a table's separators speak against.
  return std::regex_search(head, pairs) && last_line.find_first_of(",;") == std::string::npos;
}

void collect_libsvm(Collector& collector, const fs::path& path) {
  Index samples = 0;
  Index origin = 1;
  Index last = 0;
  for_sparse_rows(path, [&](const SparseRow& row) {
    ++samples;
    origin = row.entries.empty() ? origin : std::min(origin, row.entries.front().first);
    last = row.entries.empty() ? last : std::max(last, row.entries.back().first);
  });

  // Queries may lack the index 0, so a model notes by its features' names that they start there.
  const auto& expected = collector.options.expected;
  if (expected && !expected->schema.feature_names.empty() &&
      expected->schema.feature_names.front() == "0") {
    origin = 0;
  }
  const Index features =
      std::max(last - origin + 1, expected ? expected->features : collector.data.samples.cols);
  collector.expect(samples, features);
  for (Labels& names = collector.data.schema.feature_names;
       origin == 0 && std::ssize(names) < features;) {
    names.push_back(std::to_string(names.size()));
  }
  collector.note(Note::Type::detail, "LIBSVM text, with indices from ", origin);

  std::vector<double> values;
  for_sparse_rows(path, [&](const SparseRow& row) {
    values.assign(features, 0);
    for (const auto& [index, value] : row.entries) {
      values.at(index - origin) = value;
    }
    collector.add(values, row.label);
  });
}

} // namespace vicinal
