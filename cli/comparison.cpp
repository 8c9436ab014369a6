#include "comparison.hpp"

#include "base/fail.hpp"
#include "pipeline/json.hpp"
#include "tools/evaluation/significance.hpp"
#include "tools/experiments/outcome.hpp"

#include <fmt/ranges.h>

namespace vicinal::cli {
namespace {

constexpr const char* legend = "† behind the best beyond chance: p < 0.05 in a paired test that "
                               "allows for overlapping splits.";

std::vector<double> each(const std::vector<Run>& runs, double Run::*field) {
  std::vector<double> values;
  std::ranges::transform(runs, std::back_inserter(values), field);
  return values;
}

/// Over all runs together, since a fold may have none of a rare class.
std::map<std::string, double> recall_by_class(const std::vector<Run>& runs) {
  std::map<std::string, double> recall;
  std::map<std::string, double> sizes;
  for (const Run& run : runs) {
    for (const auto& [name, counts] : run.by_class) {
      recall[name] += counts.first;
      sizes[name] += counts.second;
    }
  }
  for (auto& [name, share] : recall) {
    share /= sizes[name];
  }
  return recall;
}

std::string lowest_first(const std::map<std::string, double>& recall) {
  std::vector<std::pair<std::string, double>> order(recall.begin(), recall.end());
  std::ranges::stable_sort(order, {}, [](const auto& entry) { return entry.second; });
  Labels items;
  for (const auto& [name, share] : order) {
    items.push_back(fmt::format("{} {:.0f}", printable(name), 100 * share));
  }
  return listed(items, 10);
}

/// A cell for each method.
std::vector<Cell> cells_of(const Comparison& comparison) {
  const auto best = std::ranges::max_element(comparison.runs, {}, [](const std::vector<Run>& runs) {
    return spread_of(each(runs, &Run::accuracy)).mean;
  });
  std::vector<Cell> cells;
  for (const std::vector<Run>& runs : comparison.runs) {
    Cell& cell = cells.emplace_back();
    std::ranges::transform(runs, std::back_inserter(cell.values),
                           [](const Run& run) { return 100 * run.accuracy; });
    cell.fit_seconds = spread_of(each(runs, &Run::fit_seconds)).mean;
    cell.predict_seconds = spread_of(each(runs, &Run::predict_seconds)).mean;
    if (&runs != &*best) {
      cell.p_value = paired_p_value(runs, *best, comparison.units, comparison.trained_share);
    }
  }
  return cells;
}

/// `auto` may choose differently on each split.
std::string shapes_of(const std::vector<Run>& runs) {
  std::set<std::string> shapes;
  std::ranges::transform(runs, std::inserter(shapes, shapes.end()), &Run::shape);
  return fmt::format("{}", fmt::join(shapes, "/"));
}

Json summary_of(const std::vector<double>& values) {
  const auto [mean, deviation] = spread_of(values);
  return {{"mean", mean}, {"std", deviation}, {"runs", values}};
}

std::vector<double> aurocs_of(const std::vector<Run>& runs) {
  std::vector<double> values;
  for (const Run& run : runs) {
    values.insert(values.end(), run.auroc ? 1 : 0, run.auroc.value_or(0));
  }
  return values;
}

Json json_entry(const std::string& method, Index per_class, const std::vector<Run>& runs,
                const Cell& cell) {
  std::vector<FitReport> reports;
  std::ranges::transform(runs, std::back_inserter(reports), &Run::report);
  Json entry{{"method", method},
             {"shape", shapes_of(runs)},
             {"train_per_class", per_class > 0 ? Json(per_class) : Json()},
             {"accuracy", summary_of(each(runs, &Run::accuracy))},
             {"balanced_accuracy", summary_of(each(runs, &Run::balanced_accuracy))},
             {"p_value", cell.p_value ? Json(*cell.p_value) : Json()},
             {"recall", recall_by_class(runs)},
             {"fit_seconds", cell.fit_seconds},
             {"predict_seconds", cell.predict_seconds},
             {"reports", reports}};
  if (const std::vector<double> aurocs = aurocs_of(runs); !aurocs.empty()) {
    entry["auroc"] = summary_of(aurocs);
  }
  return entry;
}

std::string terminal_table(const Comparison& comparison, const std::vector<Cell>& cells,
                           const Labels& methods) {
  const std::size_t width =
      std::max<std::size_t>(12, std::ranges::max(methods, {}, &std::string::size).size());
  std::string table = fmt::format("{:<{}}{:>16}{:>6}{:>9}{:>11}{:>13}  shape\n", "method", width,
                                  "accuracy, %", "runs", "fit, s", "predict, s", "balanced, %");
  std::string recalls;
  for (std::size_t m = 0; m < methods.size(); ++m) {
    const std::vector<Run>& runs = comparison.runs[m];
    const auto [mean, deviation] = spread_of(cells[m].values);
    table += fmt::format("{:<{}}{:>8.2f} ± {:<5.2f}{:>6}{:>9.2f}{:>11.2f}{:>13.2f}  {}{}\n",
                         methods[m], width, mean, deviation, runs.size(), cells[m].fit_seconds,
                         cells[m].predict_seconds,
                         100 * spread_of(each(runs, &Run::balanced_accuracy)).mean, shapes_of(runs),
                         cells[m].is_behind() ? "  †" : "");
    recalls +=
        fmt::format("recall of {}, %: {}\n", methods[m], lowest_first(recall_by_class(runs)));
    if (const std::vector<double> aurocs = aurocs_of(runs); !aurocs.empty()) {
      recalls += fmt::format("AUROC of {}, %: {:.2f}\n", methods[m], 100 * spread_of(aurocs).mean);
    }
  }
  return table + (std::ranges::any_of(cells, &Cell::is_behind) ? concat(legend, "\n") : "") +
         recalls;
}

void say_notes(const std::string& method, const std::vector<Run>& runs, const RunFlags& flags) {
  for (const std::string& note : runs.front().report.notes) {
    flags.say(fmt::format("{}: {}\n", method, printable(note)));
  }
  if (!std::ranges::all_of(runs, &FitReport::converged, &Run::report)) {
    flags.say(fmt::format("warning: a solver of {} did not converge; raise max_iter with --set\n",
                          method));
  }
}

} // namespace

void show(const std::vector<Comparison>& comparisons, const Labels& methods,
          const std::string& title, bool json, const std::string& folder, const RunFlags& flags) {
  Outcome outcome{.name = "comparison", .title = printable(title)};
  outcome.cells.resize(methods.size());
  outcome.notes = {"Accuracy in %, with its standard deviation over the splits.", legend};
  std::vector<std::vector<Run>> all_runs(methods.size());
  Json entries = Json::array();
  std::string tables;
  for (const Comparison& comparison : comparisons) {
    const std::vector<Cell> cells = cells_of(comparison);
    outcome.columns.push_back(comparison.per_class > 0 ? concat(comparison.per_class, " a class")
                                                       : "accuracy");
    tables += comparisons.size() > 1
                  ? concat(tables.empty() ? "" : "\n", outcome.columns.back(), "\n")
                  : "";
    tables += terminal_table(comparison, cells, methods);
    for (std::size_t m = 0; m < methods.size(); ++m) {
      const std::vector<Run>& runs = comparison.runs[m];
      outcome.cells[m].push_back(cells[m]);
      all_runs[m].insert(all_runs[m].end(), runs.begin(), runs.end());
      entries.push_back(json_entry(methods[m], comparison.per_class, runs, cells[m]));
      say_notes(methods[m], runs, flags);
    }
  }

  std::set<std::string> shapes;
  for (std::size_t m = 0; m < methods.size(); ++m) {
    shapes.insert(shapes_of(all_runs[m]));
    outcome.rows.push_back(printable(concat(methods[m], " (", shapes_of(all_runs[m]), ")")));
  }
  if (shapes.size() > 1) {
    outcome.notes.emplace_back(
        "The methods differ in shape, so some have views and corrections that others lack.");
    flags.say("note: the methods differ in shape, so some have views and corrections that others "
              "lack; --set shape=auto gives them to all, and --set shape=flat to none\n");
  }
  clear_progress();
  std::cout << (json ? Json{{"results", entries}}.dump(2) + "\n" : tables);
  if (!folder.empty()) {
    outcome.plot =
        accuracy_plot(outcome, comparisons.front().per_class > 0 ? "training samples" : "");
    write_outcome(outcome, folder);
  }
}

void show_errors(const std::vector<Comparison>& comparisons, const Labels& methods,
                 const std::string& title, bool json, const std::string& folder,
                 const RunFlags& flags) {
  Outcome outcome{.name = "comparison", .title = printable(title), .rows = methods};
  outcome.cells.resize(methods.size());
  outcome.notes = {"RMSE of all splits together, with its standard deviation over them."};
  Json entries = Json::array();
  std::string tables;
  const std::vector<Run::Errors>& targets = comparisons[0].runs[0][0].errors;
  for (std::size_t k = 0; k < comparisons.size() * targets.size(); ++k) {
    const Comparison& comparison = comparisons[k / targets.size()];
    const std::size_t t = k % targets.size();
    outcome.columns.push_back(
        (targets.size() > 1 ? targets[t].target + ", " : "") +
        (comparison.per_class > 0 ? concat(comparison.per_class, " samples") : "RMSE"));
    tables +=
        comparisons.size() * targets.size() > 1 ? printable(outcome.columns.back()) + "\n" : "";
    tables += fmt::format("{:<24}{:>10}{:13}{:>7}{:>6}{:>9}{:>11}  shape\n", "method", "RMSE", "",
                          "R²", "runs", "fit, s", "predict, s");
    for (std::size_t m = 0; const std::vector<Run>& runs : comparison.runs) {
      Cell& cell =
          outcome.cells[m].emplace_back(Cell{{},
                                             spread_of(each(runs, &Run::fit_seconds)).mean,
                                             spread_of(each(runs, &Run::predict_seconds)).mean});
      cell.are_roots = true;
      std::vector<double> r2;
      for (const Run& run : runs) {
        cell.values.push_back(run.errors[t].rmse);
        r2.push_back(run.errors[t].r2);
      }
      const auto [pooled, deviation] = cell.spread();
      Json rmse = summary_of(cell.values);
      rmse["pooled"] = pooled;
      tables += fmt::format("{:<24}{:>10.4g} ± {:<10.2g}{:>7.3f}{:>6}{:>9.2f}{:>11.2f}  {}\n",
                            methods[m], pooled, deviation, spread_of(r2).mean, runs.size(),
                            cell.fit_seconds, cell.predict_seconds, shapes_of(runs));
      entries.push_back(
          {{"method", methods[m]},
           {"shape", shapes_of(runs)},
           {"train_per_class", comparison.per_class > 0 ? Json(comparison.per_class) : Json()},
           {"target", targets[t].target},
           {"rmse", rmse},
           {"r2", summary_of(r2)},
           {"fit_seconds", cell.fit_seconds},
           {"predict_seconds", cell.predict_seconds}});
      t == 0 ? say_notes(methods[m], runs, flags) : void();
      ++m;
    }
  }
  clear_progress();
  std::cout << (json ? Json{{"results", entries}}.dump(2) + "\n" : tables);
  if (!folder.empty()) {
    write_outcome(outcome, folder);
  }
}

} // namespace vicinal::cli
