#include "tools/evaluation/evaluate.hpp"

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "commands.hpp"
#include "comparison.hpp"
#include "io/formats/files.hpp"
#include "pipeline/selection/groups.hpp"

#include <fmt/format.h>
#include <sstream>

namespace vicinal::cli {
namespace {

/// NAME, or NAME:KEY=VALUE,… with options for that method alone.
struct Contender {
  explicit Contender(const std::string& text) : name(text.substr(0, text.find(':'))) {
    if (name.size() < text.size()) {
      std::istringstream rest(text.substr(name.size() + 1));
      for (std::string pair; std::getline(rest, pair, ',');) {
        own.pairs.push_back(pair);
      }
    }
  }

  std::string name;
  SetFlags own;
};

struct Evaluate {
  DataFlags data;
  SetFlags set;
  RunFlags flags;
  std::vector<std::string> methods;
  std::string test_path;
  std::string test_labels;
  std::string splits_path;
  std::vector<Index> sizes;
  Index folds = 0;
  int repeats = 1;
  std::string corruption;
  std::string corrupt_on = "both";
  bool json = false;
  std::string output;

  void add_to(CLI::App& command) {
    command.add_option("--method", methods, "May be repeated, and have options of its own (lclrd)")
        ->type_name("NAME[:KEY=VALUE,...]")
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
    auto* random =
        command
            .add_option("--train-per-class", sizes,
                        "Train on this many random samples of each class; 1,3,5 is a sweep")
            ->delimiter(',')
            ->allow_extra_args(false)
            ->check(CLI::PositiveNumber)
            ->excludes(splits);
    command.add_option("--folds", folds, "Stratified folds (5, unless the data holds a split)")
        ->check(CLI::Range(2, 1'000'000))
        ->excludes(test, splits, random);
    command.add_option("--repeats", repeats, "Repeat with new splits and damage (1)")
        ->check(CLI::Range(1, 10'000));
    auto* corrupt =
        command.add_option("--corrupt", corruption, corruption_help)->type_name("KIND:SHARE");
    command.add_option("--corrupt-on", corrupt_on, "Which samples to damage (both)")
        ->check(CLI::IsMember({"both", "test"}))
        ->needs(corrupt);
    command.add_flag("--json", json, "Print JSON");
    add_output(command, output, "Also write comparison.md, .csv, .tex and .svg there", "FOLDER");
    flags.add_to(command);
    data.add_to(command);
  }

  void append_test_data(Dataset& dataset, const Collector::Damage& test_damage) const {
    DataFlags test{{test_path}, data.options, test_damage};
    test.options.groups.clear();
    test.options.plan.clear();
    test.options.expected = {dataset.samples.cols, dataset.schema, dataset.labels};
    if (!test_labels.empty() || fs::is_regular_file(test.options.labels)) {
      test.options.labels = test_labels;
      test.options.target =
          test_labels.empty() || fs::is_regular_file(test_labels) ? test.options.target : "";
    }
    Dataset added = test.read_labelled(flags);
    drop_unlabelled(added);
    append_test_set(dataset, added);
  }

  /// The splits for each training size. Adds the test data, if any, to `dataset`.
  std::vector<std::vector<Split>> make_splits(Dataset& dataset, const std::string& shape,
                                              const Collector::Damage& test_damage) const {
    std::vector<std::vector<Split>> sweep;
    if (!sizes.empty()) {
      const Classes classes = test_path.empty() ? classes_to_split(dataset, shape)
                                                : classes_of(dataset, dataset.quantities);
      for (const Index per_class : sizes) {
        sweep.push_back(splits_per_class(classes, per_class, repeats, flags.seed));
      }
    }
    if (!test_path.empty()) {
      append_test_data(dataset, test_damage);
      for (std::vector<Split>& splits : sweep) {
        for (Split& split : splits) {
          split.test = dataset.split->test;
        }
      }
    }
    return sweep.empty() ? std::vector<std::vector<Split>>{whole_splits(dataset, shape)} : sweep;
  }

  [[nodiscard]] std::vector<Split> whole_splits(const Dataset& dataset,
                                                const std::string& shape) const {
    if (splits_path.empty() && (folds > 0 || !dataset.split)) {
      return splits_by_folds(classes_to_split(dataset, shape, true), folds > 0 ? folds : 5, repeats,
                             flags.seed);
    }
    const auto fixed = splits_path.empty() ? std::vector{*dataset.split}
                                           : read_splits(splits_path, dataset.samples.rows);
    std::vector<Split> splits;
    for (int repeat = 0; repeat < repeats; ++repeat) {
      splits.insert(splits.end(), fixed.begin(), fixed.end());
    }
    return splits;
  }

  /// Gives the views to all methods that name no shape, if any of them has them by default. The
  /// data is read once, as the method that wants most of it does.
  void level_shapes(const Labels& names, std::vector<Settings>& settings) {
    const auto wants_views = [&](Index m) { return shape_asked(names[m], settings[m]) != "flat"; };
    const Indices all = all_indices(std::ssize(names));
    if (std::ranges::any_of(
            all, [&](Index m) { return !settings[m].contains("shape") && wants_views(m); })) {
      for (Settings& own : settings) {
        own.emplace("shape", "auto");
      }
    }
    const Index most = std::ranges::max(all, {}, wants_views);
    read_for_fit(data.options, names[most], settings[most]);
  }

  std::string default_method() {
    data.prepare_for("", set);
    const bool is_open = !data.options.quantities; // so the data must say
    return method_for(is_open ? data.read({.threads = flags.threads, .quiet = true}) : Dataset());
  }

  void run() {
    if (methods.empty()) {
      methods = {default_method()};
    }
    const std::vector<Contender> contenders(methods.begin(), methods.end());
    Labels names;
    std::ranges::transform(contenders, std::back_inserter(names), &Contender::name);
    std::vector<Settings> settings = set.for_methods(names, {{"seed", flags.seed}});
    for (std::size_t m = 0; m < names.size(); ++m) {
      settings[m] = contenders[m].own.for_methods({names[m]}, settings[m]).front();
    }
    if (!output.empty()) {
      check_outcome(output, "comparison", data.inputs(test_path));
    }
    level_shapes(names, settings);
    if (std::ranges::any_of(names, [&](const std::string& name) {
          return make_task(name)->info.learns_numbers != data.options.quantities;
        })) {
      fail<OptionError>(
          "methods that learn a number cannot be compared with those that learn classes");
    }
    Damage damage{corruption.empty() ? std::nullopt : std::optional(Corruption::parse(corruption)),
                  corrupt_on == "both"};
    // An embedding cannot be damaged, so its picture is, as it is read.
    const Collector::Damage early =
        damage.corruption && encodes(data.options)
            ? std::exchange(damage.corruption, {})->on_reading(flags.seed)
            : nullptr;
    data.damage = damage.training_too ? early : nullptr;
    Dataset dataset = data.read_labelled(flags);
    if (const Index dropped = drop_unlabelled(dataset); dropped > 0) {
      flags.say(fmt::format("warning: passed over {} samples that have no label\n", dropped));
    }
    const Context overall = flags.context();
    const RunScope scope(overall);
    const auto sweep = make_splits(dataset, shape_asked(names[0], settings[0]), early);
    Dataset damaged;
    if (early && !damage.training_too && test_path.empty()) {
      data.damage = early;
      damaged = data.read(flags);
      drop_unlabelled(damaged);
      damage.test_source = &damaged;
    }

    const Indices groups = number_groups(test_path.empty() ? dataset.groups : Labels());
    std::vector<Comparison> comparisons;
    for (const std::vector<Split>& splits : sweep) {
      Comparison comparison{sizes.empty() ? 0 : sizes[comparisons.size()]};
      comparison.runs.resize(names.size());
      for (std::size_t s = 0; s < splits.size(); ++s) {
        check_split(splits[s],
                    data.options.groups.empty() || !test_path.empty() ? Labels() : dataset.groups);
        const Trial trial = make_trial(dataset, splits[s], damage, flags.seed + s);
        if (s == 0) {
          warn_of_copies(trial);
        }
        if (&splits[s] == &sweep.back().back()) {
          dataset = {}; // the trial has its own copy
        }
        comparison.trained_share +=
            static_cast<double>(trial.train.rows()) /
            static_cast<double>((trial.train.rows() + trial.test.rows()) * std::ssize(splits));
        comparison.units.push_back(groups.empty() ? splits[s].test : take(groups, splits[s].test));
        for (std::size_t m = 0; m < names.size(); ++m) {
          const Context context =
              flags.context(fmt::format("{}, split {} of {}: ", names[m], s + 1, splits.size()));
          comparison.runs[m].push_back(run_trial(trial, names[m], {settings[m]}, context));
        }
      }
      comparisons.push_back(std::move(comparison));
    }
    const fs::path source = fs::path(data.paths.front()) / "";
    (*data.options.quantities ? show_errors : show)(
        comparisons, methods,
        source.parent_path().filename().string() + (corruption.empty() ? "" : ", " + corruption),
        json, output, flags);
  }
};

} // namespace

void add_evaluate(CLI::App& app) {
  add_command<Evaluate>(app, "evaluate", "Measure accuracy on held-out samples",
                        "  vicinal evaluate faces/ --train-per-class 3 --repeats 10\n"
                        "  vicinal evaluate data.mat --splits splits/ --corrupt salt:0.25 --json\n"
                        "  vicinal evaluate faces/ --method lclrd --method svm:cost=10 "
                        "--train-per-class 1,3,5 -o results/");
}

} // namespace vicinal::cli
