// Learning from samples without labels, and choosing which to label.
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "pipeline/batches.hpp"
#include "pipeline/selection/conformal.hpp"
#include "pipeline/selection/groups.hpp"
#include "pipeline/selection/softmax.hpp"
#include "tasks/classify/classifier.hpp"
#include "tasks/classify/pool/spreading.hpp"
#include "vicinal/lclrd.hpp"

namespace vicinal {
namespace {

PoolGraph graph_of(const Kind& kind, const MatRef& samples, int seed) {
  const Examples all{samples, {}};
  const SupportSet some = SupportSet::of(kind, all, SupportSet::enough_of(kind, all, seed));
  return PoolGraph(pool_points(*kind.fitted(some.state), samples, seed));
}

/// What the labelled samples alone say of every sample.
struct FirstOpinion {
  Prior prior;
  /// Over that which most samples of a known class pass.
  Eigen::VectorXf familiarity;
  /// From 0 to 1: how well held-out samples show that.
  float sureness;
};

/// A class that fills the pool has parts that none of its labels lie in, and the graph would give
/// those to any small class near by. So there the labels' own opinion counts in full, and no sample
/// may go to a class that is much rarer than its likeliest. Elsewhere the graph knows better.
Prior prior_from(Mat probabilities, const Classes& given, bool is_tested) {
  constexpr float much = 3;
  constexpr float usual_weight = 0.2F;
  const Classes likeliest = completed_classes(probabilities, given);
  const Row sizes = likeliest.sizes();
  if (!is_tested || 2 * sizes.maxCoeff() < sizes.sum() ||
      sizes.maxCoeff() < much * sizes.minCoeff()) {
    return {probabilities, usual_weight};
  }
  for (Index i = 0; const Index c : likeliest.of) {
    probabilities.row(i++).array() *= (much * sizes.array() >= sizes[c]).cast<float>();
  }
  return {probabilities, 1};
}

FirstOpinion first_opinion(const Classifier& model, const Examples& all, const Indices& labelled) {
  constexpr double unfamiliar_share = 0.2;
  constexpr float least_sureness = 0.25F;
  constexpr float enough_held_out = 12;
  const QuietScope quiet;
  Classifier plain = model;
  plain.method = &method_info(LclrdOptions::method); // it tells familiarity, as not all do
  const Mat samples = take_rows(all.samples, labelled);
  Examples examples{.samples = samples, .classes = all.classes.subset(labelled)};
  group_duplicates(plain, samples, examples.classes);
  plain.asked = {{{"shape", model.kind->shape}, {"class_weight", "balanced"}}};
  fit_pipeline(plain, examples, plain.asked, true);

  Mat probabilities(all.samples.rows(), all.classes.count);
  Eigen::VectorXf familiarity(all.samples.rows());
  for_batches(all.samples, all_indices(all.samples.rows()), [&](Index first, const Mat& batch) {
    const Findings found = plain.find(batch, Need::everything);
    probabilities.middleRows(first, batch.rows()) = found.probabilities;
    familiarity.segment(first, batch.rows()) = found.familiarity.transpose();
  });
  const Row& known = plain.known_familiarities();
  familiarity /= std::max(known.size() > 0 ? conformal_threshold(known, unfamiliar_share) : 1,
                          std::numeric_limits<float>::min());
  familiarity(labelled).setOnes();
  const float tested =
      plain.report.validation_accuracy ? static_cast<float>(known.size()) / enough_held_out : 0;
  return {prior_from(probabilities, all.classes, tested >= 1), familiarity,
          std::clamp(tested, least_sureness, 1.0F)};
}

/// The labelled rows, and those of the pool that belong with them. A stranger is both unfamiliar,
/// as its neighbours are, and seldom reached by a walk from the labels.
Indices without_strangers(const PoolGraph& graph, const Classes& classes,
                          const FirstOpinion& opinion) {
  constexpr float hopeless = 0.005F; // no neighbour can speak for so unfamiliar a sample
  constexpr float seldom = 0.4F;     // of the mean
  constexpr float near = 0.7F;
  constexpr float far = 0.98F;
  // The outskirts of known classes look the same, and may be this much of a pool.
  constexpr double outskirts = 0.3;
  const Eigen::VectorXf unfamiliar = (opinion.familiarity.array() < 1).cast<float>();
  Mat labels(unfamiliar.size(), 1);
  std::ranges::transform(classes.of, labels.data(), [](Index c) { return c == no_class ? 0 : 1; });
  const Mat visits = graph.spread(labels, far);
  const float usual = visits.col(0).dot(graph.degrees) / graph.degrees.sum();
  const Mat lead =
      graph.spread(hstack(Mat(graph.degrees.cwiseProduct(unfamiliar)), Mat(graph.degrees)), near);
  Indices rows = all_indices(unfamiliar.size());
  const auto plain = std::erase_if(rows, [&](Index i) {
    return opinion.familiarity[i] <= (opinion.sureness < 1 ? 0 : hopeless);
  });
  Indices nearer = rows;
  const auto likely = std::erase_if(nearer, [&](Index i) {
    // The more of its neighbours are unfamiliar, the less the walks can speak for it.
    const float support = 2 * std::max(1 - lead(i, 0) / lead(i, 1), 0.0F);
    return classes.of[i] == no_class && support < 1 &&
           visits(i, 0) * std::pow(support, opinion.sureness) < opinion.sureness * seldom * usual;
  });
  const auto pool = static_cast<double>(std::ranges::count(classes.of, no_class));
  return static_cast<double>(plain + likely) > outskirts * pool ? nearer : rows;
}

struct Guesses {
  /// Of every sample. A stranger is of `no_class`.
  Classes classes;
  /// An estimate of the share of the guesses that are wrong.
  float error = 0;
};

Guesses guess(const Classifier& model, const Examples& all, const Indices& labelled, int seed) {
  const PoolGraph whole = graph_of(*model.kind, all.samples, seed);
  const FirstOpinion opinion = first_opinion(model, all, labelled);
  const Indices rows = without_strangers(whole, all.classes, opinion);
  Guesses guesses{all.classes};
  if (rows.size() == labelled.size()) {
    return guesses;
  }
  const PoolGraph graph = whole.subset(rows);
  const Classes given = all.classes.subset(rows);
  const Prior prior{take_rows(opinion.prior.probabilities, rows), opinion.prior.weight};
  Random random(seed);
  const Classes guessed = completed_classes(class_shares(graph, given, prior, random), given);
  for (Index k = 0; const Index i : rows) {
    guesses.classes.of[i] = guessed.of[k++];
  }
  // The bootstrap misses what any labels would get wrong, and about as many strangers pass unseen
  // as are found. These factors fit pools of eleven sets.
  const float per_bootstrap = prior.weight < 1 ? 1.7F : 1;
  const float per_overruled = prior.weight < 1 ? 0 : 1;
  constexpr float most = 0.9F;
  const auto pool = static_cast<float>(all.classes.of.size() - labelled.size());
  const auto strangers = static_cast<float>(all.classes.of.size() - rows.size());
  const auto overruled = static_cast<float>(1 - share_right(prior.probabilities, guessed.of));
  guesses.error = std::min(per_bootstrap * bootstrap_error(graph, given, guessed, prior, random) +
                               per_overruled * overruled + strangers / pool,
                           most);
  return guesses;
}

} // namespace

void fit_with_pool(Classifier& model, const Examples& all, const Choices& choices,
                   bool tune_views) {
  Indices rows;
  Indices pool;
  for (Index i = 0; i < all.samples.rows(); ++i) {
    (!all.classes.of.empty() && all.classes.of[i] == no_class ? pool : rows).push_back(i);
  }
  const Index given = model.report.given = std::ssize(rows);
  model.report.inferred = 0;
  if (pool.empty()) {
    fit_pipeline(model, all, choices, tune_views);
    return;
  }
  const int seed =
      *common_options(model.resolved(choices, DataStats::any(all.samples.cols()))).seed;
  const Guesses guesses = guess(model, all, rows, seed);
  const Classes& guessed = guesses.classes;
  model.report.transduction.clear();
  for (const Index c : guessed.of) {
    model.report.transduction.push_back(c == no_class ? "" : model.classes[c]);
  }
  if (const auto strangers =
          std::erase_if(pool, [&](Index i) { return guessed.of[i] == no_class; })) {
    model.note(strangers > pool.size() ? Note::Type::warning : Note::Type::decision, strangers,
               " of the pool's ", strangers + pool.size(),
               " samples are unlike every class, and stay unlabelled; suggest finds some to label");
  }

  // Guesses add little beyond so many, and each one slows every query.
  constexpr Index most_kept = 3000;
  Indices kept = Random(seed).choose(pool, std::max(most_kept - given, given));
  std::ranges::sort(kept);
  rows.insert(rows.end(), kept.begin(), kept.end());
  const Mat samples = take_rows(all.samples, rows);
  model.report.inferred = std::ssize(kept);
  Examples examples{
      .samples = samples, .classes = guessed.subset(rows), .names = take(all.names, rows)};
  group_duplicates(model, samples, examples.classes);
  fit_pipeline(model, examples, choices, tune_views);

  // Held-out guesses show only how well the model agrees with itself.
  const float wrong =
      guesses.error * static_cast<float>(kept.size()) / static_cast<float>(rows.size());
  model.calibration.label_noise = Row{{wrong}};
  if (auto& accuracy = model.report.validation_accuracy) {
    *accuracy *= 1 - wrong;
  }
  model.note(Note::Type::decision, given, " labels were given, and ", pool.size(),
             " inferred, of which about ", std::lround(100 * guesses.error), " % may be wrong",
             kept.size() < pool.size() ? concat("; the model keeps ", kept.size(), " of them")
                                       : "");
}

Indices suggest_among(const Kind& kind, const Prepared& data, Index count, int seed) {
  if (count < 1) {
    fail<OptionError>("the number of samples to suggest must be at least 1, and not ", count);
  }
  if (std::ranges::count(data.classes.of, no_class) == 0) {
    fail("every sample has a label, so there is none to suggest");
  }
  Random random(seed);
  return best_to_label(graph_of(kind, data.examples().samples, seed), data.classes, count, random);
}

} // namespace vicinal
