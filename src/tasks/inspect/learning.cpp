// How an inspector learns what is usual, and where its threshold lies.
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "pipeline/batches.hpp"
#include "pipeline/selection/conformal.hpp"
#include "pipeline/selection/folds.hpp"
#include "pipeline/selection/groups.hpp"
#include "tasks/grouping.hpp"
#include "tasks/inspect/inspector.hpp"
#include "tasks/inspect/sorts.hpp"

namespace vicinal {
namespace {

constexpr Index most_aside = 50; // of the faulty and the odd: more would hardly move the threshold

Row ascending(Row values) {
  std::ranges::sort(values);
  return values;
}

/// The rows that are as flat as a black frame or a dead sensor, unless most are.
Indices blanks_among(const Kind& kind, const MatRef& samples, Indices rows) {
  constexpr float faint = 0.03F; // of the usual contrast
  Row contrasts(samples.rows());
  for (const Index i : rows) {
    const auto values = samples.row(i).head(kind.working.size());
    contrasts[i] = (values.array() - values.mean()).matrix().stableNorm();
  }
  const float least = rows.empty() ? 0 : faint * quantile(Row(contrasts(rows)), 0.5F);
  std::erase_if(rows, [&](Index i) { return contrasts[i] >= least; });
  return rows;
}

/// A faint memory is enough to raise the false alarms. Returns the number of stretches.
Index group_if_log(const Kind& kind, const Indices& rows, Examples& examples) {
  constexpr float least_correlation = 0.6F;
  return kind.picture()
             ? 0
             : group_stretches(examples.samples, rows, least_correlation, examples.classes);
}

void note_log(Task& task, Index stretches) {
  if (stretches > 0) {
    task.note(Note::Type::decision, log_remark(stretches),
              "; the rate of false alarms counts each as one sample, and a longer log has more");
  }
}

Indices without(Indices rows, const Indices& gone) {
  std::erase_if(rows, [&](Index i) { return std::ranges::count(gone, i) > 0; });
  return rows;
}

} // namespace

struct Inspector::Learned {
  std::unique_ptr<Detector> detector;
  Indices rows;
  /// Each row's left-out excess, which is what a new sample would have.
  Row excesses = {};
  /// The rows that were left out, and whether one of them is beyond doubt faulty.
  Indices odd = {};
  bool is_plain = false;
};

Mat Inspector::aside(const char* name) const {
  return aside_.has(name) ? aside_.get(name, State::some, kind->working_features())
                          : Mat(0, kind->working_features());
}

void Inspector::set_aside(const char* name, const Examples& examples, const Indices& rows,
                          Index most) {
  const Indices chosen = drawn_from(examples.samples, rows, most);
  aside_ = aside_.without({name});
  aside_names_[name] = take(examples.names, chosen);
  if (!chosen.empty()) {
    aside_.put(name, take_rows(examples.samples, chosen));
  }
}

Prepared Inspector::held() const {
  Prepared all = Task::held();
  const Indices groups = all.classes.groups;
  for (const auto& [name, verdict] : {std::pair("odd", good), {"faulty", faulty}}) {
    const Mat samples = aside(name);
    Labels names = aside_names_.contains(name) ? aside_names_.at(name) : Labels();
    names.resize(samples.rows(), name);
    all.append({.own = samples,
                .classes = {Indices(samples.rows(), verdict)},
                .names = names,
                .rows = all_indices(samples.rows())});
  }
  all.rows = all.classes.groups = all_indices(std::ssize(all.rows));
  std::ranges::copy(groups, all.classes.groups.begin());
  for (Index k = 0; const Sort& sort : sorts_) {
    all.sorts.insert(all.sorts.end(), sort.size, k++);
  }
  all.sorts.resize(all.rows.size());
  return all;
}

void Inspector::admit(const TrainingSet& data, Prepared& samples) {
  const Verdicts verdicts = verdicts_of(data, good_labels());
  const Indices places = take(verdicts.places, samples.rows);
  if (sorts_.empty()) { // each label that the user calls good is a sort
    const std::string asked = good_labels().asked;
    learned_labels_ = asked == "all" ? Labels() : verdicts.good_labels;
    samples.sorts = asked.empty() || asked == "all" ? Indices(places.size()) : places;
    return;
  }
  const Examples examples = samples.examples();
  Row scores(std::ssize(places));
  std::vector<Judged> before(places.size());
  samples.sorts.resize(places.size());
  for_batches(examples.samples, all_indices(scores.size()), [&](Index first, const Mat& batch) {
    for (const Judged& own : judged(batch)) {
      before[first] = own;
      scores[first] = own.score;
      samples.sorts[first++] = own.sort;
    }
  });
  Indices labelled;
  Indices unlabelled;
  for (const auto members = samples.classes.members(); const Index i : members[good]) {
    (places[i] < 0 ? unlabelled : labelled).push_back(i);
  }
  if (const Indices far = failing(samples.classes, unlabelled, scores, threshold_); !far.empty()) {
    fail("the model calls ", far.size(), " of these ", unlabelled.size(),
         " samples faulty, such as ", listed(take(samples.shown_names(), far), 3),
         ", and they have no label; label them good or faulty",
         Remedies{{{"as", "good"}, {"as", "faulty"}}});
  }
  if (const auto own =
          another_sort(examples, failing(samples.classes, labelled, scores, threshold_), scores,
                       Judged::far_worse)) {
    for_batches(examples.samples, labelled, [&](Index first, const Mat& batch) {
      for (const auto& found : own->assess(batch)) {
        const Index i = labelled[first++];
        if (found.is_better(before[i]) || before[i].is_foreign()) {
          samples.sorts[i] = std::ssize(sorts_);
        }
      }
    });
    const auto count = std::ranges::count(samples.sorts, std::ssize(sorts_));
    note(Note::Type::decision, count, " samples are learned as a new sort of good ones");
  }
}

Indices Inspector::failing(const Classes& groups, const Indices& rows, const Row& scores,
                           const Threshold& threshold) const {
  Indices far;
  std::ranges::copy_if(rows, std::back_inserter(far),
                       [&](Index i) { return scores[i] < threshold.score; });
  const Index parts = count_parts(groups, rows);
  const Index alarms = far.empty() ? 0 : std::ssize(far) * parts / std::ssize(rows);
  // One recording has many windows, and is no false alarm if most of them are far out.
  constexpr float far_past = 2; // in spreads
  const float plain = score_at(excess_at(threshold.score) + far_past);
  const bool has_plain_part =
      std::ranges::any_of(groups.subset(rows).group_members(), [&](const Indices& own) {
        return std::ssize(own) >= fewest_good &&
               quantile(Row(scores(take(rows, own))), 0.5F) < plain;
      });
  return has_plain_part || are_too_many(alarms, parts, threshold.rate, expected().parts)
             ? far
             : Indices();
}

std::unique_ptr<Detector> Inspector::another_sort(const Examples& examples, Indices rows,
                                                  const Row& scores, float most_misfit) const {
  constexpr Index enough = 30;
  // The mildest may be false alarms, which would blur the sort.
  std::ranges::stable_sort(rows, {}, [&](Index i) { return scores[i]; });
  const float mildest = rows.empty() ? 0 : std::sqrt(scores[rows[rows.size() / 2]] * threshold());
  const auto clear = std::ranges::count_if(rows, [&](Index i) { return scores[i] <= mildest; });
  rows.resize(std::max<Index>(clear, std::min<Index>(std::ssize(rows), fewest_good)));
  std::ranges::sort(rows);
  if (std::ssize(rows) < fewest_good || count_parts(examples.classes, rows) < 2) {
    return {};
  }
  Learned own = learn_sort(examples, drawn_from(examples.samples, rows, enough), enough);
  const MatRef samples = kept().samples;
  const Indices some = drawn_from(samples, all_indices(samples.rows()), enough);
  const Row found = excesses(own.detector->measures_of(samples, some), own.detector->z_scores);
  constexpr float most = 2.0F / 3;
  const auto foreign =
      std::ranges::count_if(judged(take_rows(examples.samples, own.rows)), [&](const Judged& one) {
        return one.misfit > most_misfit * one.usual_misfit;
      });
  const bool is_apart =
      quantile(found, 1 - most) > least_excess || 2 * foreign > std::ssize(own.rows);
  return is_apart ? std::move(own.detector) : nullptr;
}

Indices Inspector::good_rows(const Prepared& data) {
  const std::vector<Indices> members = data.classes.members();
  Indices rows = members[good];
  if (const Indices blanks =
          kind->has_nuisances ? blanks_among(*kind, data.examples().samples, rows) : Indices();
      !blanks.empty()) {
    note(Note::Type::warning, "left out ", listed(take(data.shown_names(), blanks)),
         ", which show nothing");
    rows = without(rows, blanks);
  }
  if (!members[faulty].empty()) {
    note(Note::Type::decision, "left out ", members[faulty].size(),
         " samples that are not labelled good",
         asked_false_alarms() ? "" : "; they only help to place the threshold");
  }
  if (std::ssize(rows) < fewest_good) {
    fail("inspection needs at least ", fewest_good, " good samples, and has ", rows.size(),
         rows.size() == 1 ? " sample" : " samples",
         rows.size() < data.rows.size()
             ? " beside those that are taken for faulty, by their labels or their folder's name; "
               "label the good ones good"
             : "");
  }
  return rows;
}

void Inspector::fit(const Prepared& data, const Choices& choices) {
  const Examples examples = data.examples();
  settings = resolved(choices, stats_of(examples, all_indices(examples.samples.rows())));
  note_unheeded(choices, {"tune", "class_weight", "skip"});
  if (kind->has_nuisances) {
    note_unheeded(choices, {"power", "scaling"});
  }
  if (kind->picture() && kind->working != kind->layout) {
    note(Note::Type::decision, "the pictures are large, so they are scaled to ",
         kind->working.width, "x", kind->working.height, " (", Hint{"resize"},
         " sets another size)");
  }
  learn(data);
}

void Inspector::learn(const Prepared& data) {
  // More would hardly move the threshold.
  constexpr Index enough = 1000;
  constexpr double enough_alarms = 10;
  Examples examples = data.examples();
  const Indices rows = good_rows(data);
  if (count_parts(data.classes, rows) < 2) {
    fail("the good samples are all copies of one, or of one group, so they cannot show how good "
         "ones vary; add some of other parts");
  }
  report.given = std::lround(ledger.sizes(2)[good]);
  const Index most = std::max<Index>(enough, std::lround(enough_alarms / false_alarms()));
  Learned all;
  Indices chosen;
  Detectors fresh;
  float first_limit = 0;
  sorts_.clear();
  // Values in no order each have their own units, and a category makes no sort.
  Row units = Row::Ones(examples.samples.cols());
  if (!kind->has_nuisances) {
    units = (examples.samples.rowwise() - column_means(examples.samples)).colwise().stableNorm();
    units.tail(coding ? coding->indicators() : 0).setZero();
    units = (units.array() > 0).select(units, INFINITY);
  }
  std::vector<Indices> lots;
  for (const Indices& own : by_sort(data, rows, fewest_good)) {
    std::ranges::move(by_cluster(examples, own, units), std::back_inserter(lots));
  }
  Index stretches = 0;
  for (const Indices& own : lots) {
    stretches += group_if_log(*kind, own, examples);
    Learned sort = learn_sort(examples, drawn_from(examples.samples, own, most), most_kept());
    // A sort of few samples is known less well, and its new ones lie further out.
    const float limit = -conformal_threshold(ascending(-sort.excesses), false_alarms());
    first_limit = sorts_.empty() ? std::max(limit, least_excess) : first_limit;
    sort.detector->offset = std::max(limit - first_limit, 0.0F);
    sort.excesses.array() -= sort.detector->offset;
    const Indices some = drawn_from(examples.samples, sort.rows, most_kept());
    sorts_.push_back({sort.detector->state(), std::ssize(some)});
    chosen.insert(chosen.end(), some.begin(), some.end());
    all.rows.insert(all.rows.end(), sort.rows.begin(), sort.rows.end());
    all.odd.insert(all.odd.end(), sort.odd.begin(), sort.odd.end());
    all.excesses = hstack(Mat::Map(all.excesses.data(), 1, all.excesses.size()), sort.excesses);
    all.is_plain |= sort.is_plain;
    fresh.push_back(std::move(sort.detector));
  }
  note_log(*this, stretches);
  set_aside("odd", examples, all.odd, most_aside);
  set_aside("faulty", examples, data.classes.members()[faulty], std::min(most_aside, most_kept()));
  support = SupportSet::of(*kind, examples, chosen);
  detectors_.reset();
  detectors_.get([&] { return std::move(fresh); });
  // What is odd in its own lot may be usual in another.
  std::erase_if(all.odd, [&](Index i) {
    return lots.size() > 1 && judged(examples.samples.row(i))[0].excess < first_limit;
  });
  note_odd(take(data.shown_names(), all.odd), all.is_plain);
  const Index parts = count_parts(examples.classes, all.rows);
  // The odd rows of a log count by their share, and not by the stretches that they lie in.
  trained_ = {all.excesses.unaryExpr([&](float excess) { return score_at(excess); }), parts,
              examples.classes.groups == data.classes.groups
                  ? count_parts(data.classes, all.odd)
                  : std::ssize(all.odd) * parts / std::ssize(all.rows)};
  if (const Mat field = aside("field"); field.rows() > 0) {
    const GoodScores before = expected();
    field_ = {scores_of(field, all_indices(field.rows())),
              std::min(before.parts - before.odd, field.rows()), before.odd};
  } else {
    field_.reset();
  }
  place_threshold();
}

Inspector::Learned Inspector::learn_sort(const Examples& examples, Indices rows,
                                         Index most_kept) const {
  const CommonOptions options = common_options(settings);
  const auto detector_of = [&](const Indices& some) {
    return std::make_unique<Detector>(*kind, options, examples, some, most_kept);
  };
  Learned own{detector_of(rows), std::move(rows)};
  Mat measures = own.detector->measures_of(examples.samples, own.rows);
  const ZScores z_scores = own.detector->z_scores;
  Indices far = outlying_groups(measures, z_scores, examples.classes.subset(own.rows));
  far = far.empty() ? outliers(measures, z_scores) : far;
  const Indices sound = without(all_indices(measures.rows()), far);
  if (!far.empty() && count_parts(examples.classes, take(own.rows, sound)) > 1) {
    own.is_plain = is_plain_fault(measures, z_scores, far, sound);
    own.odd = take(own.rows, far);
    own.rows = take(own.rows, sound);
    own.detector = detector_of(own.rows);
    measures = own.detector->measures_of(examples.samples, own.rows);
  }
  // Among few samples, each has a hand in what it is measured by: a far value sets its column's
  // scale, and a picture bends the mean part. So they are measured by detectors without them.
  constexpr Index fold_count = 20;
  const Index few = kind->has_nuisances ? 8 : 200;
  const Classes groups = examples.classes.subset(own.rows);
  if (measures.rows() <= few && count_parts(examples.classes, own.rows) >= fewest_good) {
    Random random(*options.seed);
    const auto folds = stratified_folds(groups, all_indices(measures.rows()), fold_count, random);
    parallel_for(std::ssize(folds), [&](Index f) {
      const Mat held_out = detector_of(take(own.rows, folds[f].train))
                               ->measures_of(examples.samples, take(own.rows, folds[f].test));
      if (held_out.cols() == measures.cols()) { // else only one of the two has found a part
        measures(folds[f].test, Eigen::all) = held_out;
      }
    });
  }
  own.excesses = left_out_excesses(measures, own.detector->z_scores, groups);
  own.detector->z_scores = learned(own.detector->z_scores, measures);
  return own;
}

Index Inspector::most_kept() const {
  // 160 MB at most, unless that holds too few to show what is usual.
  constexpr Index most_values = 40'000'000;
  constexpr Index least = 20;
  constexpr Index most = 1000;
  return std::clamp(most_values / kind->working_features(), least, most);
}

void Inspector::note_odd(const Labels& names, bool is_plain) {
  if (!names.empty()) {
    note(is_plain ? Note::Type::warning : Note::Type::decision, "left out ",
         names.size() > 1 ? "the samples " : "the sample ", listed(names),
         ", as far unlike the other good ones; if such samples are good, enrol three or more of "
         "their sort as good");
  }
}

void Inspector::calibrate(const Prepared& data) {
  Examples examples = data.examples();
  Indices rows = good_rows(data);
  const Row scores = scores_of(examples.samples, all_indices(examples.samples.rows()));
  const Mat measures = (1 / scores(rows).transpose().array() - 1).log();
  const ZScores one{{"score", false, 1, 0}};
  const Indices far = outliers(measures, one);
  const Indices sound = without(all_indices(measures.rows()), far);
  const Indices odd = take(rows, far);
  rows = take(rows, sound);
  constexpr double usual_rate = 0.05;
  constexpr float most_misfit = 40; // in squares: a line may well be a few times noisier
  const Indices off = failing(data.classes, rows, scores, trained_.threshold(usual_rate));
  if (another_sort(examples, off, scores, most_misfit)) {
    fail(off.size(), " of these ", measures.rows(),
         " samples differ from the training samples in one way, so a threshold that passed them "
         "would pass faults too; if they are good, enrol them as good, or train on them");
  }
  const Index stretches = group_if_log(*kind, rows, examples);
  note_log(*this, stretches);
  const GoodScores field(scores(rows), count_parts(examples.classes, rows),
                         stretches > 0 ? std::ssize(odd) * stretches / std::ssize(rows)
                                       : count_parts(data.classes, odd));
  const float most_move = off.empty() ? 1.5F : 1; // in spreads
  const float mildest = score_at(excess_at(trained_.threshold(usual_rate).score) + most_move);
  if (!data.has_labels && field.threshold(usual_rate).score < mildest) {
    std::erase_if(rows, [&](Index i) { return scores[i] >= mildest; });
    fail("the model calls ", rows.size(), " of these ", measures.rows(),
         " samples plainly faulty, such as ", listed(take(data.shown_names(), rows), 3),
         ", and a threshold that passed them would pass their like; take them out, or label all as "
         "good",
         Remedies{{{"as", "good"}}});
  }
  note_odd(take(data.shown_names(), odd),
           !far.empty() && is_plain_fault(measures, one, far, sound));
  set_aside("field", examples, rows, most_kept());
  Prepared known = held();
  known.append(data);
  known.classes.count = 2;
  set_aside("faulty", known.examples(), known.classes.members()[faulty],
            std::min(most_aside, most_kept()));
  field_ = field;
  place_threshold();
}

void Inspector::set_false_alarms(double rate) {
  Settings asked = settings;
  asked["false_alarms"] = rate;
  settings = resolved({asked}, DataStats::any());
  place_threshold();
}

void Inspector::place_threshold() {
  const GoodScores& known = expected();
  const double asked = false_alarms();
  threshold_ = known.threshold(asked);
  const bool is_kept = Promise(known.parts, asked).is_kept();
  if (threshold_.score == known.scores[0] && (!asked_false_alarms() || !is_kept)) {
    // Past the worst good sample, the share that fails falls by e over about this excess.
    constexpr float tail = 0.5F;
    const auto lacking =
        static_cast<float>(std::max(1 / (asked * static_cast<double>(known.parts + 1)), 1.0));
    const float odds =
        (1 / threshold_.score - 1) * std::pow(lacking, tail * detectors()[0]->z_scores[0].spread);
    threshold_.score = std::min(1 / (1 + odds), score_at(least_excess));
  }
  if (const Mat samples = aside("faulty"); samples.rows() > 0 && !asked_false_alarms()) {
    const Row faults = scores_of(samples, all_indices(samples.rows()));
    threshold_ =
        moved_for_faults(threshold_, known.scores, faults, detectors()[0]->z_scores[0].spread);
    note(Note::Type::decision, "the threshold catches ", (faults.array() < threshold()).count(),
         " of the ", faults.size(), " known faults",
         faults.size() == most_aside ? " that it keeps" : "");
  }
  const Promise promise(known.parts, threshold_.rate);
  const bool is_raised = known.threshold(asked).rate > asked;
  note((is_kept && !is_raised) || !asked_false_alarms() ? Note::Type::decision
                                                        : Note::Type::warning,
       promise.text("good samples", "be called faulty"),
       is_raised ? "; that counts those like the ones that were left out" : "");
}

} // namespace vicinal
