// The method pls.
#include "solvers/regression/pls.hpp"

#include "numeric/curves.hpp"
#include "pipeline/selection/folds.hpp"
#include "tasks/regress/regressor.hpp"
#include "vicinal/regress.hpp"

namespace vicinal {
namespace {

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
  static constexpr float least_variance = 1e-10F;

  [[nodiscard]] Mat scaled(Mat samples) const {
    if (settings.at("scaling") == Value("unit")) {
      normalise_rows(samples);
    }
    return samples;
  }

  Found learn(const Row& targets) override {
    constexpr Index most_components = 15;
    constexpr Index folds = 5;
    const Examples examples = kept();
    const Mat samples = scaled(examples.samples);
    const bool standardised = settings.at("scaling") == Value("standard");
    const int* given = std::get_if<int>(&settings.at("n_components"));
    const Index most =
        given != nullptr ? *given : std::min({most_components, samples.rows() - 1, samples.cols()});
    MatD left_out = MatD::Zero(samples.rows(), most);
    Random random(*common_options(settings).seed);
    for (const auto& [train, test] :
         stratified_folds(examples.classes, all_indices(samples.rows()), folds, random)) {
      left_out(test, Eigen::all) =
          pls_estimates(fit_pls(take_rows(samples, train), targets(train), most, standardised),
                        take_rows(samples, test));
    }
    const RowD errors =
        (left_out.colwise() - targets.cast<double>().transpose()).cwiseAbs2().colwise().mean();
    Index last = most - 1;
    if (given == nullptr) {
      errors.minCoeff(&last);
      report.tuned["n_components"] = static_cast<int>(last + 1);
    }
    const float error = std::max(static_cast<float>(errors[last]), least_variance);
    const Mat coefficients =
        fit_pls(samples, targets, last + 1, standardised).bottomRows(1).cast<float>();
    learned = {};
    learned.put("pls/coefficients", coefficients);
    learned.put("pls/usual", Mat{{error, error, 0}});
    return {left_out.col(last).transpose().cast<float>(), Row::Constant(samples.rows(), error)};
  }

  /// Its left-out error, that in the field, and its offset there.
  [[nodiscard]] Row usual() const { return learned.get("pls/usual", 1, 3); }

  [[nodiscard]] Found found_in(const Mat& samples) const override {
    const MatD coefficients = learned.get("pls/coefficients", 1, samples.cols() + 1).cast<double>();
    const Row values =
        pls_estimates(coefficients, scaled(interpolated_rows(samples))).transpose().cast<float>();
    return {values.array() - usual()[2],
            Row::Constant(values.size(), std::max(usual()[1], least_variance))};
  }

  Found adapt(const Mat& samples, const Row& targets) override {
    const Row errors = found_in(samples).values - targets;
    const Mat own{{usual()[0], field_variance(usual()[0], errors), usual()[2] + errors.mean()}};
    learned = learned.without({"pls/usual"});
    learned.put("pls/usual", own);
    return found_in(samples);
  }

  void open() override { std::ignore = found_in(kept().samples.topRows(1)); }
};

} // namespace

TaskEntry pls_entry() {
  return {{info_of<PlsOptions>("partial least squares, the baseline for a number", true)},
          [] { return std::make_unique<Pls>(); }};
}

} // namespace vicinal
