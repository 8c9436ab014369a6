#include "io/formats/outline.hpp"

#include "base/fail.hpp"
#include "base/unicode.hpp"
#include "io/formats/header.hpp"
#include "io/formats/totals.hpp"
#include "numeric/axis.hpp"

#include <map>

namespace vicinal {
namespace {

/// Fewer lines of numbers in a row may be part of an instrument's settings.
constexpr Index shortest_run = 6;

std::string beginning_of(const Record& row) {
  const auto first = std::ranges::find_if_not(row.cells, &GridCell::empty);
  std::string text = first == row.cells.end() ? "" : first->spelled().substr(0, 24);
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return text;
}

bool has_width(const Record& row, Index width) {
  return row.size() >= width &&
         std::all_of(row.cells.begin() + width, row.cells.end(), std::mem_fn(&GridCell::empty));
}

/// The width that holds most cells, without the empty columns that trailing separators leave.
Index usual_width(std::span<const Record> rows) {
  std::map<Index, Index> cells;
  for (const Record& row : rows) {
    const Index numbers = row[0].is_numeral() || row[1].is_numeral() ? 2 : 1;
    cells[row.size()] += numbers * std::min<Index>(row.filled(), 4);
  }
  Index width = std::ranges::max_element(cells, {}, [](const auto& entry) {
                  return std::pair(entry.second, entry.first);
                })->first;
  const auto leaves_last_empty = [&width, usual = width](const Record& row) {
    return row.size() > usual + 1 || row[width - 1].empty();
  };
  while (width > 1 && std::ranges::all_of(rows, leaves_last_empty)) {
    --width;
  }
  return width;
}

class Surveyor {
public:
  Surveyor(const Grid& grid, const OutlineHints& hints)
      : grid_(grid), hints_(hints), head_(grid.first_rows(2000, 100'000)) {
    if (head_.empty()) {
      fail("there are no rows");
    }
    width_ = found_.outline.width = usual_width(head_);
    find_numeric_columns();
  }

  Survey run() {
    const auto [header, start] = find_header(head_, first_sample(), found_.numeric, hints_);
    for (const Index k : header) {
      found_.outline.header.push_back(head_[k].line);
    }
    found_.above.assign(head_.begin(), head_.begin() + start);
    for (Index k = 0; k < start; ++k) {
      if (std::ranges::count(header, k) == 0) {
        skip(head_[k],
             header.empty() || k < header[0] ? "of text above the data" : "describing the columns");
      }
      place_ = k + 1;
    }
    look_at_rows(start, header.empty() ? nullptr : &head_[header[0]]);
    return std::move(found_);
  }

private:
  struct Count {
    Index numbers = 0;
    Index words = 0;
  };

  /// Judged on the later rows, which are past any title.
  void find_numeric_columns() {
    constexpr Index most_voters = 24;
    constexpr std::size_t most_probes = 8;
    std::vector<const Record*> rows;
    for (const Record& row : head_) {
      rows.insert(rows.end(), has_width(row, width_) ? 1 : 0, &row);
    }
    std::vector<int> votes(width_);
    const Index count = std::ssize(rows);
    for (Index k = std::min<Index>(count / 2, 20); k < count; k += 1 + count / most_voters) {
      for (Index j = 0; j < width_; ++j) {
        votes[j] += rows[k]->cells[j].is_numeral() ? 1 : rows[k]->cells[j].is_word() ? -1 : 0;
      }
    }
    Indices all;
    for (Index j = 0; j < width_; ++j) {
      found_.numeric.push_back(votes[j] > 0);
      all.insert(all.end(), votes[j] > 0 ? 1 : 0, j);
    }
    for (std::size_t k = 0; k < all.size(); k += 1 + all.size() / most_probes) {
      probes_.push_back(all[k]);
    }
  }

  /// In some of the columns of numbers, or in the first cells of a row of another width.
  [[nodiscard]] Count count(const Record& row) const {
    Count found;
    const auto look = [&](Index j) {
      const bool is_number = row[j].is_numeral();
      found.numbers += is_number ? 1 : 0;
      found.words += !is_number && row[j].is_word() ? 1 : 0;
    };
    has_width(row, width_) ? void(std::ranges::for_each(probes_, look))
                           : void(std::ranges::for_each(all_indices(12), look));
    return found;
  }

  [[nodiscard]] bool is_sample(const Record& row) const {
    if (!has_width(row, width_) || probes_.empty()) {
      return has_width(row, width_) && 2 * row.filled() > width_;
    }
    const auto [numbers, words] = count(row);
    return numbers > 2 * words && (row.filled() > 1 || width_ < 3);
  }

  /// A line of numbers is never taken for a title or a footer, even if it has lost a cell.
  [[nodiscard]] bool is_broken_sample(const Record& row) const {
    const auto [numbers, words] = count(row);
    return !has_width(row, width_) && numbers > 0 && numbers >= words &&
           (std::abs(row.size() - width_) <= 1 ? numbers > 1 || row[0].is_numeral() : numbers > 5);
  }

  /// Where the table begins. Above an axis, numbers that do not go on with it are settings.
  [[nodiscard]] Index first_sample() const {
    const auto holds_numbers = [&](const Record& row) {
      return is_sample(row) || is_broken_sample(row);
    };
    const Index first = std::ranges::find_if(head_, holds_numbers) - head_.begin();
    const auto run = std::search_n(head_.begin(), head_.end(), shortest_run, true,
                                   [&](const Record& row, bool) { return is_sample(row); });
    Axis places;
    for (auto row = run; row != head_.end() && places.size() < 12; ++row) {
      places.push_back((*row)[0].value());
    }
    if (!is_axis(places) || std::ranges::count(found_.numeric, false) > 0) {
      return first;
    }
    Index start = run - head_.begin();
    for (Index k = start - 1, lost = 1; k >= first; --k, ++lost) {
      constexpr double slack = 3; // steps, by which an axis may be uneven
      const double place = head_[k][0].value();
      const double steps = (places[0] - place) / (places[1] - places[0]);
      start = steps > 0 && steps < slack * static_cast<double>(lost) + 1 ? k : start;
    }
    while (start > 0 && is_sample(head_[start - 1])) { // as a header of numbers is
      --start;
    }
    return start;
  }

  [[nodiscard]] bool is_remark(const Record& row) const {
    const bool fits = has_width(row, width_);
    if (row[0].text.starts_with('#') && !fits) {
      return true;
    }
    if (fits && (hints_.keeps_bare_ids || probes_.empty())) {
      return false;
    }
    return (row.filled() == 1 || (!fits && 2 * row.filled() < width_)) &&
           std::ranges::none_of(row.cells, &GridCell::is_numeral);
  }

  void skip(const Record& row, const std::string& reason) {
    std::vector<SkippedLines>& all = found_.outline.skipped;
    if (!all.empty() && all.back().reason == reason && last_skipped_ + 1 == place_) {
      all.back().last = row.line;
    } else {
      all.push_back(SkippedLines::of(row, reason));
    }
    last_skipped_ = place_;
  }

  /// Whether an odd row is a footer or a total depends on what follows, so it waits.
  void look_at_rows(Index start, const Record* header) {
    constexpr std::size_t most_waiting = 100'000;
    std::vector<Record> waiting;
    Totals totals(found_.numeric, std::span(head_).subspan(start));
    const auto settle = [&](bool is_at_end) {
      const auto last_sample =
          std::find_if(waiting.rbegin(), waiting.rend(), [&](const Record& row) {
            return !totals.is_total(row, true) && !is_footer(row);
          });
      for (const Record& row : waiting) {
        const bool is_below = is_at_end && &row - waiting.data() >= waiting.rend() - last_sample;
        const char* reason = reason_to_skip(row, header, totals, is_below);
        reason != nullptr ? skip(row, reason) : void(++found_.rows);
        ++place_;
      }
      waiting.clear();
    };
    grid_.for_each([&](const Record& row) {
      if (start-- > 0) {
        return;
      }
      if (is_sample(row) && !repeats(row, header) && !totals.may_be_total(row)) {
        settle(false);
        ++found_.rows;
        ++place_;
      } else if (waiting.push_back(row.kept()); waiting.size() > most_waiting) {
        settle(false);
      }
    });
    settle(true);
  }

  static bool repeats(const Record& row, const Record* header) {
    const auto is_same = [&](Index j) { return row[j].text == (*header)[j].text; };
    return header != nullptr && header->size() > 1 && is_same(0) && is_same(1) &&
           row.texts() == header->texts();
  }

  [[nodiscard]] bool is_footer(const Record& row) const {
    const auto [numbers, words] = count(row);
    if (words == 1 && row.filled() == width_ && (width_ > 1 || hints_.keeps_bare_ids) &&
        row[0].text.find_first_of("0123456789") != std::string_view::npos &&
        row[0].text.find(' ') == std::string_view::npos) {
      return false; // an id such as J12, after others that are numbers
    }
    return is_remark(row) ||
           (has_width(row, width_)
                ? words > 0 && words >= numbers && row[0].is_word() &&
                      (found_.numeric[0] || 2 * row.filled() <= width_)
                : !is_broken_sample(row) && (numbers == 0 || row.size() + 1 != width_));
  }

  [[nodiscard]] const char* reason_to_skip(const Record& row, const Record* header,
                                           const Totals& totals, bool is_below) const {
    return repeats(row, header)                             ? "repeating the header"
           : totals.is_total(row, is_below)                 ? "of totals"
           : is_below                                       ? "of text below the data"
           : is_remark(row)                                 ? "of text among the data"
           : hints_.skips_ragged && !has_width(row, width_) ? "of another width"
                                                            : nullptr;
  }

  const Grid& grid_;
  const OutlineHints& hints_;
  std::vector<Record> head_;
  Index width_;
  Indices probes_; // some of the columns of numbers
  Survey found_;
  Index place_ = 0; // of the row that is being judged
  Index last_skipped_ = -2;
};

Labels names_in(const Grid& grid, const Outline& outline) {
  Labels names(outline.header.empty() ? 0 : outline.width);
  for (const Index line : outline.header) {
    const Records next = grid.open();
    const Record* row = next();
    while (row != nullptr && row->line < line) {
      row = next();
    }
    const Labels own = row != nullptr ? names_on(*row, outline.width) : Labels();
    if (std::ssize(own) != outline.width) {
      fail("the header on line ", line, " has ", own.size(), " cells, but the rows have ",
           outline.width);
    }
    if (!std::ranges::all_of(own, is_utf8)) {
      fail("line ", line, " is not UTF-8 text; save the file with the encoding UTF-8");
    }
    const bool is_axis = line != outline.header[0] && is_scale(Record::of(names, 0));
    std::ranges::transform(names, own, names.begin(), [&](const auto& name, const auto& other) {
      return name.empty() || (is_axis && !other.empty() && !any_number(name)) ? other : name;
    });
  }
  return names;
}

} // namespace

SkippedLines SkippedLines::of(const Record& row, const std::string& reason) {
  return {row.line, row.line, reason, beginning_of(row)};
}

Survey survey(const Grid& grid, const OutlineHints& hints) {
  return grid.is_tidy ? Survey{{grid.width}, grid.rows} : Surveyor(grid, hints).run();
}

Grid cut(const Grid& grid, const Outline& outline, Index rows) {
  Grid table = grid;
  table.names = grid.is_tidy ? grid.names : names_in(grid, outline);
  table.is_tidy = true;
  table.width = outline.width;
  table.rows = std::max(rows, grid.is_tidy ? grid.rows : 0);
  table.open = [open = grid.open, outline]() -> Records {
    return [next = open(), outline, span = std::size_t{0}]() mutable {
      const Record* row = next();
      for (const auto& skipped = outline.skipped; row != nullptr; row = next()) {
        while (span < skipped.size() && skipped[span].last < row->line) {
          ++span;
        }
        const bool is_skipped = span < skipped.size() && skipped[span].first <= row->line;
        if (is_skipped && skipped[span].first == row->line &&
            skipped[span].text != beginning_of(*row)) {
          fail("the plan skips line ", row->line,
               ", which is another line in this file; write a "
               "plan for this file");
        }
        if (!is_skipped && std::ranges::count(outline.header, row->line) == 0) {
          break;
        }
      }
      if (row != nullptr && !has_width(*row, outline.width)) {
        fail("line ", row->line, " has ", row->size(), " cells, but the other rows have ",
             outline.width, "; mend or delete it, or leave out such rows with ",
             Hint{"skip_incomplete"}, Remedies{{{"skip_incomplete"}}});
      }
      return row;
    };
  };
  return table;
}

std::vector<double> places_in(std::span<const GridCell> cells) {
  std::array<Axis, 2> readings;
  for (const GridCell& cell : cells) {
    readings[0].push_back(cell.value());
    readings[1].push_back(cell.text.find(',') == std::string_view::npos ? readings[0].back()
                                                                        : cell.value(true));
  }
  return std::ranges::max(readings, {},
                          [](const Axis& places) { return points_in_order(places).size(); });
}

bool is_scale(const Record& row) {
  std::vector<GridCell> numerals;
  std::ranges::copy_if(row.cells, std::back_inserter(numerals), &GridCell::is_numeral);
  Axis values = places_in(numerals);
  if (Axis sorted = values; !numerals.empty() && !numerals[0].text.empty() &&
                            std::ranges::is_sorted(numerals, {}, &GridCell::text)) {
    std::ranges::sort(sorted); // a pivot on text leaves an axis in the order of its digits
    values = is_axis(sorted) ? sorted : values;
  }
  const Axis ordered = take(values, points_in_order(values));
  const bool counts = values.size() >= 4 && ordered == values && values[0] == 0 &&
                      numerals.back().text == std::to_string(values.size() - 1);
  const bool overlaps = 10 * ordered.size() > 9 * values.size() && is_axis(ordered);
  return counts || (values.size() >= 12 && (ordered == values || overlaps));
}

} // namespace vicinal
