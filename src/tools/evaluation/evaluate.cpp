#include "tools/evaluation/evaluate.hpp"

#include "base/fail.hpp"
#include "base/unicode.hpp"
#include "model/front_end.hpp"
#include "pipeline/selection/folds.hpp"
#include "pipeline/selection/groups.hpp"
#include "tasks/regress/references.hpp"

#include <chrono>

namespace vicinal {
namespace {

/// The chance that a good sample scores higher than a faulty one, where a tie counts half.
std::optional<double> auroc_of(const Row& scores, const Labels& truth) {
  std::vector<float> good;
  std::vector<float> faulty;
  for (Index i = 0; const std::string& label : truth) {
    (label == "good" ? good : faulty).push_back(scores[i++]);
  }
  std::ranges::sort(faulty);
  double wins = 0;
  for (const float score : good) {
    const auto ties = std::ranges::equal_range(faulty, score);
    wins +=
        static_cast<double>(ties.begin() - faulty.begin()) + static_cast<double>(ties.size()) / 2;
  }
  const auto pairs = static_cast<double>(good.size() * faulty.size());
  return pairs > 0 ? std::optional(wins / pairs) : std::nullopt;
}

} // namespace

Trial make_trial(const Dataset& data, const Split& split, const Damage& damage,
                 std::uint64_t seed) {
  const auto samples = mapped(MatrixView(data.samples));
  Trial trial{take_rows(samples, split.train),
              take_rows(damage.test_source != nullptr
                            ? mapped(MatrixView(damage.test_source->samples))
                            : samples,
                        split.test),
              take(data.labels, split.train),
              take(data.labels, split.test),
              data.schema,
              data.groups.empty() ? Labels() : take(data.groups, split.train)};
  if (damage.corruption) {
    const Canvas canvas = Canvas::of(data);
    Random random(seed);
    damage.corruption->apply(trial.test, canvas, random);
    if (damage.training_too) {
      damage.corruption->apply(trial.train, canvas, random);
    }
  }
  return trial;
}

Run run_trial(const Trial& trial, const std::string& method, const Choices& choices,
              const Context& context) {
  if (const Schema& schema = trial.schema;
      schema.image && schema.encoder && shape_asked(method, choices.given) == "flat") {
    Trial embedded = trial; // rows that are compared place by place cannot hold both
    embedded.train = trial.train.rightCols(schema.encoder->features);
    embedded.test = trial.test.rightCols(schema.encoder->features);
    embedded.schema.image.reset();
    return run_trial(embedded, method, choices, context);
  }
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;
  const auto start = Clock::now();
  const Model model =
      fit_with({viewed(trial.train), trial.train_labels, trial.schema, trial.train_groups}, method,
               choices, context);
  const auto fitted = Clock::now();
  const Answers found = answers(model, viewed(trial.test), {.rates = false}, context);
  const auto end = Clock::now();

  Run run{0, Seconds(fitted - start).count(), Seconds(end - fitted).count(), model.report()};
  run.shape = to_string(model.settings().at("shape"));
  std::vector<Note> notes;
  const Labels truth = task_of(model).understood({viewed(trial.test), trial.test_labels}, notes);
  if (found.mismatch) {
    run.report.notes.push_back(found.mismatch->text());
  }
  if (model.is_regressor()) {
    const Mat values = task_of(model).numbers_in({viewed(trial.test), trial.test_labels});
    for (Index t = 0; const Target& target : model.targets()) {
      const Indices rows = known_rows(values, t);
      if (rows.empty()) {
        fail("no test sample has a value for ", target.name,
             "; test on more, or leave that target out");
      }
      const Eigen::ArrayXd known = values(rows, t).cast<double>();
      const Eigen::ArrayXd own = found.figures[2 * t++].second(rows).cast<double>();
      const double error = (own - known).square().mean();
      run.errors.push_back(
          {target.name, std::sqrt(error), 1 - error / (known - known.mean()).square().mean()});
    }
    return run;
  }
  if (model.is_inspector()) {
    run.auroc = auroc_of(found.familiarity, truth);
  }
  const Labels predicted = take(model.classes(), found.winners());
  for (std::size_t i = 0; i < predicted.size(); ++i) {
    auto& [right, all] = run.by_class[trial.test_labels[i]];
    const bool is_right = comparable(predicted[i]) == comparable(truth[i]);
    right += is_right ? 1 : 0;
    ++all;
    run.right.push_back(is_right);
  }
  for (const auto& [name, counts] : run.by_class) {
    run.accuracy += counts.first;
    run.balanced_accuracy += counts.first / counts.second;
  }
  run.accuracy /= static_cast<double>(predicted.size());
  run.balanced_accuracy /= static_cast<double>(run.by_class.size());
  return run;
}

Spread spread_of(const std::vector<double>& values) {
  const auto all = Eigen::ArrayXd::Map(values.data(), std::ssize(values));
  const auto freedom = static_cast<double>(std::max<Index>(all.size() - 1, 1));
  return {all.mean(), std::sqrt((all - all.mean()).square().sum() / freedom)};
}

Classes classes_of(const Dataset& data, bool quantities) {
  Labels names;
  Classes classes = number_classes(quantities ? Labels(data.labels.size()) : data.labels, names);
  classes.groups = number_groups(data.groups);
  return classes;
}

std::vector<Split> splits_per_class(const Classes& classes, Index per_class, int repeats,
                                    int seed) {
  if (per_class >= classes.largest()) {
    fail("--train-per-class ", per_class, " leaves nothing to test: the largest class has ",
         classes.largest(), " samples");
  }
  Random random(seed);
  std::vector<Split> splits(repeats);
  std::ranges::generate(splits, [&] { return random_split(classes, per_class, random); });
  return splits;
}

std::vector<Split> splits_by_folds(const Classes& classes, Index folds, int repeats, int seed) {
  Random random(seed);
  std::vector<Split> splits;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    std::ranges::move(stratified_folds(classes, all_indices(std::ssize(classes.of)), folds, random),
                      std::back_inserter(splits));
  }
  if (splits.empty()) {
    fail("every class has one sample or group, so none can be held out; give test data with "
         "--test, or learn a number with --method regress");
  }
  return splits;
}

void keep_rows(Dataset& data, const Indices& rows) {
  Labels names;
  std::ranges::transform(rows, std::back_inserter(names), [&](Index row) {
    return std::ssize(data.names) == data.samples.rows ? data.names[row] : concat("row ", row + 1);
  });
  data.samples = exported(take_rows(mapped(data.samples), rows));
  data.labels = data.labels.empty() ? Labels() : take(data.labels, rows);
  data.groups = data.groups.empty() ? Labels() : take(data.groups, rows);
  data.places = data.places.empty() ? data.places : take(data.places, rows);
  data.sizes = data.sizes.empty() ? data.sizes : take(data.sizes, rows);
  data.starts = data.starts.empty() ? data.starts : take(data.starts, rows);
  data.names = std::move(names);
  data.split.reset();
}

Index drop_unlabelled(Dataset& data) {
  Indices rows = all_indices(std::ssize(data.labels));
  const auto dropped = std::erase_if(rows, [&](Index i) { return data.labels[i].empty(); });
  if (dropped > 0) {
    keep_rows(data, rows);
  }
  return static_cast<Index>(dropped);
}

void append_test_set(Dataset& data, const Dataset& test) {
  if (test.samples.cols != data.samples.cols) {
    fail("the test data has ", test.samples.cols, " features, but the training data has ",
         data.samples.cols);
  }
  const Indices rows = all_indices(data.samples.rows + test.samples.rows);
  const auto boundary = rows.begin() + data.samples.rows;
  data.split = Split{{rows.begin(), boundary}, {boundary, rows.end()}};
  data.samples.rows += test.samples.rows;
  data.samples.values.insert(data.samples.values.end(), test.samples.values.begin(),
                             test.samples.values.end());
  data.labels.insert(data.labels.end(), test.labels.begin(), test.labels.end());
  data.names.clear();
  data.sizes.clear();
}

} // namespace vicinal
