// The method pls.
#include "solvers/regression/pls.hpp"

#include "base/fail.hpp"
#include "pipeline/selection/folds.hpp"
#include "tasks/regress/references.hpp"
#include "tasks/regress/regressor.hpp"
#include "vicinal/regress.hpp"

namespace vicinal {
namespace {

class PlsExpert : public Expert {
public:
  PlsExpert(const State& arrays, Index features, Index targets)
      : coefficients_(arrays.get("coefficients", targets, features + 1).cast<double>()) {
    state = arrays;
  }

  [[nodiscard]] Opinion ask(const Mat& rows) const override {
    return {pls_estimates(coefficients_, rows).cast<float>(), Row::Ones(rows.rows()),
            Row::Ones(rows.rows())};
  }

private:
  MatD coefficients_;
};

/// One model for each target, with the number of components that errs least unless it is `given`.
struct PlsFit {
  PlsFit(const Mat& samples, const Classes& classes, const Mat& targets, std::optional<int> given,
         bool standardised, int seed)
      : coefficients(targets.cols(), samples.cols() + 1), answers(targets.rows(), targets.cols()),
        errors(targets.cols()) {
    constexpr Index most_components = 15;
    constexpr Index folds = 5;
    for (Index t = 0; t < targets.cols(); ++t) {
      const Indices rows = known_rows(targets, t);
      const Index most = given.value_or(
          std::min({most_components, std::max<Index>(std::ssize(rows) - 1, 1), samples.cols()}));
      const auto fit = [&](const Indices& own, Index count) {
        return fit_pls(take_rows(samples, own), targets(own, t), count, standardised);
      };
      MatD left_out = MatD::Zero(samples.rows(), most);
      Random random(seed);
      for (const auto& [train, test] : stratified_folds(classes, rows, folds, random)) {
        left_out(test, Eigen::all) = pls_estimates(fit(train, most), take_rows(samples, test));
      }
      const Eigen::VectorXd known = targets(rows, t).cast<double>();
      const RowD all = (left_out(rows, Eigen::all).colwise() - known).cwiseAbs2().colwise().mean();
      const Index last = given ? most - 1 : std::ranges::min_element(all) - all.begin();
      components = std::max(components, static_cast<int>(last + 1));
      errors[t] = std::max(static_cast<float>(all[last]), least_error);
      coefficients.row(t) = fit(rows, last + 1).bottomRows(1);
      answers.col(t) = pls_estimates(coefficients.row(t), samples).cast<float>();
      answers(rows, t) = left_out(rows, last).cast<float>();
    }
  }

  MatD coefficients;
  /// For each sample, by a model without it.
  Mat answers;
  Row errors;
  /// The most that a target has.
  int components = 0;
};

class Pls : public Regressor {
public:
  [[nodiscard]] std::unique_ptr<Task> clone() const override {
    return std::make_unique<Pls>(*this);
  }

  [[nodiscard]] Settings resolved(const Choices& choices, const DataStats& stats) const override {
    PlsOptions options;
    apply_choices(choices, options.fields(), method->name);
    resolve(options.scaling, stats.is_table() ? "standard" : "none");
    resolve_preprocessing(options, stats);
    return values_of(options.fields());
  }

protected:
  [[nodiscard]] bool corrects() const override { return false; }

  /// The view of PLS, and then that of a Gaussian process which only tells how strange a sample is.
  [[nodiscard]] std::vector<View> views() const override {
    const auto describe = [is_unit =
                               settings.at("scaling") == Value("unit")](const Hypothesis& own) {
      Mat rows = hstack(own.smooth, own.embedding);
      if (is_unit) {
        normalise_rows(rows);
      }
      return rows;
    };
    return {{.name = "pls", .describe = describe, .kernel = Kernel()}, Regressor::views().front()};
  }

  [[nodiscard]] Member member_of(const View& view, const State& state,
                                 Index targets) const override {
    return view.name == "pls"
               ? Member{view, std::make_shared<PlsExpert>(state, kind->working_features(), targets)}
               : Regressor::member_of(view, state, targets);
  }

  Learned learn(const Examples& examples, const Mat& targets) override {
    const Hypothesis samples = Hypothesis::of(examples.samples, kind->embedding);
    const std::vector<View> both = views();
    const int* given = std::get_if<int>(&settings.at("n_components"));
    const auto fit_to = [rows = both[0].rows(samples), classes = examples.classes,
                         count = given != nullptr ? std::optional(*given) : std::nullopt,
                         standardised = settings.at("scaling") == Value("standard"),
                         seed = seed()](const Mat& own) {
      return PlsFit(rows, classes, own, count, standardised, seed);
    };
    const PlsFit fit = fit_to(targets);
    if (given == nullptr) {
      report.tuned["n_components"] = fit.components;
    }
    State state;
    state.put("coefficients", Mat(fit.coefficients.cast<float>()));
    const Row ones = Row::Ones(targets.rows());
    return {{{member_of(both[0], state, targets.cols()), {fit.answers}, Row::Ones(1), ones, ones},
             learn_line(both[1], samples, examples.classes, targets, seed()).candidates[0]},
            {fit.errors, Row::Constant(targets.cols(), no_answer)},
            [=](const Mat& others) { return fit_to(others).answers; }};
  }
};

} // namespace

Mat pls_coefficients(const Task& task) {
  const auto* pls = dynamic_cast<const Pls*>(&task);
  if (pls == nullptr || task.settings.at("scaling") == Value("unit") ||
      (task.coding && !task.coding->changes_nothing()) ||
      task.kind->working_features() != task.given_features()) {
    fail("only a model of pls has coefficients, and only for columns that it takes as they are");
  }
  Json description;
  State arrays;
  task.write(description, arrays);
  Mat all = arrays.get("pls/coefficients");
  const Index features = all.cols() - 1;
  for (Index t = 0; t < all.rows(); ++t) {
    const Row usual = arrays.get("pls/usual").row(t);
    all.row(t) *= usual[Fusion::slope] * pls->validation().scales()[t];
    all(t, features) +=
        pls->validation().means()[t] - usual[Fusion::offset] * pls->validation().scales()[t];
  }
  for (Index j = 0; const Column& column : task.schema.columns) {
    all.col(features) -= static_cast<float>(column.offset) * all.col(j++);
  }
  return all;
}

TaskEntry pls_entry() {
  return {{info_of<PlsOptions>("partial least squares, the baseline for a number", true)},
          [] { return std::make_unique<Pls>(); }};
}

} // namespace vicinal
