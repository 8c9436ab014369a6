#include "tools/experiments/outcome.hpp"

#include "base/atomic_write.hpp"
#include "tools/output/write.hpp"

#include <fmt/ranges.h>
#include <regex>

namespace vicinal {
namespace {

std::string cell_text(const Cell& cell) {
  const std::string paper = cell.paper ? fmt::format(" ({:.2f})", *cell.paper) : "";
  if (cell.values.empty()) {
    return "not run" + paper;
  }
  const auto [mean, deviation] = cell.spread();
  return fmt::format("{:.2f}{}{}{}", mean,
                     cell.values.size() > 1 ? fmt::format(" ± {:.2f}", deviation) : "",
                     cell.is_behind() ? " †" : "", paper);
}

/// The header, and then a line for each row.
std::vector<Labels> text_table(const Outcome& outcome) {
  std::vector<Labels> lines{{""}};
  for (const std::string& column : outcome.columns) {
    lines[0].push_back(column);
    if (outcome.shows_times) {
      lines[0].insert(lines[0].end(), {"fit, s", "predict, s"});
    }
  }
  lines[0].emplace_back("splits");
  for (std::size_t r = 0; r < outcome.rows.size(); ++r) {
    Labels& line = lines.emplace_back(Labels{outcome.rows[r]});
    std::size_t splits = 0;
    for (const Cell& cell : outcome.cells[r]) {
      line.push_back(cell_text(cell));
      if (outcome.shows_times) {
        line.push_back(fmt::format("{:.2f}", cell.fit_seconds));
        line.push_back(fmt::format("{:.2f}", cell.predict_seconds));
      }
      splits = std::max(splits, cell.values.size());
    }
    line.push_back(std::to_string(splits));
  }
  return lines;
}

std::string markdown_text(const std::string& text) {
  static const std::regex markup(R"([\\`*_\[\]<>|&~$#])");
  return std::regex_replace(text, markup, R"(\$&)");
}

std::string as_markdown(const Outcome& outcome) {
  std::string text = fmt::format("### {}: {}\n\n", outcome.name, markdown_text(outcome.title));
  for (bool is_header = true; Labels & line : text_table(outcome)) {
    std::ranges::transform(line, line.begin(), markdown_text);
    text += fmt::format("|{}{} |\n", line[0].empty() ? "" : " ", fmt::join(line, " | "));
    if (std::exchange(is_header, false)) {
      text += fmt::format("|{}|\n", fmt::join(Labels(line.size(), "---"), "|"));
    }
  }
  for (const std::string& note : outcome.notes) {
    text += fmt::format("\n{}\n", note);
  }
  return text;
}

std::string latex_text(const std::string& text) {
  static const std::map<char, std::string> commands{{'\\', "backslash"},  {'~', "asciitilde"},
                                                    {'^', "asciicircum"}, {'<', "less"},
                                                    {'>', "greater"},     {'|', "bar"}};
  std::string safe;
  for (const char c : text) {
    if (commands.contains(c)) {
      safe += "\\text" + commands.at(c) + "{}";
    } else {
      safe += std::string_view("&%$#_{}").find(c) == std::string_view::npos ? "" : "\\";
      safe += c;
    }
  }
  return safe;
}

std::string as_latex(const Outcome& outcome) {
  std::vector<Labels> lines = text_table(outcome);
  std::string text = fmt::format(
      "\\begin{{table}}\n\\centering\n\\caption{{{}}}\n\\begin{{tabular}}{{l{}}}\n\\hline\n",
      latex_text(fmt::format("{}. {}", outcome.title, fmt::join(outcome.notes, " "))),
      std::string(lines[0].size() - 1, 'r'));
  for (bool is_header = true; Labels & line : lines) {
    std::ranges::transform(line, line.begin(), latex_text);
    text += fmt::format("{} \\\\\n{}", fmt::join(line, " & "),
                        std::exchange(is_header, false) ? "\\hline\n" : "");
  }
  return text + "\\hline\n\\end{tabular}\n\\end{table}\n";
}

std::string as_csv(const Outcome& outcome) {
  const auto optional = [](std::optional<double> value) {
    return value ? fmt::format("{:g}", *value) : "";
  };
  std::string text = "method,condition,mean,std,splits,paper,fit_seconds,predict_seconds,p_value\n";
  for (std::size_t r = 0; r < outcome.rows.size(); ++r) {
    for (std::size_t c = 0; c < outcome.columns.size(); ++c) {
      const Cell& cell = outcome.cells[r][c];
      text += fmt::format("{},{},", csv_cell(outcome.rows[r]), csv_cell(outcome.columns[c]));
      if (cell.values.empty()) {
        text += fmt::format("not run,,0,{},,,\n", optional(cell.paper));
      } else {
        const auto [mean, deviation] = cell.spread();
        text += fmt::format("{:.3f},{:.3f},{},{},{:.3f},{:.3f},{}\n", mean, deviation,
                            cell.values.size(), optional(cell.paper), cell.fit_seconds,
                            cell.predict_seconds, optional(cell.p_value));
      }
    }
  }
  return text;
}

} // namespace

Spread Cell::spread() const {
  Spread found = spread_of(values);
  if (are_roots) {
    found.mean = std::sqrt(RowD::Map(values.data(), std::ssize(values)).cwiseAbs2().mean());
  }
  return found;
}

Plot accuracy_plot(const Outcome& outcome, const std::string& axis) {
  Plot plot{.title = outcome.title,
            .x_label = axis,
            .y_label = "accuracy, %",
            .categories = outcome.columns};
  for (std::size_t r = 0; r < outcome.rows.size(); ++r) {
    Series line{outcome.rows[r]};
    for (std::size_t c = 0; c < outcome.columns.size(); ++c) {
      if (const Cell& cell = outcome.cells[r][c]; !cell.values.empty()) {
        const auto [mean, deviation] = cell.spread();
        line.points.push_back({static_cast<double>(c), mean, deviation});
      }
    }
    if (!line.points.empty()) {
      plot.series.push_back(line);
    }
  }
  return plot;
}

std::string write_outcome(const Outcome& outcome, const std::filesystem::path& folder) {
  const auto write = [&](const char* extension, const std::string& text) {
    write_atomically(folder / (outcome.name + extension), [&](std::ostream& out) { out << text; });
  };
  if (!outcome.plot.series.empty()) {
    write(".svg", fmt::format("<!-- {} -->\n{}", signature, as_svg(outcome.plot)));
  }
  write(".csv", as_csv(outcome));
  write(".tex", fmt::format("% {}\n{}", signature, as_latex(outcome)));
  std::string markdown = as_markdown(outcome);
  write(".md", fmt::format("<!-- {} -->\n{}", signature, markdown));
  return markdown;
}

} // namespace vicinal
