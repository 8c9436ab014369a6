#include "pipeline/selection/tuning.hpp"

#include "base/parallel.hpp"
#include "pipeline/batches.hpp"
#include "pipeline/selection/softmax.hpp"

#include <set>

namespace vicinal {
namespace {

/// Bounds on tuning's time and memory.
constexpr Index most_tuning_samples = 3000;
constexpr Index most_scores = 2'000'000;
/// Below this loss there is nothing left to gain.
constexpr double negligible_loss = 0.002;

/// Some settings on the first few folds.
struct Contender {
  Settings settings;
  std::vector<Cache> caches;
  Index folds = 0;
  /// The scores and losses of the held-out samples, in the folds that have been run.
  Mat scores = {};
  Eigen::ArrayXd losses = {};
};

class Validator {
public:
  Validator(const Method& method, const Examples& examples, std::vector<Split> folds)
      : truth(take(examples.classes.of, tested_rows(folds))), method_(method), examples_(examples),
        folds_(std::move(folds)) {}

  [[nodiscard]] Index folds() const { return std::ssize(folds_); }

  /// Takes the trial on, until it has run that many folds.
  void run(Contender& trial, Index until) const {
    if (until <= trial.folds) {
      return;
    }
    std::vector<Matrix> parts(until - trial.folds);
    parallel_for(std::ssize(parts), [&](Index part) {
      const QuietScope quiet;
      const Index f = trial.folds + part;
      // Even the user's values are only suggested here: a fold may be too small for them.
      const FittedEstimator fitted = FittedEstimator::fit(method_, {{}, trial.settings}, examples_,
                                                          folds_[f].train, &trial.caches[f]);
      parts[part] = map_batches(examples_.samples, folds_[f].test, [&](const Mat& batch) {
        return fitted.predictor->scores(fitted.preprocessing.apply(batch));
      });
    });
    for (Matrix& part : parts) {
      trial.scores = vstack(trial.scores, mapped(part));
    }
    trial.folds = until;
    trial.losses = losses(trial.scores);
  }

  /// For the first held-out samples, the mean of the 0-1 loss and half the Brier score. The second
  /// tells candidates apart where a few mistakes cannot.
  [[nodiscard]] Eigen::ArrayXd losses(const Mat& scores) const {
    Eigen::ArrayXd each = brier_losses(scores, truth);
    for (Index i = 0; i < scores.rows(); ++i) {
      each[i] += argmax(scores, i) == truth[i] ? 0 : 1;
    }
    return each / 2;
  }

  /// The mean fall in loss, plus that many of its standard errors, as far as `after` has run.
  [[nodiscard]] double gain(const Contender& before, const Contender& after, double errors) const {
    const Eigen::ArrayXd gains =
        (before.folds == after.folds ? before.losses
                                     : losses(before.scores.topRows(after.scores.rows()))) -
        after.losses;
    return gains.mean() + errors * std::sqrt((gains - gains.mean()).square().mean() /
                                             static_cast<double>(gains.size()));
  }

  /// The classes of the held-out samples.
  Indices truth;

private:
  const Method& method_;
  const Examples& examples_;
  std::vector<Split> folds_;
};

/// Bootstrap bias correction (Tsamardinos et al. 2018): the choice is made again on a resample of
/// the held-out samples, and judged on the others. A loss of a half or more is a mistake. A
/// candidate that was dropped early counts as the winner on the samples that it never met.
double optimism_of(const Eigen::ArrayXd& winner, const std::vector<Eigen::ArrayXd>& tried) {
  constexpr int draws = 100;
  MatD losses = winner.transpose().replicate(std::ssize(tried) + 1, 1);
  for (Index k = 0; const Eigen::ArrayXd& own : tried) {
    losses.row(++k).head(own.size()) = own;
  }
  const MatD mistakes = (losses.array() >= 0.5).cast<double>();
  Random random(0);
  double excess = 0;
  double tested = 0;
  for (int draw = 0; draw < draws; ++draw) {
    Eigen::VectorXd counts = Eigen::VectorXd::Zero(winner.size());
    for (Index k = 0; k < counts.size(); ++k) {
      ++counts[random.below(counts.size())];
    }
    Index chosen = 0;
    losses.lazyProduct(counts).minCoeff(&chosen);
    const Eigen::VectorXd others = (counts.array() == 0).cast<double>();
    excess += (mistakes.row(chosen) - mistakes.row(0)).dot(others);
    tested += others.sum();
  }
  return std::max(excess / std::max(tested, 1.0), 0.0);
}

/// Holds the best settings so far.
class Tuner {
public:
  Tuner(const Method& method, const Settings& given, const Settings& defaults,
        const DataStats& stats, const Validator& validator)
      : method_(method), given_(given), stats_(stats), validator_(validator), settings_(given) {
    settings_.insert(defaults.begin(), defaults.end());
    // Preprocessing is pinned to what the whole data gives; a fold may lack its negative values.
    for (const Settings whole = resolved(settings_); const char* key : {"power", "scaling"}) {
      settings_[key] = whole.at(key);
    }
    seen_.insert(resolved(settings_));
  }

  /// Returns whether a candidate won.
  bool try_stage(const Stage& stage) {
    const Index first_look = std::min<Index>(validator_.folds(), stage.scouts ? 1 : 2);
    std::optional<Contender> winner;
    double winning_gain = stage.margin;
    for (const Settings& candidate : stage.candidates) {
      Settings settings = given_;
      settings.insert(candidate.begin(), candidate.end()); // the first to name a key keeps it
      settings.insert(settings_.begin(), settings_.end());
      if (!seen_.insert(resolved(settings)).second) {
        continue;
      }
      if (!best_) {
        best_ = {settings_, std::vector<Cache>(validator_.folds())};
      }
      validator_.run(*best_, stage.scouts ? first_look : validator_.folds());
      if (best_->losses.mean() < stage.margin + negligible_loss) {
        break;
      }
      compared_.insert(candidate.begin(), candidate.end());
      Contender trial{settings, best_->caches};
      validator_.run(trial, first_look);
      if (validator_.gain(*best_, trial, 1) < winning_gain) { // it is clearly behind
        tried_.push_back(trial.losses);
        continue;
      }
      validator_.run(*best_, validator_.folds());
      validator_.run(trial, validator_.folds());
      tried_.insert(tried_.end(), {best_->losses, trial.losses});
      // Small sets give noisy estimates, and on a tie the earlier settings stay.
      if (const double gain = validator_.gain(*best_, trial, -0.5); gain > winning_gain) {
        winning_gain = gain;
        winner = std::move(trial);
      }
    }
    if (winner) {
      settings_ = winner->settings;
      best_ = std::move(*winner);
    }
    return winner.has_value();
  }

  [[nodiscard]] Tuned result() const {
    if (!best_ || best_->folds < validator_.folds()) {
      return {};
    }
    Tuned tuned{settings_, compared_, share_right(best_->scores, validator_.truth),
                calibrated_inverse_temperature(best_->scores, validator_.truth),
                optimism_of(best_->losses, tried_)};
    std::erase_if(tuned.compared, [&](const auto& entry) { return given_.contains(entry.first); });
    std::erase_if(tuned.settings,
                  [&](const auto& entry) { return !tuned.compared.contains(entry.first); });
    return tuned;
  }

private:
  [[nodiscard]] Settings resolved(const Settings& settings) const {
    return method_.resolve_defaults({{}, settings}, stats_);
  }

  const Method& method_;
  const Settings& given_;
  DataStats stats_;
  const Validator& validator_;
  Settings settings_;
  std::optional<Contender> best_;
  std::set<Settings> seen_;
  Settings compared_;
  std::vector<Eigen::ArrayXd> tried_;
};

} // namespace

Indices tuning_rows(const Classes& classes, Random& random) {
  if (std::ssize(classes.of) <= most_tuning_samples) {
    return all_indices(std::ssize(classes.of));
  }
  const double share =
      static_cast<double>(most_tuning_samples) / static_cast<double>(classes.of.size());
  Indices rows;
  for (const Indices& members : classes.members()) {
    constexpr Index fewest = 4; // so that a fold can test a class and still learn its scatter
    const auto count = static_cast<Index>(share * static_cast<double>(members.size()));
    const Indices chosen = random.choose(members, std::max(count, fewest));
    rows.insert(rows.end(), chosen.begin(), chosen.end());
  }
  return rows;
}

std::vector<Split> validation_folds(const Classes& classes, const Indices& rows, Index most,
                                    Random& random, Index enough) {
  const Index count = std::clamp<Index>(classes.subset(rows).largest(), 2, most);
  std::vector<Split> folds = stratified_folds(classes, rows, count, random);

  // An even number of folds keeps two cores busy.
  for (const Index kept : {2, 4}) {
    if (kept < std::ssize(folds) && kept * std::ssize(folds.front().test) >= enough) {
      folds.resize(kept);
    }
  }
  // Each tested row has a score for every class.
  constexpr Index fewest_tested = 400;
  const Index most_tested =
      std::max<Index>(most_scores / std::max<Index>(classes.count, 1), fewest_tested);
  for (Split& fold : folds) {
    if (const Index share = most_tested / std::ssize(folds); std::ssize(fold.test) > share) {
      fold.test = random.choose(fold.test, share);
    }
  }
  return folds;
}

Index enough_to_compare(Index classes, bool of_several_views) {
  // 400 samples give an accuracy near 0.9 a standard error of 0.015.
  constexpr Index fewest = 400;
  constexpr Index per_class = 8;
  constexpr Index fewest_fused = 360;
  constexpr Index per_class_fused = 3;
  return of_several_views ? std::max(fewest_fused, per_class_fused * classes)
                          : std::max(fewest, per_class * classes);
}

Tuned tune(const Method& method, const Settings& given, const Preset& preset,
           const Examples& examples, int seed, bool of_several_views) {
  Random random(seed);
  const Indices rows = tuning_rows(examples.classes, random);

  const Index enough = enough_to_compare(examples.classes.count, of_several_views);
  // Each view is tuned, so of small data they hold out only 3/4, which spares the fifth fold.
  constexpr Index most_folds = 5;
  auto folds =
      validation_folds(examples.classes, rows, most_folds, random,
                       of_several_views ? std::min(enough, 3 * std::ssize(rows) / 4) : enough);
  if (folds.empty()) {
    return {};
  }
  const DataStats stats = stats_of(examples, all_indices(examples.samples.rows()));
  const Validator validator(method, examples, std::move(folds));
  Tuner tuner(method, given, preset.defaults, stats, validator);
  const Search search = preset.search ? *preset.search : method.search({given}, stats);
  for (Index s = 0; s < std::ssize(search); ++s) {
    report_progress("tuning", s, std::ssize(search));
    const Stage& stage = search[s];
    if (stats.largest_class >= stage.least_class_size && !tuner.try_stage(stage) && stage.scouts) {
      break;
    }
  }
  return tuner.result();
}

} // namespace vicinal
