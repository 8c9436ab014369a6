// The method regress: a Gaussian process on each view, asked about each hypothesis of a query.
#include "base/parallel.hpp"
#include "numeric/curves.hpp"
#include "pipeline/batches.hpp"
#include "tasks/regress/regressor.hpp"
#include "vicinal/regress.hpp"

namespace vicinal {
namespace {

/// A view's model. In the field it has an offset, and other usual values.
struct Expert {
  KernelModel model;
  float left_out_error;
  float error = left_out_error;
  float offset = 0;
  float usual_strangeness = 1;
};

/// Sums over the estimates of some samples, each weighted by a power of its precision.
class Tally {
public:
  explicit Tally(Index count) : sums_(Eigen::ArrayXXd::Zero(4, count)) {}

  void add(const Indices& rows, const KernelRidge::Estimate& estimate, const Expert& expert,
           double penalty = 1) {
    constexpr double least_strangeness = 0.7; // a sample is no surer for being very usual
    constexpr double power = 3;
    for (Index k = 0; const Index i : rows) {
      const double variance =
          penalty * expert.error *
          std::max<double>(estimate.strangeness[k] / expert.usual_strangeness, least_strangeness);
      const double value = estimate.values(k++, 0) - expert.offset;
      sums_.col(i) +=
          std::pow(variance, -power) * Eigen::Array4d(1, value, variance, value * value);
    }
  }

  [[nodiscard]] Regressor::Found found(const Row& strangeness) const {
    const Eigen::ArrayXXd means = sums_.rowwise() / sums_.row(0);
    const RowD disagreement = (means.row(3) - means.row(1).square()).max(0.0);
    return {means.row(1).cast<float>(), (means.row(2) + disagreement.array()).cast<float>(),
            1 / (1 + strangeness.array())};
  }

private:
  Eigen::ArrayXXd sums_;
};

/// Over the views, geometrically.
Row mean_strangeness(const std::vector<KernelRidge::Estimate>& estimates,
                     const std::vector<Expert>& experts) {
  Row sum = Row::Zero(estimates.front().strangeness.size());
  for (std::size_t v = 0; v < experts.size(); ++v) {
    sum.array() += (estimates[v].strangeness.array() / experts[v].usual_strangeness).log();
  }
  return (sum.array() / static_cast<float>(experts.size())).exp();
}

/// The kernel that errs least, from a straight one to one that bends.
std::pair<Expert, KernelRidge::Estimate> fit_expert(KernelView view, const Mat& samples,
                                                    const Regression& problem, int seed) {
  constexpr float least_error = 1e-10F; // about the rounding of the targets
  constexpr float by_chance = 8; // over the samples: the share of the error that a bend may save
  const float margin = 1 + by_chance / static_cast<float>(samples.rows());
  std::optional<std::pair<Expert, KernelRidge::Estimate>> best;
  for (const float width : {0.0F, 0.01F, std::max(view.kernel.width, 0.1F)}) {
    view.kernel.width = width;
    auto [model, left_out] = KernelModel::fit(view, samples, problem, seed);
    const float error =
        std::max((left_out.values - problem.targets).cwiseAbs2().mean(), least_error);
    if (!best || margin * error < best->first.error) {
      best.emplace(Expert{std::move(model), error}, std::move(left_out));
    }
  }
  return *best;
}

class Experts : public Regressor {
public:
  [[nodiscard]] std::unique_ptr<Task> clone() const override {
    return std::make_unique<Experts>(*this);
  }

  [[nodiscard]] Settings resolved(const Choices& choices, const DataStats& stats) const override {
    RegressOptions options;
    apply_choices(choices, options.fields(), method->name);
    resolve(options.shape, "auto");
    resolve_preprocessing(options, stats);
    return values_of(options.fields());
  }

  void fit(const Prepared& data, const Choices& choices) override {
    Regressor::fit(data, choices);
    note_unheeded(choices, {"scaling"});
  }

  [[nodiscard]] Mat repaired(const Mat& batch) const override {
    const auto [found, best] = weighed(kind->conformed(batch).value_or(batch));
    Mat repairs = interpolated_rows(batch);
    for (const auto& [i, hypothesis] : best) {
      repairs.row(i) = fitted_kind().patched(batch.row(i), hypothesis, hypothesis.smooth,
                                             [&own = hypothesis] { return own.smooth; });
    }
    return repairs;
  }

private:
  [[nodiscard]] const FittedKind& fitted_kind() const {
    return *fitted_.get([&] { return kind->fitted(support.state); });
  }

  [[nodiscard]] std::vector<KernelRidge::Estimate> asked(const Mat& samples) const {
    std::vector<KernelRidge::Estimate> all;
    all.reserve(experts_.size());
    for (const Expert& expert : experts_) {
      all.push_back(expert.model(samples));
    }
    return all;
  }

  [[nodiscard]] Found fused(const std::vector<KernelRidge::Estimate>& all) const {
    const Indices rows = all_indices(all.front().values.rows());
    Tally tally(std::ssize(rows));
    for (std::size_t v = 0; v < all.size(); ++v) {
      tally.add(rows, all[v], experts_[v]);
    }
    return tally.found(mean_strangeness(all, experts_));
  }

  /// Also gives the best hypothesis of each sample that is better for a correction.
  [[nodiscard]] std::pair<Found, std::map<Index, Hypothesis>> weighed(const Mat& samples) const {
    // A correction draws a sample towards the training ones, so it seems surer than it is.
    constexpr float penalty = 5;
    constexpr float trigger = 3; // times the usual variance, below which none is tried
    Tally tally(samples.rows());
    const auto weigh = [&](const Indices& rows, const Mat& some, float factor) {
      const auto all = asked(some);
      for (std::size_t v = 0; v < all.size(); ++v) {
        tally.add(rows, all[v], experts_[v], factor);
      }
      return Row(factor * mean_strangeness(all, experts_));
    };
    Indices rows = all_indices(samples.rows());
    Row strangeness = weigh(rows, interpolated_rows(samples), 1);
    std::erase_if(rows, [&](Index i) { return strangeness[i] < trigger || !kind->has_nuisances; });
    std::map<Index, Hypothesis> best;
    for (const Hypothesis& hypothesis :
         rows.empty() ? std::vector<Hypothesis>() : hypotheses(take_rows(samples, rows))) {
      const Row own = weigh(rows, hstack(hypothesis.smooth, hypothesis.embedding), penalty);
      for (Index k = 0; k < own.size(); ++k) {
        if (own[k] < strangeness[rows[k]]) {
          strangeness[rows[k]] = own[k];
          best.insert_or_assign(rows[k], hypothesis.rows({k}));
        }
      }
    }
    return {tally.found(strangeness), best};
  }

  /// None is moved, since the place of a band may be the quantity.
  [[nodiscard]] std::vector<Hypothesis> hypotheses(const Mat& samples) const {
    std::vector all{fitted_kind().first_hypothesis(samples)};
    for (const Correction& correction : fitted_kind().corrections(Step::registering)) {
      std::ranges::move(correction.apply(all.front()), std::back_inserter(all));
    }
    return all;
  }

protected:
  [[nodiscard]] Found found_in(const Mat& samples) const override { return weighed(samples).first; }

  Found learn(const Row& targets) override {
    constexpr Index most_centres = 400; // the time grows with their square
    const Examples examples = kept();
    const Mat samples = examples.samples;
    const Mat column = targets.transpose();
    const int seed = *common_options(settings).seed;
    const Indices rows = all_indices(samples.rows());
    Indices centres = Random(seed).choose(rows, most_centres);
    std::ranges::sort(centres);
    const auto groups = group_members(examples.classes);
    const std::vector<KernelView> views = kind->quantity_views();
    std::vector<std::optional<std::pair<Expert, KernelRidge::Estimate>>> fits(views.size());
    parallel_for(std::ssize(views), [&](Index v) {
      fits[v] = fit_expert(views[v], samples, {column, groups, rows, centres}, seed);
    });
    experts_.clear();
    std::vector<KernelRidge::Estimate> left_out;
    for (auto& fit : fits) {
      experts_.push_back(std::move(fit->first));
      left_out.push_back(std::move(fit->second));
    }
    fitted_.reset();
    store();
    return fused(left_out);
  }

  Found adapt(const Mat& samples, const Row& targets) override {
    const auto all = asked(samples);
    for (std::size_t v = 0; Expert & expert : experts_) {
      const Row errors = all[v].values.transpose() - targets;
      expert.offset = errors.mean();
      expert.error = field_variance(expert.left_out_error, errors);
      expert.usual_strangeness = std::max(quantile(all[v++].strangeness, 0.5F), 1.0F);
    }
    store();
    return fused(all);
  }

  void store() {
    learned = {};
    double total = 0;
    for (const auto& [model, left_out_error, error, offset, usual_strangeness] : experts_) {
      learned.add(model.state, "ridge/" + model.name + "/");
      learned.put("ridge/" + model.name + "/usual",
                  Mat{{left_out_error, error, offset, usual_strangeness}});
      total += report.views[model.name] = std::pow(double{error}, -3);
    }
    for (auto& [name, share] : report.views) {
      share /= total;
    }
  }

  void open() override {
    for (const KernelView& view : kind->quantity_views()) {
      const State own = learned.within("ridge/" + view.name + "/");
      const Row usual = own.get("usual", 1, 4);
      if (std::min({usual[0], usual[1], usual[3]}) <= 0) {
        malformed();
      }
      experts_.push_back({{view, own.without({"usual"}), kind->working_features(), 1},
                          usual[0],
                          usual[1],
                          usual[2],
                          usual[3]});
    }
  }

private:
  std::vector<Expert> experts_;
  Lazy<std::shared_ptr<const FittedKind>> fitted_;
};

} // namespace

TaskEntry regress_entry() {
  return {{info_of<RegressOptions>("a number with its interval, even from damaged samples", true)},
          [] { return std::make_unique<Experts>(); }};
}

} // namespace vicinal
