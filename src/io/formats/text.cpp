#include "io/formats/text.hpp"

#include "base/fail.hpp"
#include "vicinal/limits.hpp"

#include <bit>
#include <cstring>
#include <deque>
#include <map>
#include <ranges>

namespace vicinal {
namespace {

constexpr std::size_t longest_row = std::size_t{1} << 26;

/// Writes where each cell ends, and returns their number. It tests eight bytes at once, and has no
/// branch that depends on the cells' lengths unless they are very short.
std::size_t find_ends(std::string_view line, char separator, std::uint32_t* ends) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  constexpr std::uint64_t low_bits = 0x7F * ones;
  std::size_t count = 0;
  std::uint32_t at = 0;
  for (; std::endian::native == std::endian::little && at + 8 <= line.size(); at += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, line.data() + at, sizeof word);
    word ^= ones * static_cast<unsigned char>(separator);
    std::uint64_t found =
        ~(((word & low_bits) + low_bits) | word | low_bits); // the top bit of each zero
    do {
      for (int twice = 0; twice < 2; ++twice) {
        ends[count] = at + std::countr_zero(found) / 8;
        count += found != 0 ? 1 : 0;
        found &= found - 1;
      }
    } while (found != 0);
  }
  for (; at < line.size(); ++at) {
    ends[count] = at;
    count += line[at] == separator ? 1 : 0;
  }
  ends[count] = at;
  return count + 1;
}

/// Cuts lines into cells, which borrow their text from the line or from the splitter.
class Splitter {
public:
  /// With more `lines`, a quote may go on in them.
  Splitter(char separator, LineReader* lines) : separator_(separator), lines_(lines) {}

  const Record& operator()(std::string_view line) {
    row_.line = lines_ != nullptr ? lines_->number() : 0;
    texts_.clear();
    const bool has_quotes = line.find('"') != std::string_view::npos;
    if (!has_quotes && separator_ != ' ') {
      split_plainly(line);
      return row_;
    }
    row_.cells.clear();
    rest_ = texts_.emplace_back(line); // the next line would overwrite it
    for (bool has_more = true; has_more;) {
      rest_.remove_prefix(
          std::min(rest_.find_first_not_of(separator_ == '\t' ? " " : " \t"), rest_.size()));
      if (separator_ == ' ' && rest_.empty()) {
        break;
      }
      std::string* quote = rest_.starts_with('"') ? &take_quote() : nullptr;
      const std::size_t end =
          separator_ == ' ' ? rest_.find_first_of(" \t") : rest_.find(separator_);
      add(quote != nullptr ? quote->append(rest_.substr(0, end)) : rest_.substr(0, end), quote);
      has_more = end != std::string_view::npos;
      rest_.remove_prefix(has_more ? end + 1 : 0);
    }
    if (has_quotes && std::ranges::all_of(row_.cells, &GridCell::is_quoted)) { // which says nothing
      std::ranges::for_each(row_.cells, [](GridCell& cell) { cell.is_quoted = false; });
    }
    return row_;
  }

private:
  /// Nearly all the time of a large table goes here, so one with no padding is only cut.
  void split_plainly(std::string_view line) {
    const bool is_bare =
        line.find(separator_ == '\t' ? ' ' : '\t') == std::string_view::npos &&
        line.find(' ') == std::string_view::npos && line.find('\'') == std::string_view::npos &&
        line.find('\xC2') == std::string_view::npos && std::ssize(line) <= limits::features;
    ends_.resize(std::max(ends_.size(), line.size() + 1));
    const auto ends = std::span(ends_).first(find_ends(line, separator_, ends_.data()));
    row_.cells.resize(is_bare ? ends.size() : 0);
    std::size_t start = 0;
    for (GridCell* cell = row_.cells.data(); const std::size_t end : ends) {
      const std::string_view text(line.data() + start, end - start);
      if (is_bare) {
        cell->text = text;
        cell++->is_quoted = false;
      } else {
        add(text, nullptr);
      }
      start = end + 1;
    }
  }

  void add(std::string_view text, const std::string* quote) {
    text = trimmed(text);
    const bool is_escaped = text.starts_with('\'') && looks_like_formula(text) &&
                            !(text.ends_with('\'') && any_number(text.substr(1, text.size() - 2)));
    row_.cells.push_back({is_escaped ? trimmed(text.substr(1)) : text, NAN, quote != nullptr});
    if (row_.size() > limits::features + 1) {
      fail("line ", row_.line, " is past the limit of ", limits::features, " features");
    }
  }

  std::string& take_quote() {
    std::string& text = texts_.emplace_back();
    for (rest_.remove_prefix(1);;) {
      const std::size_t end = rest_.find('"');
      text += rest_.substr(0, end);
      rest_.remove_prefix(end == std::string_view::npos ? rest_.size() : end + 1);
      if (rest_.starts_with('"')) { // a doubled quote stands for itself
        text += '"';
        rest_.remove_prefix(1);
      } else if (end != std::string_view::npos || lines_ == nullptr) {
        return text;
      } else if (const auto more = lines_->next_view(); more && text.size() < longest_row) {
        text += '\n';
        rest_ = more->find('"') == std::string_view::npos ? *more : texts_.emplace_back(*more);
      } else {
        fail("line ", row_.line, " opens a quote that is never closed");
      }
    }
  }

  char separator_;
  LineReader* lines_;
  Record row_;
  std::string_view rest_;
  std::deque<std::string> texts_;
  std::vector<std::uint32_t> ends_;
};

/// Some lines from all over the start of the file, since an instrument's header may be long.
/// Whether the first line with tabs has so many cells between them, and blanks within those.
bool has_header_with_tabs(const fs::path& path, Index width) {
  constexpr int most_lines = 50;
  LineReader lines(path);
  for (int k = 0; const auto view = k++ < most_lines ? lines.next_view() : std::nullopt;) {
    if (const std::string line(*view); line.find('\t') != std::string::npos) {
      return split_line(line, '\t').size() == width && split_line(line, ' ').size() > width;
    }
  }
  return false;
}

Labels some_lines(const fs::path& path) {
  constexpr std::size_t most_lines = 2000;
  constexpr std::size_t enough = 40;
  constexpr Index most_bytes = 1 << 18;
  Labels all;
  for (LineReader lines(path);
       all.size() < most_lines && (lines.bytes() < most_bytes || all.size() < 8);) {
    const auto line = lines.next_view();
    if (!line) {
      break;
    }
    all.insert(all.end(), trimmed(*line).empty() ? 0 : 1, std::string(*line));
  }
  Labels some;
  for (std::size_t k = 0; k < all.size(); k += 1 + all.size() / enough) {
    some.push_back(std::move(all[k]));
  }
  return some;
}

/// Scores a separator. Each line that it splits to the usual width counts, and more so for numbers.
double fitness_of(char separator, const Labels& lines) {
  constexpr Index looked_at = 16;
  constexpr double of_words = 0.25; // titles and labels have blanks too
  std::map<Index, double> by_width{{0, 0}};
  Splitter split(separator, nullptr);
  for (const std::string& line : lines) {
    if (const Record& row = split(line); row.size() > 1) {
      const auto some = std::span(row.cells).last(std::min(row.size(), looked_at));
      const auto numbers = static_cast<double>(std::ranges::count_if(some, &GridCell::is_numeral));
      const auto words = static_cast<double>(std::ranges::count_if(some, &GridCell::is_word));
      const auto is_cut_number = [&](const GridCell& cell) { // as in a;80,6
        const std::size_t last = cell.text.find_last_of(";\t");
        return last != std::string_view::npos && !cell.is_quoted && &cell != &some.back() &&
               parse_number(cell.text.substr(last + 1));
      };
      const double weight = separator == ' ' && words > 0 ? (numbers > 0 ? of_words : 0)
                            : row.filled() < 2 || std::ranges::any_of(some, is_cut_number)
                                ? of_words
                                : 1;
      by_width[row.size()] += weight * (1 + numbers / std::max(numbers + words, 1.0));
    }
  }
  return std::ranges::max(std::views::values(by_width));
}

} // namespace

LineReader::LineReader(const fs::path& path) : source_(path), buffer_(source_.read(3)) {
  start_ = buffer_ == "\xEF\xBB\xBF" ? 3 : 0;
}

std::optional<std::string_view> LineReader::next_view() {
  for (;;) {
    if (feed_ <= start_) {
      feed_ = std::min(buffer_.find('\n', start_), buffer_.size());
    }
    std::string_view line(buffer_.data() + start_, feed_ - start_);
    line = line.substr(0, line.find('\r'));
    if (line.size() > longest_row) {
      fail("line ", number_ + 1, " is past the limit of ", longest_row >> 20U, " MB");
    }
    // A carriage return at the end of the buffer may have a line feed after it.
    if (const std::size_t end = start_ + line.size(); end + 1 < buffer_.size() || has_ended_) {
      if (start_ == buffer_.size()) {
        return {};
      }
      start_ = std::min(end + (buffer_.compare(end, 2, "\r\n") == 0 ? 2 : 1), buffer_.size());
      ++number_;
      bytes_ += std::ssize(line);
      return line;
    }
    const std::string more = source_.read(std::max(Index{1} << 16, std::ssize(line)));
    has_ended_ = more.empty();
    buffer_.erase(0, start_).append(more);
    start_ = feed_ = 0;
  }
}

Record split_line(std::string_view line, char separator) {
  return Splitter(separator, nullptr)(line).kept();
}

char find_separator(const fs::path& path) {
  const Labels lines = some_lines(path);
  std::pair best('\n', 0.0);
  for (const char separator : {'\t', ';', ',', '|', ' '}) { // on a tie, commas are decimal commas
    const double fitness = fitness_of(separator, lines);
    best = fitness > best.second ? std::pair(separator, fitness) : best;
  }
  // Blanks part cells at tabs too, and may suit a title better. A header with tabs outranks that.
  if (best.first == ' ' &&
      has_header_with_tabs(path, split_line(lines[lines.size() / 2], '\t').size())) {
    return '\t';
  }
  // A title may have a comma, above a single column.
  const auto is_single = [&](const std::string& line) {
    return split_line(line, best.first).size() < 2;
  };
  const auto half = std::span(lines).subspan(lines.size() / 2);
  return lines.size() > 3 && std::ranges::all_of(half, is_single) &&
                 5 * std::ranges::count_if(lines, is_single) > 3 * std::ssize(lines)
             ? '\n'
             : best.first;
}

Grid text_grid(const fs::path& path, char separator) {
  const auto open = [=]() -> Records {
    const auto lines = std::make_shared<LineReader>(path);
    return [lines, split = Splitter(separator, lines.get())]() mutable -> const Record* {
      while (const auto line = lines->next_view()) {
        if (const Record& row = split(*line); !std::ranges::all_of(row.cells, &GridCell::empty)) {
          return &row;
        }
      }
      return nullptr;
    };
  };
  const std::string between = separator == '\t' ? "tabs" : concat("'", separator, "'");
  return {open, separator == '\n' ? "a list" : "a table with " + between + " between cells", "",
          separator};
}

} // namespace vicinal
