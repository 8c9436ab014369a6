#include "io/formats/totals.hpp"

#include <Eigen/Core>
#include <regex>

namespace vicinal {
namespace {

/// The word for a total in one of the first cells, or "".
std::string word_for_total(const Record& row) {
  static const std::regex usual(
      R"(((grand|sub|overall|column)\W?)?(totals?|totaal|totale|sum|summe?|somme|suma|gesamt)( \w+)?\W*|\w+ total|)"
      R"((means?|average|avg|median|min(imum)?|max(imum)?|std?\W*dev\w*|std|sd|r?sd|count|)"
      R"(standard deviation|variance|mittelwert|moyenne|promedio|c\.?v|lsd|sem|\w+ (mean|average)))"
      R"(\W*(\(.*\))?)");
  for (Index j = 0; j < std::min<Index>(row.size(), 3); ++j) {
    // The pattern is slow, and most cells are numbers or other words.
    const std::string_view text = row[j].text;
    if (text.size() > 1 && text.size() < 24 &&
        std::isalpha(static_cast<unsigned char>(text[0])) != 0 &&
        std::isdigit(static_cast<unsigned char>(text.back())) == 0) {
      thread_local std::map<std::string, bool> seen;
      std::string word = lower_case(std::string(text));
      if (seen.size() > 1000) {
        seen.clear();
      }
      const auto [entry, is_new] = seen.try_emplace(word);
      entry->second = is_new ? std::regex_match(word, usual) : entry->second;
      if (entry->second) {
        return word;
      }
    }
  }
  return {};
}

} // namespace

Totals::Totals(std::vector<bool> numeric, std::span<const Record> rows)
    : numeric_(std::move(numeric)), rows_(rows),
      has_names_(std::ranges::none_of(rows.first(rows.size() * 3 / 4),
                                      [](const Record& row) { return row[0].empty(); })) {}

bool Totals::lacks_its_name(const Record& row) const { return has_names_ && row[0].empty(); }

bool Totals::may_be_total(const Record& row) {
  const std::string word = word_for_total(row);
  ++uses_[word];
  return !word.empty() || lacks_its_name(row) || row.line == rows_.back().line;
}

/// Whether most of its numbers are the sums of the rows above, back to the top or the last total.
bool Totals::adds_up(const Record& row, bool as_mean) const {
  constexpr double rounding = 2e-3;
  const auto end = std::ranges::lower_bound(rows_, row.line, {}, &Record::line);
  std::array<Index, 2> agreeing{};
  Index compared = 0;
  for (Index j = 0; j < std::ssize(numeric_) && compared < 8 && end != rows_.end(); ++j) {
    const double total = numeric_[j] ? row[j].value() : NAN;
    if (std::isnan(total) || total == 0) {
      continue;
    }
    std::array<Eigen::Array2d, 2> sums{Eigen::Array2d::Zero(), Eigen::Array2d::Zero()};
    for (const Record& other : std::span(rows_.begin(), end)) {
      if (!word_for_total(other).empty() || lacks_its_name(other)) {
        sums[1].setZero();
      } else if (const double value = other[j].value(); !std::isnan(value)) {
        sums[0] += Eigen::Array2d(value, 1);
        sums[1] += Eigen::Array2d(value, 1);
      }
    }
    ++compared;
    for (const std::size_t k : {0, 1}) {
      const double expected = sums.at(k)[0] / (as_mean ? sums.at(k)[1] : 1);
      agreeing.at(k) += sums.at(k)[1] > 2 && std::abs(expected / total - 1) < rounding ? 1 : 0;
    }
  }
  // Without a word or a gap to show it, one sum may be chance.
  const bool is_marked = !word_for_total(row).empty() || lacks_its_name(row);
  const Index most = std::ranges::max(agreeing);
  return is_marked ? 2 * most > compared : most > 1 && most == compared && rows_.size() > 6;
}

bool Totals::is_total(const Record& row, bool below) const {
  const std::string word = word_for_total(row);
  if (!word.empty()) {
    const auto uses = uses_.find(word);
    const Index count = uses == uses_.end() ? 1 : uses->second;
    const bool is_sum = word.find("total") != std::string::npos || word.starts_with("sum");
    return (below && count == 1) || (is_sum && adds_up(row, false));
  }
  if (below && lacks_its_name(row)) {
    return 2 * row.filled() < std::ssize(numeric_) || adds_up(row, false) || adds_up(row, true);
  }
  return below && row.line == rows_.back().line && adds_up(row, false);
}

} // namespace vicinal
