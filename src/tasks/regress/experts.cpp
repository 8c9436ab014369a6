// The method regress: an ensemble with a Gaussian process on each view.
#include "base/parallel.hpp"
#include "numeric/curves.hpp"
#include "pipeline/familiarity.hpp"
#include "tasks/regress/regressor.hpp"
#include "vicinal/regress.hpp"

#include <numbers>

namespace vicinal {
namespace {

/// An estimate's weight is its variance to the minus this power.
constexpr float precision_power = 3;
/// A correction draws a sample towards the training ones, so its variance is taken so many times.
constexpr float correction_penalty = 5;

/// A kind's corrections, as a quantity allows them. A sample is first taken just as it is, and is
/// never moved, since the place of a band may be the quantity.
class Unmoved : public FittedKind {
public:
  Unmoved(std::shared_ptr<const Kind> kind, State kept)
      : kind_(std::move(kind)), kept_(std::move(kept)) {}

  [[nodiscard]] Index embedding() const override { return kind_->embedding; }
  void mend(Hypothesis& hypothesis) const override {
    hypothesis.smooth = interpolated_rows(hypothesis.smooth);
  }

  [[nodiscard]] std::vector<Correction> corrections(Step /*skipped*/) const override {
    const auto apply = [this](const Hypothesis& given) {
      const Hypothesis first = whole().first_hypothesis(hstack(given.samples, given.embedding));
      std::vector all{first};
      all[0].step = Step::mending;
      for (const Correction& correction : whole().corrections(Step::registering)) {
        if (!correction.applies) {
          std::ranges::move(correction.apply(first), std::back_inserter(all));
        }
      }
      return all;
    };
    return std::vector(kind_->has_nuisances ? 1 : 0,
                       Correction{std::numbers::sqrt3_v<float>, apply});
  }

  [[nodiscard]] Mat patched(const Mat& given, const Hypothesis& best, Mat corrected,
                            const std::function<Mat()>& rebuilt) const override {
    return whole().patched(given, best, std::move(corrected), rebuilt);
  }

private:
  [[nodiscard]] const FittedKind& whole() const {
    return *whole_.get([&] { return kind_->fitted(kept_); });
  }

  std::shared_ptr<const Kind> kind_;
  State kept_;
  Lazy<std::shared_ptr<const FittedKind>> whole_;
};

float penalty_of(const Evidence& evidence) {
  return evidence.step == Step::nothing ? 1 : correction_penalty;
}

/// The logarithm of the processes' deviations, which is a regressor's one measure of novelty.
Mat log_deviations(const Inference& inference) {
  return inference.mean([](const Evidence& evidence, const Vote& /*vote*/) {
    return Mat(evidence.variance.transpose().array() + std::log(penalty_of(evidence)) / 2);
  });
}

/// What is known of a member's errors. In the field it has an offset, and other usual values.
struct Errors {
  float left_out = 0;
  float expected = left_out;
  float offset = 0;
  float usual_variance = 1;
};

/// With the kernel that errs least, from a straight one to one that bends.
std::pair<Candidate, Errors> fit_best_kernel(View view, const Hypothesis& samples,
                                             const Mat& targets, const std::vector<Indices>& groups,
                                             int seed) {
  constexpr float least_error = 1e-10F; // about the rounding of the targets
  constexpr float by_chance = 8; // over the samples: the share of the error that a bend may save
  const float margin = 1 + by_chance / static_cast<float>(samples.smooth.rows());
  const Indices rows = all_indices(targets.rows());
  std::optional<std::pair<Candidate, Errors>> best;
  for (const float width : {0.0F, 0.01F, std::max(view.kernel->width, 0.1F)}) {
    view.kernel->width = width;
    // The time grows with the square of the centres, and a line needs one for each column.
    Indices centres = Random(seed).choose(rows, width == 0 ? 1500 : 400);
    std::ranges::sort(centres);
    Candidate candidate = fit_ridge(view, samples, {targets, groups, rows, centres}, seed);
    const float error = std::max((candidate.values[0] - targets).cwiseAbs2().mean(), least_error);
    if (!best || margin * error < best->second.left_out) {
      best.emplace(std::move(candidate), Errors{error});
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
    const Mat samples = kind->conformed(batch).value_or(batch);
    Hypothesis best;
    const Inference inference = ensemble_.infer(samples, &best);
    const Mat shares = inference.mean([&](const Evidence& evidence, const Vote& vote) {
      return Mat::Constant(vote.weight.size(), 1, evidence.step == Step::nothing ? 1 : 0);
    });
    Mat repairs = interpolated_rows(batch);
    for (Index i = 0; i < batch.rows(); ++i) {
      if (const Hypothesis own = best.rows({i}); shares(i, 0) < 0.5F) {
        repairs.row(i).head(kind->layout.size()) =
            ensemble_.kind->patched(batch.row(i), own, own.smooth, [&] { return own.smooth; });
      }
    }
    return repairs;
  }

protected:
  [[nodiscard]] Found found_in(const Mat& samples) const override {
    return fused(ensemble_(samples));
  }

  Found learn(const Row& targets) override {
    const Examples examples = kept();
    const Hypothesis samples = Hypothesis::of(examples.samples, kind->embedding);
    const Mat column = targets.transpose();
    const int seed = *common_options(settings).seed;
    const Indices rows = all_indices(column.rows());
    const auto groups = examples.classes.group_members();
    const std::vector<View> views = kind->views_for(Use::quantities, support.state);
    ensemble_.members.resize(views.size());
    errors_.resize(views.size());
    std::vector<Vote> votes(views.size());
    parallel_for(std::ssize(views), [&](Index v) {
      const auto [own, errors] = fit_best_kernel(views[v], samples, column, groups, seed);
      ensemble_.members[v] = own.member;
      errors_[v] = errors;
      votes[v] = {v, {own.values[0], own.familiarity, own.residual}};
    });
    weigh();
    const Inference left_out{column.rows(), {ensemble_.weighed(samples, rows, votes)}};
    standards_ = novelty_standards(log_deviations(left_out));
    store();
    return fused(left_out);
  }

  Found adapt(const Mat& samples, const Row& targets) override {
    const Hypothesis given = Hypothesis::of(samples, kind->embedding);
    std::vector<Vote> votes;
    for (Index v = 0; Errors & own : errors_) {
      const Member& member = ensemble_.members[v];
      const Opinion& opinion =
          votes.emplace_back(Vote{v++, member.expert->ask(member.rows(given))}).opinion;
      const Row misses = opinion.values.transpose() - targets;
      own = {own.left_out, field_variance(own.left_out, misses), misses.mean(),
             std::max(quantile(opinion.residual.cwiseAbs2(), 0.5F), 1.0F)};
    }
    weigh();
    store();
    return fused({samples.rows(), {ensemble_.weighed(given, all_indices(samples.rows()), votes)}});
  }

  void open() override {
    const Hypothesis example = Hypothesis::of(kept().samples.topRows(1), kind->embedding);
    for (const View& view : kind->views_for(Use::quantities, support.state)) {
      if (const State own = learned.within(view.prefix()); own.has("usual")) {
        const Row usual = own.get("usual", 1, 4);
        if (std::min({usual[0], usual[1], usual[3]}) <= 0) {
          malformed();
        }
        ensemble_.members.push_back(ridge_member(view, own.without({"usual"}), example, 1));
        errors_.push_back({usual[0], usual[1], usual[2], usual[3]});
      }
    }
    standards_ = learned.get("ridge/novelty_standards", 2, 1);
    if (errors_.empty()) {
      malformed();
    }
    weigh();
  }

private:
  /// Sets the gate, and the members' weights by their errors.
  void weigh() {
    ensemble_.kind = std::make_shared<Unmoved>(kind, support.state);
    ensemble_.gate = {{{"ridge.variance", -precision_power}}};
    for (const char* step : words_of(Step{})) {
      ensemble_.gate.log_penalties[step] = precision_power * std::log(correction_penalty);
    }
    const float least = std::ranges::min(errors_, {}, &Errors::expected).expected;
    for (std::size_t v = 0; Member & member : ensemble_.members) {
      member.weight = std::pow(least / errors_[v].expected, precision_power);
      member.usual_residual = std::sqrt(errors_[v++].usual_variance);
      member.attention = 1; // a view that predicts badly may still be the first to see damage
      member.view.spatial = true;
    }
  }

  /// An estimate's variance is the mean of the members' own, plus their scatter.
  [[nodiscard]] Found fused(const Inference& inference) const {
    const auto values_of = [&](const Vote& vote) {
      return Mat(vote.opinion.values.array() - errors_[vote.member].offset);
    };
    const Mat values =
        inference.mean([&](const Evidence&, const Vote& vote) { return values_of(vote); });
    const Mat variances = inference.mean([&](const Evidence& evidence, const Vote& vote) {
      constexpr float largest = 1e36F;
      const Row own = errors_[vote.member].expected *
                      vote.features.at("ridge.variance").array().exp() * penalty_of(evidence);
      return Mat(
          (own.transpose() + (values_of(vote) - take_rows(values, evidence.rows)).cwiseAbs2())
              .cwiseMin(largest));
    });
    return {values.transpose(), variances.transpose(),
            familiarity_of(log_deviations(inference), standards_)};
  }

  void store() {
    learned = {};
    learned.put("ridge/novelty_standards", standards_);
    report.views.clear();
    double total = 0;
    for (std::size_t v = 0; const Member& member : ensemble_.members) {
      const auto [left_out, expected, offset, usual_variance] = errors_[v++];
      learned.add(member.expert->state, member.view.prefix());
      learned.put(member.view.prefix() + "usual",
                  Mat{{left_out, expected, offset, usual_variance}});
      total += report.views[member.view.name.substr(member.view.name.find('/') + 1)] =
          member.weight;
    }
    for (auto& [name, share] : report.views) {
      share /= total;
    }
  }

  Ensemble ensemble_;
  std::vector<Errors> errors_;
  Mat standards_;
};

} // namespace

TaskEntry regress_entry() {
  return {{info_of<RegressOptions>("a number with its interval, even from damaged samples", true)},
          [] { return std::make_unique<Experts>(); }};
}

} // namespace vicinal
