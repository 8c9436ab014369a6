#include "tools/evaluation/evaluate.hpp"

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/unicode.hpp"
#include "model/front_end.hpp"
#include "pipeline/selection/groups.hpp"
#include "tasks/regress/references.hpp"

#include <chrono>
#include <set>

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
              data.groups.empty() ? Labels() : take(data.groups, split.train),
              data.split.has_value()};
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

void warn_of_copies(const Trial& trial) {
  const auto prints = fingerprints(trial.train);
  const std::set trained(prints.begin(), prints.end());
  const Index copies = std::ranges::count_if(
      fingerprints(trial.test), [&](std::uint64_t print) { return trained.contains(print); });
  if (20 * copies > trial.test.rows()) {
    announce(concat("warning: ", copies, " of the ", trial.test.rows(),
                    " test samples are also training samples, so the accuracy is too high"));
  }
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
    // A fold's few values may hardly vary, so R² is a share of the whole set's variance.
    const Mat all =
        trial.is_given
            ? values
            : vstack(task_of(model).numbers_in({viewed(trial.train), trial.train_labels}), values);
    for (Index t = 0; const Target& target : model.targets()) {
      const Indices rows = known_rows(values, t);
      if (rows.empty()) {
        fail("no test sample has a value for ", target.name,
             "; test on more, or leave that target out");
      }
      const Eigen::ArrayXd known = values(rows, t).cast<double>();
      const Eigen::ArrayXd whole = all(known_rows(all, t), t).cast<double>();
      const Eigen::ArrayXd own = found.figures[2 * t++].second(rows).cast<double>();
      const double error = (own - known).square().mean();
      run.errors.push_back(
          {target.name, std::sqrt(error), 1 - error / (whole - whole.mean()).square().mean()});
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

} // namespace vicinal
