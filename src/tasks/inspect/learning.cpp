// How an inspector learns what is usual, and where its threshold lies.
#include "base/fail.hpp"
#include "pipeline/selection/conformal.hpp"
#include "tasks/inspect/inspector.hpp"
#include "tasks/inspect/threshold.hpp"

#include <set>
#include <utility>

namespace vicinal {
namespace {

constexpr Index most_aside = 50; // of the faulty and the odd: more would hardly move the threshold

Index count_groups(const Classes& classes) {
  return classes.groups.empty()
             ? std::ssize(classes.of)
             : std::ssize(std::set(classes.groups.begin(), classes.groups.end()));
}

} // namespace

Mat Inspector::aside(const char* name) const {
  return aside_.has(name) ? aside_.get(name, State::some, kind->working_features())
                          : Mat(0, kind->working_features());
}

void Inspector::set_aside(const char* name, const Examples& examples, const Indices& rows,
                          Index most) {
  const Indices chosen = Random(*common_options(settings).seed).choose(rows, most);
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
  return all;
}

Indices Inspector::good_rows(const Prepared& data, Index fewest) {
  const std::vector<Indices> members = data.classes.members();
  const Indices& rows = members[good];
  if (!members[faulty].empty()) {
    note(Note::Type::decision, "left out ", members[faulty].size(),
         " samples that are not labelled good",
         asked_false_alarms() ? "" : "; they only help to place the threshold");
  }
  if (std::ssize(rows) < fewest) {
    fail("inspection needs at least ", fewest, " good samples, and has ", rows.size(),
         rows.size() == 1 ? " sample" : " samples",
         rows.size() < data.rows.size()
             ? " beside those that are taken for faulty; label the good ones good"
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
  learn_anew(data);
}

void Inspector::revise(const Revision& revision) { learn_anew(revision.all); }

void Inspector::learn_anew(const Prepared& data) {
  const Indices rows = good_rows(data, fewest_good);
  if (count_groups(data.classes.subset(rows)) < 2) {
    fail("the good samples are all copies of one, or of one group, so they cannot show how good "
         "ones vary; add some of other parts");
  }
  set_aside("faulty", data.examples(), data.classes.members()[faulty],
            std::min(most_aside, most_kept()));
  report.given = std::lround(ledger.sizes(2)[good]);
  learn(data.examples(), rows);
}

void Inspector::learn(const Examples& examples, Indices rows) {
  // More would hardly move the threshold.
  constexpr Index enough = 1000;
  constexpr double enough_alarms = 10;
  rows = Random(*common_options(settings).seed)
             .choose(rows, std::max<Index>(enough, std::lround(enough_alarms / false_alarms())));
  Mat measures = keep(examples, rows);
  const Indices odd = leave_out_faulty(examples, rows, measures);
  set_aside("odd", examples, odd, most_aside);
  if (!odd.empty()) {
    measures = keep(examples, rows);
  }
  if (const Mat field = aside("field"); field.rows() > 0) {
    set_alarms(measures_of(field, all_indices(field.rows())), field.rows(), 0);
  } else {
    set_alarms(measures, count_groups(examples.classes.subset(rows)), std::ssize(odd));
  }
}

Index Inspector::most_kept() const {
  // 160 MB at most, unless that holds too few to show what is usual.
  constexpr Index most_values = 40'000'000;
  constexpr Index least = 20;
  constexpr Index most = 1000;
  return std::clamp(most_values / kind->working_features(), least, most);
}

Mat Inspector::keep(const Examples& examples, const Indices& rows) {
  const CommonOptions common = common_options(settings);
  scales_ = kind->has_nuisances ? State() : Preprocessing::learn(common, examples.samples, rows);
  Indices chosen = Random(*common.seed).choose(rows, most_kept());
  std::ranges::sort(chosen);
  bench_.reset();
  support = SupportSet::of(*kind, examples, chosen);
  learned_ = {};
  learned_ = bench().state();

  // A sample that is not kept may still be a replicate of one that is.
  std::map<Index, std::optional<Index>> kept_groups;
  for (Index k = 0; const Index group : kept().classes.groups) {
    kept_groups[examples.classes.group_of(chosen[k++])] = group;
  }
  std::vector<std::optional<Index>> groups;
  std::ranges::transform(rows, std::back_inserter(groups),
                         [&](Index i) { return kept_groups[examples.classes.group_of(i)]; });
  return measures_of(examples.samples, rows, groups);
}

Indices Inspector::leave_out_faulty(const Examples& examples, Indices& rows, Mat& measures) {
  const Indices far = outliers(measures, bench().standards());
  Indices sound = all_indices(std::ssize(rows));
  std::erase_if(sound, [&](Index i) { return std::ranges::count(far, i) > 0; });
  if (far.empty() || count_groups(examples.classes.subset(take(rows, sound))) < 2) {
    return {};
  }
  // One that lies only a little outside may be good, and then costs nothing.
  constexpr float beyond_doubt = 3;
  const Standards usual = learned(bench().standards(), take_rows(measures, sound));
  const bool is_plain = excesses(take_rows(measures, far), usual).maxCoeff() >
                        beyond_doubt * outlying_excess(measures.rows());
  Labels names;
  std::ranges::transform(far, std::back_inserter(names),
                         [&](Index k) { return examples.name_of(rows[k]); });
  note(is_plain ? Note::Type::warning : Note::Type::decision, "left out ",
       far.size() > 1 ? "the samples " : "the sample ", listed(names),
       ", as far unlike the other good ones; if such samples are good, add more of their sort");
  measures = take_rows(measures, sound);
  return take(std::exchange(rows, take(rows, sound)), far);
}

void Inspector::calibrate(const Prepared& data) {
  const Examples examples = data.examples();
  Indices rows = good_rows(data, fewest_good);
  Mat measures = measures_of(examples.samples, rows);
  const Indices left_out = leave_out_faulty(examples, rows, measures);
  if (const Index alarms = (scores_of(measures).array() < threshold()).count();
      2 * alarms > measures.rows()) {
    note(Note::Type::warning, alarms, " of these ", measures.rows(),
         " samples were faulty until now, and whatever is as far off will now pass; if good parts "
         "have changed so much, train on the new ones");
  }
  set_aside("field", examples, rows, most_kept());
  Prepared known = held();
  known.append(data);
  known.classes.count = 2;
  set_aside("faulty", known.examples(), known.classes.members()[faulty],
            std::min(most_aside, most_kept()));
  set_alarms(measures, count_groups(data.classes.subset(rows)), std::ssize(left_out));
}

void Inspector::set_alarms(const Mat& measures, Index parts, Index left_out) {
  standards_ = {};
  all_standards_.reset();
  for (const Standard& one : learned(bench().standards(), measures)) {
    standards_.put(one.name, Mat{{one.middle, one.spread, one.weight}});
  }
  const Row scores = scores_of(measures);
  good_scores_ = hstack(scores, Mat::Constant(1, left_out, scores.minCoeff()));
  std::sort(good_scores_.begin(), good_scores_.end());
  Threshold placed{conformal_threshold(good_scores_, false_alarms()), false_alarms()};
  Row faults;
  if (!asked_false_alarms()) {
    // The worst of a few good samples may lie near the rest by chance.
    constexpr float least_excess = 1.5F;
    if (placed.score == good_scores_[0]) {
      placed.score = std::min(placed.score, scores_at(Row{{least_excess}})[0]);
    }
    const Mat known = aside("faulty");
    faults = scores_of(measures_of(known, all_indices(known.rows())));
    placed = moved_for_faults(placed, good_scores_, faults, standards().front().spread);
  }
  const auto [score, rate] = placed;
  threshold_ = score;
  if (faults.size() > 0) {
    note(Note::Type::decision, "the threshold catches ", (faults.array() < score).count(),
         " of the ", faults.size(), " known faults");
  }
  const Promise promise(parts + left_out, rate);
  note(promise.is_kept() || !asked_false_alarms() ? Note::Type::decision : Note::Type::warning,
       promise.text("good samples", "be called faulty"));
}

} // namespace vicinal
