#include "evaluation/evaluate.hpp"

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "commands.hpp"
#include "model/json.hpp"
#include "selection/groups.hpp"

#include <fmt/format.h>

namespace vicinal::cli {
namespace {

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

struct Evaluate {
  DataFlags data;
  SetFlags set;
  RunFlags flags;
  std::vector<std::string> methods;
  std::string test_path;
  std::string test_labels;
  std::string splits_path;
  Index per_class = 0;
  Index folds = 0;
  int repeats = 1;
  std::string corruption;
  std::string corrupt_on = "both";
  bool json = false;

  void add_to(CLI::App& command) {
    command.add_option("--method", methods, "May be repeated (lclrd)")
        ->type_name("NAME")
        ->allow_extra_args(false);
    set.add_to(command);
    auto* test = command.add_option("--test", test_path, "Test on this data")->type_name("DATA");
    command.add_option("--test-labels", test_labels, "As --labels, for the test data")
        ->type_name("WHERE")
        ->needs(test);
    auto* splits = command
                       .add_option("--splits", splits_path,
                                   "A file of trainIdx and testIdx, or a folder of them")
                       ->type_name("PATH")
                       ->excludes(test);
    auto* random = command
                       .add_option("--train-per-class", per_class,
                                   "Train on this many random samples of each class")
                       ->check(CLI::PositiveNumber)
                       ->excludes(splits);
    command.add_option("--folds", folds, "Stratified folds (5, unless the data holds a split)")
        ->check(CLI::Range(2, 1'000'000))
        ->excludes(test, splits, random);
    command.add_option("--repeats", repeats, "Repeat with new splits and damage (1)")
        ->check(CLI::Range(1, 10'000));
    command.add_option("--corrupt", corruption, corruption_help)->type_name("KIND:SHARE");
    command.add_option("--corrupt-on", corrupt_on, "Which samples to damage (both)")
        ->check(CLI::IsMember({"both", "test"}));
    command.add_flag("--json", json, "Print JSON");
    flags.add_to(command);
    data.add_to(command);
  }

  [[nodiscard]] Classes grouped(const Dataset& dataset) const {
    Classes classes = classes_of(dataset);
    const Context context = flags.context();
    const RunScope scope(context);
    if (const Index joined = join_duplicates(mapped(MatrixView(dataset.samples)), classes);
        joined > 0) {
      flags.say(fmt::format(
          "{} samples are duplicates or near duplicates of others, so no split separates them\n",
          joined));
    }
    return classes;
  }

  void check(const Split& split, const Labels& groups) const {
    if (split.test.empty()) {
      fail("the groups leave nothing to test; train on fewer samples, or give --folds");
    }
    if (!groups.empty() && test_path.empty()) {
      const Labels trained = take(groups, split.train);
      const std::set known(trained.begin(), trained.end());
      if (const auto both = std::ranges::find_if(
              split.test, [&](Index row) { return known.contains(groups[row]); });
          both != split.test.end()) {
        fail("the given split has the group '", groups[*both],
             "' on both sides; give --folds, or leave out --groups");
      }
    }
  }

  void warn_of_copies(const Task& task) const {
    std::set<std::uint64_t> trained;
    for (Index i = 0; i < task.train.rows(); ++i) {
      trained.insert(fingerprint(viewed(task.train).row(i)));
    }
    const Index copies = std::ranges::count_if(all_indices(task.test.rows()), [&](Index i) {
      return trained.contains(fingerprint(viewed(task.test).row(i)));
    });
    if (20 * copies > task.test.rows()) {
      flags.say(fmt::format("warning: {} of the {} test samples are also training samples, so the "
                            "accuracy is too high\n",
                            copies, task.test.rows()));
    }
  }

  /// Adds the test data, if any, to `dataset`.
  std::vector<Split> make_splits(Dataset& dataset, const Collector::Damage& test_damage) const {
    std::vector<Split> splits;
    if (per_class > 0) {
      splits = splits_per_class(test_path.empty() ? grouped(dataset) : classes_of(dataset),
                                per_class, repeats, flags.seed);
    }
    if (!test_path.empty()) {
      DataFlags test{{test_path}, data.options, test_damage};
      test.options.groups.clear();
      test.options.expected = {dataset.samples.cols, dataset.schema, dataset.labels};
      if (!test_labels.empty() || std::filesystem::is_regular_file(test.options.labels)) {
        test.options.labels = test_labels;
      }
      append_test_set(dataset, test.read_labelled(flags));
      for (Split& split : splits) {
        split.test = dataset.split->test;
      }
    }
    if (!splits.empty()) {
      return splits;
    }
    if (splits_path.empty() && (folds > 0 || !dataset.split)) {
      return splits_by_folds(grouped(dataset), folds > 0 ? folds : 5, repeats, flags.seed);
    }
    const auto fixed = splits_path.empty() ? std::vector{*dataset.split}
                                           : read_splits(splits_path, dataset.samples.rows);
    for (int repeat = 0; repeat < repeats; ++repeat) {
      splits.insert(splits.end(), fixed.begin(), fixed.end());
    }
    return splits;
  }

  void print(const std::vector<std::vector<Run>>& results) const {
    Json entries = Json::array();
    std::string table = fmt::format("{:<12}{:>16}{:>6}{:>9}{:>11}{:>13}\n", "method", "accuracy, %",
                                    "runs", "fit, s", "predict, s", "balanced, %");
    std::string recalls;
    for (std::size_t m = 0; m < methods.size(); ++m) {
      const std::vector<double> accuracies = each(results[m], &Run::accuracy);
      const auto [mean, deviation] = spread_of(accuracies);
      const double fit_seconds = spread_of(each(results[m], &Run::fit_seconds)).mean;
      const double predict_seconds = spread_of(each(results[m], &Run::predict_seconds)).mean;
      const std::vector<double> balanced = each(results[m], &Run::balanced_accuracy);
      const auto recall = recall_by_class(results[m]);
      recalls += fmt::format("recall of {}, %: {}\n", methods[m], lowest_first(recall));
      std::vector<FitReport> reports;
      std::ranges::transform(results[m], std::back_inserter(reports), &Run::report);
      entries.push_back({{"method", methods[m]},
                         {"accuracy", {{"mean", mean}, {"std", deviation}, {"runs", accuracies}}},
                         {"balanced_accuracy",
                          {{"mean", spread_of(balanced).mean},
                           {"std", spread_of(balanced).deviation},
                           {"runs", balanced}}},
                         {"recall", recall},
                         {"fit_seconds", fit_seconds},
                         {"predict_seconds", predict_seconds},
                         {"reports", reports}});
      table += fmt::format("{:<12}{:>8.2f} ± {:<5.2f}{:>6}{:>9.2f}{:>11.2f}{:>13.2f}\n", methods[m],
                           100 * mean, 100 * deviation, accuracies.size(), fit_seconds,
                           predict_seconds, 100 * spread_of(balanced).mean);
      for (const std::string& note : reports.front().notes) {
        flags.say(fmt::format("{}: {}\n", methods[m], printable(note)));
      }
      if (!std::ranges::all_of(reports, &FitReport::converged)) {
        flags.say(fmt::format(
            "warning: a solver of {} did not converge; raise max_iter with --set\n", methods[m]));
      }
    }
    clear_progress();
    std::cout << (json ? Json{{"results", entries}}.dump(2) + "\n" : table + recalls);
  }

  void run() {
    if (methods.empty()) {
      methods = {"lclrd"};
    }
    const std::vector<Settings> settings = set.for_methods(methods, flags.seed);
    Damage damage{corruption.empty() ? std::nullopt : std::optional(Corruption::parse(corruption)),
                  corrupt_on == "both"};
    for (std::size_t m = 0; m < methods.size() && (m == 0 || data.options.photographs); ++m) {
      read_for_fit(data.options, methods[m], settings[m]); // as photographs only if all want that
    }
    // An embedding cannot be damaged, so its picture is, as it is read.
    const Collector::Damage early =
        damage.corruption && encodes(data.options)
            ? std::exchange(damage.corruption, {})->on_reading(flags.seed)
            : nullptr;
    data.damage = damage.training_too ? early : nullptr;
    Dataset dataset = data.read_labelled(flags);
    const std::vector<Split> splits = make_splits(dataset, early);
    Dataset damaged;
    if (early && !damage.training_too && test_path.empty()) {
      data.damage = early;
      damaged = data.read(flags);
      damage.test_source = &damaged;
    }

    std::vector<std::vector<Run>> results(methods.size());
    for (std::size_t s = 0; s < splits.size(); ++s) {
      check(splits[s], dataset.groups);
      const Task task = make_task(dataset, splits[s], damage, flags.seed + s);
      if (s == 0) {
        warn_of_copies(task);
      }
      if (s + 1 == splits.size()) {
        dataset = {}; // the task has its own copy
      }
      for (std::size_t m = 0; m < methods.size(); ++m) {
        const Context context =
            flags.context(fmt::format("{}, split {} of {}: ", methods[m], s + 1, splits.size()));
        results[m].push_back(run_task(task, methods[m], {settings[m]}, context));
      }
    }
    print(results);
  }
};

} // namespace

void add_evaluate(CLI::App& app) {
  add_command<Evaluate>(app, "evaluate", "Measure accuracy on held-out samples",
                        "  vicinal evaluate faces/ --train-per-class 3 --repeats 10\n"
                        "  vicinal evaluate data.mat --splits splits/ --corrupt salt:0.25 --json");
}

} // namespace vicinal::cli
