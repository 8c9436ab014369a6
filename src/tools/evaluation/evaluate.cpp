#include "tools/evaluation/evaluate.hpp"

#include "base/fail.hpp"
#include "base/unicode.hpp"
#include "model/front_end.hpp"
#include "pipeline/selection/folds.hpp"
#include "pipeline/selection/groups.hpp"

#include <chrono>

namespace vicinal {

Task make_task(const Dataset& data, const Split& split, const Damage& damage, std::uint64_t seed) {
  const auto samples = mapped(MatrixView(data.samples));
  Task task{take_rows(samples, split.train),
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
    damage.corruption->apply(task.test, canvas, random);
    if (damage.training_too) {
      damage.corruption->apply(task.train, canvas, random);
    }
  }
  return task;
}

Run run_task(const Task& task, const std::string& method, const Choices& choices,
             const Context& context) {
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;
  const auto start = Clock::now();
  const auto [model, report] =
      fit_with({viewed(task.train), task.train_labels, task.schema, task.train_groups}, method,
               choices, context);
  const auto fitted = Clock::now();
  const auto [winners, familiarity, confidence] = answers(model, viewed(task.test), false, context);
  const auto end = Clock::now();

  Run run{0, Seconds(fitted - start).count(), Seconds(end - fitted).count(), report};
  run.shape = to_string(model.settings().at("shape"));
  for (const Note& note : mismatch_notes(model, viewed(task.test), familiarity)) {
    run.report.notes.push_back(note.message.text());
  }
  const Labels predicted = take(model.classes(), winners);
  for (std::size_t i = 0; i < predicted.size(); ++i) {
    const std::string& label = task.test_labels[i];
    auto& [right, all] = run.by_class[label];
    const bool is_right = model.is_inspector() ? means_good(label) == means_good(predicted[i])
                                               : comparable(predicted[i]) == comparable(label);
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

Classes classes_of(const Dataset& data) {
  Labels names;
  Classes classes = number_classes(data.labels, names);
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
    fail(
        "every class has one sample or group, so none can be held out; give test data with --test");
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
  data.names = std::move(names);
  data.split.reset();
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
}

} // namespace vicinal
