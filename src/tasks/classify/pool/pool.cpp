// Learning from samples without labels, and choosing which to label.
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "pipeline/batches.hpp"
#include "pipeline/selection/conformal.hpp"
#include "pipeline/selection/folds.hpp"
#include "pipeline/selection/groups.hpp"
#include "pipeline/selection/softmax.hpp"
#include "tasks/classify/classifier.hpp"
#include "tasks/classify/pool/spreading.hpp"
#include "tasks/grouping.hpp"
#include "vicinal/lclrd.hpp"

namespace vicinal {
namespace {

/// `shares` are those of the views in a model of the labelled samples, if they could be tested.
PoolGraph graph_of(const Kind& kind, const MatRef& samples, int seed,
                   std::map<std::string, double> shares = {}) {
  const Examples all{samples, {}};
  const SupportSet some = SupportSet::of(kind, all, SupportSet::enough_of(kind, all, seed));
  std::vector<View> views = kind.views_for(Use::classes, some.state);
  float priors = 0;
  for (View& view : views) {
    priors += view.kernel ? 0 : view.prior;
    if (view.kernel && shares[view.name] > 0.5) { // it tells more than all the others do
      view.links_pools = true;
      view.prior = std::max(view.prior, priors);
    }
  }
  std::erase_if(views, [](const View& view) { return view.kernel && !view.links_pools; });
  return PoolGraph(pool_points(*kind.fitted(some.state), views, samples, seed));
}

/// What the labelled samples alone say of every sample.
struct FirstOpinion {
  Prior prior;
  /// Over that which most samples of a known class pass.
  Eigen::VectorXf familiarity;
  /// From 0 to 1: how well held-out samples show that.
  float sureness;
  /// The labelled rows that could be left out. Their probabilities are by a model without them.
  Indices tested;
  std::map<std::string, double> shares;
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
  const Examples examples{.samples = samples, .classes = all.classes.subset(labelled)};
  // On a handful of a table's rows, a straight ridge would overrule the shapes that the pool shows.
  const bool votes = !DataStats{.features = samples.cols()}.is_table() ||
                     static_cast<float>(labelled.size()) >= enough_held_out;
  plain.asked = {{{"shape", model.kind->shape}, {"class_weight", "balanced"}, {"vote", votes}}};

  const LeftOutScores left_out = fit_ensemble(plain, examples, plain.asked, true);

  Mat probabilities(all.samples.rows(), all.classes.count);
  Eigen::VectorXf familiarity(all.samples.rows());
  for_batches(all.samples, all_indices(all.samples.rows()), [&](Index first, const Mat& batch) {
    const Findings found = plain.find(batch, Need::everything);
    probabilities.middleRows(first, batch.rows()) = found.probabilities;
    familiarity.segment(first, batch.rows()) = found.familiarity.transpose();
  });
  const Indices rows = take(labelled, left_out.rows);
  if (!rows.empty()) {
    probabilities(rows, Eigen::all) =
        softmax(left_out.scores, plain.calibration.inverse_temperature[0]);
  }
  const Row& known = plain.known_familiarities();
  familiarity /= std::max(known.size() > 0 ? conformal_threshold(known, unfamiliar_share) : 1,
                          std::numeric_limits<float>::min());
  familiarity(labelled).setOnes();
  const float tested =
      plain.report.validation_accuracy ? static_cast<float>(known.size()) / enough_held_out : 0;
  return {prior_from(probabilities, all.classes, tested >= 1), familiarity,
          std::clamp(tested, least_sureness, 1.0F), rows,
          rows.empty() ? std::map<std::string, double>() : plain.report.views};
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
  /// Every sample's class. A stranger is of `no_class`.
  Classes classes;
  /// An estimate of the share of the guesses that are wrong.
  float error = 0;
  /// The accuracy on labelled samples whose labels are hidden: with the pool, and without it.
  std::optional<double> accuracy = {};
  double accuracy_alone = 0;
  bool does_harm = false;
};

/// Hides some labels at a time, and compares the guesses for their rows with the first opinion.
void test_on_labels(const PoolGraph& graph, const Classes& given, const Prior& prior,
                    const Indices& tested, Random& random, Guesses& guesses) {
  constexpr Index fold_count = 3; // each costs a whole spreading
  constexpr double least_loss = 0.05;
  constexpr double plain_loss = 0.2; // a few labels could never prove even so much
  const auto folds = stratified_folds(given, tested, fold_count, random);
  std::vector<Mat> shares(folds.size());
  parallel_for(std::ssize(folds), [&](Index f) {
    const QuietScope quiet;
    Classes hidden = given;
    for (const Index i : folds[f].test) {
      hidden.of[i] = no_class;
    }
    Random own(f);
    shares[f] = class_shares(graph, hidden, prior, own);
  });
  double count = 0;
  double right = 0;
  double lost = 0;
  double won = 0;
  for (std::size_t f = 0; f < folds.size(); ++f) {
    for (const Index i : folds[f].test) {
      const bool with_pool = argmax(shares[f], i) == given.of[i];
      const bool alone = argmax(prior.probabilities, i) == given.of[i];
      ++count;
      right += with_pool ? 1 : 0;
      lost += alone && !with_pool ? 1 : 0;
      won += with_pool && !alone ? 1 : 0;
    }
  }
  if (count > 0) { // McNemar's test, one-sided at 5 %
    guesses.accuracy = right / count;
    guesses.accuracy_alone = (right + lost - won) / count;
    guesses.does_harm = lost - won > std::clamp(1.64 * std::sqrt(lost + won), least_loss * count,
                                                plain_loss * count);
  }
}

Guesses guess(const Classifier& model, const Examples& all, const Indices& labelled, int seed) {
  const FirstOpinion opinion = first_opinion(model, all, labelled);
  const PoolGraph whole = graph_of(*model.kind, all.samples, seed, opinion.shares);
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
  Indices tested = all_indices(std::ssize(rows));
  std::erase_if(tested, [&](Index k) { return std::ranges::count(opinion.tested, rows[k]) == 0; });
  Random folds(seed);
  test_on_labels(graph, given, prior, tested, folds, guesses);
  // Too few labels cannot show the error. The bootstrap then misses what any labels would get
  // wrong, and about as many strangers pass unseen as are found. These factors fit pools of eleven
  // sets.
  const float per_bootstrap = prior.weight < 1 ? 1.7F : 1;
  const float per_overruled = prior.weight < 1 ? 0.15F : 1;
  constexpr float most = 0.9F;
  const auto pool = static_cast<float>(all.classes.of.size() - labelled.size());
  const auto strangers = static_cast<float>(all.classes.of.size() - rows.size());
  const auto overruled = static_cast<float>(1 - share_right(prior.probabilities, guessed.of));
  const auto count = static_cast<double>(tested.size()); // none wrong of a few proves little
  const float wrong = guesses.accuracy && opinion.sureness == 1
                          ? static_cast<float>(1 - *guesses.accuracy * count / (count + 1))
                          : per_bootstrap * bootstrap_error(graph, given, guessed, prior, random) +
                                per_overruled * overruled;
  guesses.error = std::min(wrong + strangers / pool, most);
  return guesses;
}

/// On the `labelled` rows alone. That model then names the others.
void fit_without_pool(Classifier& model, const Examples& all, const Indices& labelled,
                      const Choices& choices, bool tune_views) {
  const Mat samples = take_rows(all.samples, labelled);
  const Examples examples{.samples = samples,
                          .classes = all.classes.subset(labelled),
                          .names = take(all.names, labelled)};
  fit_ensemble(model, examples, choices, tune_views);
  Matrix scores = map_batches(all.samples, all_indices(all.samples.rows()), [&](const Mat& batch) {
    return model.find(batch, Need::scores).scores;
  });
  model.report.transduction =
      take(model.classes, completed_classes(mapped(scores), all.classes).of);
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
    fit_ensemble(model, all, choices, tune_views);
    return;
  }
  const int seed =
      *common_options(model.resolved(choices, DataStats::any(all.samples.cols()))).seed;
  const Guesses guesses = guess(model, all, rows, seed);
  const Classes& guessed = guesses.classes;
  model.report.transduction.clear();
  if (guesses.does_harm) {
    fit_without_pool(model, all, rows, choices, tune_views);
    model.note(Note::Type::decision, "the pool is not used: with it ",
               std::lround(100 * guesses.accuracy.value_or(0)),
               " % of the labelled samples are named rightly when left out, and without it ",
               std::lround(100 * guesses.accuracy_alone), " %");
    return;
  }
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
  find_groups(*model.kind, model.schema, samples, {},
              {.shots = !model.ledger.has_specimens(),
               .log = false, // the rows are no longer in their order
               .indicators = model.coding ? model.coding->indicators() : 0},
              examples.classes);
  fit_ensemble(model, examples, choices, tune_views);

  // Held-out guesses show only how well the model agrees with itself.
  const float wrong =
      guesses.error * static_cast<float>(kept.size()) / static_cast<float>(rows.size());
  model.calibration.label_noise = Row{{wrong}};
  model.report.validation_accuracy =
      kept.empty() ? model.report.validation_accuracy : guesses.accuracy;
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
