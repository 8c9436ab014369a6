#include "tasks/inspect/inspector.hpp"

#include "base/fail.hpp"
#include "numeric/curves.hpp"
#include "pipeline/batches.hpp"
#include "pipeline/selection/conformal.hpp"
#include "tasks/inspect/verdicts.hpp"
#include "vicinal/inspect.hpp"

#include <set>

namespace vicinal {
namespace {

constexpr Index fewest_good = 3; // one to leave out, and two to show what is usual

std::optional<double> asked_false_alarms(const Settings& settings) {
  const auto* rate = std::get_if<double>(&settings.at("false_alarms"));
  return rate != nullptr ? std::optional(*rate) : std::nullopt;
}

double false_alarms(const Settings& settings) {
  constexpr double usual = 0.05;
  return asked_false_alarms(settings).value_or(usual);
}

Index count_groups(const Classes& classes) {
  return classes.groups.empty()
             ? std::ssize(classes.of)
             : std::ssize(std::set(classes.groups.begin(), classes.groups.end()));
}

Mat measures_of(const Bench& bench, const MatRef& samples, const Indices& rows,
                const Indices& groups = {}) {
  Mat measures(std::ssize(rows), std::ssize(bench.standards()));
  for_batches(samples, rows, [&](Index first, const Mat& batch) {
    const auto own = groups.begin() + (groups.empty() ? 0 : first);
    measures.middleRows(first, batch.rows()) =
        bench(batch, {own, own + (groups.empty() ? 0 : batch.rows())}).measures;
  });
  return measures;
}

} // namespace

TaskEntry inspect_entry() {
  return {{info_of<InspectOptions>("good or faulty, and where, from good samples alone", false)},
          [] { return std::make_unique<Inspector>(); }};
}

Settings Inspector::resolved(const Choices& choices, const DataStats& stats) const {
  InspectOptions options;
  apply_choices(choices, options.fields(), method->name);
  resolve(options.shape, "auto");
  resolve(options.scaling, "standard"); // a fault in a column of small numbers counts too
  resolve_preprocessing(options, stats);
  return values_of(options.fields());
}

Labels Inspector::understood(const TrainingSet& data, std::vector<Note>& said) const {
  // Some tools mark a fault by 1, and others a good sample. But faults are the rarer.
  const Judge by_count = [&](const std::set<std::string>& labels) {
    std::map<std::string, bool> verdicts;
    if (labels == std::set<std::string>{"0", "1"} ||
        labels == std::set<std::string>{"False", "True"}) {
      const auto first = std::ranges::count(data.labels, *labels.begin());
      const auto second = std::ranges::count(data.labels, *labels.rbegin());
      if (std::max(first, second) >= 2 * std::min(first, second)) {
        verdicts = {{*labels.begin(), first > second}, {*labels.rbegin(), second > first}};
      }
    }
    return verdicts;
  };
  // A fitted inspector can tell for itself, of a label such as "scratch" too.
  const Judge by_score = [&](const std::set<std::string>& /*labels*/) {
    const Inspection found = inspect(data.samples);
    std::map<std::string, int> leads;
    for (std::size_t i = 0; i < found.scores.size(); ++i) {
      // The start of a file's name, such as IMG, is no verdict.
      if (i >= data.names.size() ||
          !std::filesystem::path(data.names[i]).stem().string().starts_with(data.labels[i])) {
        leads[data.labels[i]] += found.scores[i] < found.threshold ? -1 : 1;
      }
    }
    std::map<std::string, bool> verdicts;
    for (const auto& [label, lead] : leads) {
      verdicts[label] = lead >= 0;
    }
    return verdicts;
  };
  return verdicts_of(data, good_scores_.size() > 0 ? by_score : by_count, said);
}

Indices Inspector::good_rows(const Prepared& data) {
  Indices rows = data.classes.members()[good];
  if (rows.size() < data.rows.size()) {
    note(Note::Type::decision, "left out ", data.rows.size() - rows.size(),
         " samples that are not labelled good");
  }
  if (std::ssize(rows) < fewest_good) {
    fail("inspection needs at least ", fewest_good, " good samples, and has ", rows.size(),
         rows.size() == 1 ? " sample" : " samples",
         rows.size() < data.rows.size()
             ? " beside those that are taken for faulty; label the good ones good"
             : "");
  }
  return rows;
}

void Inspector::fit(const Prepared& data, const Choices& choices) {
  const Examples examples = data.examples();
  Indices rows = good_rows(data);
  if (count_groups(data.classes.subset(rows)) < 2) {
    fail("the good samples are all copies of one, or of one group, so they cannot show how good "
         "ones vary; add some of other parts");
  }
  settings = resolved(choices, stats_of(examples, rows));
  note_unheeded(choices, {"tune", "class_weight", "skip"});
  if (kind->has_nuisances) {
    note_unheeded(choices, {"power", "scaling"});
  }
  report.given = std::ssize(rows);
  // More would hardly move the threshold.
  constexpr Index enough = 1000;
  constexpr double enough_alarms = 10;
  rows = Random(*common_options(settings).seed)
             .choose(rows,
                     std::max<Index>(enough, std::lround(enough_alarms / false_alarms(settings))));
  Mat measures = learn(examples, rows);
  const Index left_out = leave_out_faulty(examples, rows, measures);
  set_alarms(data.classes.subset(rows), left_out > 0 ? learn(examples, rows) : measures, left_out);
}

Mat Inspector::learn(const Examples& examples, const Indices& rows) {
  // A model of 160 MB at most, unless that holds too few to show what is usual.
  constexpr Index most_values = 40'000'000;
  constexpr Index least_kept = 20;
  constexpr Index most_kept = 1000;
  const CommonOptions common = common_options(settings);
  scales_ = kind->has_nuisances ? State() : Preprocessing::learn(common, examples.samples, rows);
  const Indices chosen =
      Random(*common.seed)
          .choose(rows, std::clamp(most_values / kind->working_features(), least_kept, most_kept));
  support = SupportSet::of(*kind, examples, chosen);
  usual_errors_ = {};
  bench_.reset();
  usual_errors_ = bench().state();

  // A sample that is not kept may still be a replicate of one that is.
  std::map<Index, Index> kept_groups;
  for (Index k = 0; const Index group : kept().classes.groups) {
    kept_groups[examples.classes.group_of(chosen[k++])] = group;
  }
  Indices groups;
  for (const Index i : rows) {
    groups.push_back(
        kept_groups.try_emplace(examples.classes.group_of(i), Gauge::no_group).first->second);
  }
  return measures_of(bench(), examples.samples, rows, groups);
}

Index Inspector::leave_out_faulty(const Examples& examples, Indices& rows, Mat& measures) {
  const Indices far = outliers(measures, bench().standards());
  Indices sound = all_indices(std::ssize(rows));
  std::erase_if(sound, [&](Index i) { return std::ranges::count(far, i) > 0; });
  if (far.empty() || count_groups(examples.classes.subset(take(rows, sound))) < 2) {
    return 0;
  }
  // One that lies only a little outside may be good, and then costs nothing.
  constexpr float beyond_doubt = 3;
  const Standards usual = learned(bench().standards(), take_rows(measures, sound));
  const bool is_plain = excesses(take_rows(measures, far), usual).maxCoeff() >
                        beyond_doubt * outlying_excess(measures.rows());
  note(is_plain ? Note::Type::warning : Note::Type::decision, "left out ",
       far.size() > 1 ? "the samples " : "the sample ",
       listed(take(examples.names, take(rows, far))),
       ", as far unlike the other good ones; if such samples are good, add more of their sort");
  rows = take(rows, sound);
  measures = take_rows(measures, sound);
  return std::ssize(far);
}

void Inspector::calibrate(const Prepared& data) {
  const Examples examples = data.examples();
  Indices rows = good_rows(data);
  Mat measures = measures_of(bench(), examples.samples, rows);
  const Index left_out = leave_out_faulty(examples, rows, measures);
  if (const Index alarms = (scores_of(measures).array() < threshold()).count();
      2 * alarms > measures.rows()) {
    note(Note::Type::warning, alarms, " of these ", measures.rows(),
         " samples were faulty until now, and whatever is as far off will now pass; if good parts "
         "have changed so much, train on the new ones");
  }
  set_alarms(data.classes.subset(rows), measures, left_out);
}

void Inspector::set_alarms(const Classes& labelled, const Mat& measures, Index faulty_count) {
  standards_ = {};
  all_standards_.reset();
  for (const Standard& one : learned(bench().standards(), measures)) {
    standards_.put(one.name, Mat{{one.middle, one.spread, one.weight}});
  }
  const Row scores = scores_of(measures);
  good_scores_ = hstack(scores, Mat::Constant(1, faulty_count, scores.minCoeff()));
  std::sort(good_scores_.begin(), good_scores_.end());
  const Promise promise(count_groups(labelled) + faulty_count, false_alarms(settings));
  note(promise.is_kept() || !asked_false_alarms(settings) ? Note::Type::decision
                                                          : Note::Type::warning,
       promise.text("good samples", "be called faulty"));
}

std::vector<Suspect> Inspector::suspects(const Prepared& data) const {
  const Indices rows = data.classes.members()[good];
  const Examples examples = data.examples();
  const float limit = outlying_excess(std::ssize(rows));
  const float worst_sound = 1 / threshold() - 1;
  std::vector<Suspect> found(rows.size());
  for_batches(examples.samples, rows, [&](Index first, const Mat& batch) {
    const auto [measures, maps] = bench()(batch);
    const Mat errors = bench().joined(maps, standards());
    for (Index i = 0; const float excess : excesses(measures, standards())) {
      const float odds = std::pow(std::max(excess / limit, 0.0F), 2.0F);
      found[first + i] = {data.rows[rows[first + i]], classes[excess > limit ? faulty : good],
                          odds / (1 + odds),
                          (errors.row(i).array() > worst_sound).cast<float>().mean()};
      ++i;
    }
  });
  return found;
}

const Bench& Inspector::bench() const {
  return bench_.get([&] {
    return Bench(kind->checklist(common_options(settings), scales_), kept(), usual_errors_);
  });
}

const Standards& Inspector::standards() const {
  return all_standards_.get([&] {
    Standards all = bench().standards();
    if (!std::ranges::all_of(all, [&](const Standard& one) { return standards_.has(one.name); })) {
      const MatRef samples = kept().samples;
      all = learned(all, measures_of(bench(), samples, all_indices(samples.rows())));
    }
    for (Standard& one : all) {
      // A measure that came after a file leaves its scores alone, but for what is far out.
      const Row stored = standards_.has(one.name)
                             ? Row(standards_.get(one.name))
                             : Row{{one.middle, one.spread, &one == all.data() ? 1.0F : 0.0F}};
      one = {one.name, one.is_level, stored[2], stored[0], stored[1]};
    }
    return all;
  });
}

Bench::Found Inspector::measured(const Mat& batch) const {
  return bench()(interpolated_rows(kind->conformed(batch).value_or(batch)));
}

/// An excess is put as the error of the first view that is as far out.
Row Inspector::scores_of(const Mat& measures) const {
  constexpr float largest_log = 60; // the score stays above 0
  const Standard& first = standards().front();
  const Row logs = first.middle + first.spread * excesses(measures, standards()).array();
  return 1 / (1 + logs.array().min(largest_log).exp());
}

float Inspector::threshold() const {
  return conformal_threshold(good_scores_, false_alarms(settings));
}

Findings Inspector::find(const Mat& batch, bool /*rate*/) const {
  const Row scores = scores_of(measured(batch).measures);
  return {.scores = hstack(Mat(scores.transpose()), Mat::Constant(batch.rows(), 1, threshold())),
          .familiarity = scores,
          .figures = {{"score", scores}}};
}

Mat Inspector::transform(const Mat& batch) const {
  return bench().joined(measured(batch).maps, standards());
}

Inspection Inspector::inspect(MatrixView samples) const {
  check_queries(*this, samples);
  const ImageShape grid = bench().grid();
  Inspection all{std::vector<float>(samples.rows), threshold(),
                 exported(Mat::Zero(samples.rows, grid.size())), grid};
  for_batches(mapped(samples), all_indices(samples.rows), [&](Index first, const Mat& batch) {
    const Bench::Found found = measured(batch);
    mapped(all.errors).middleRows(first, batch.rows()) = bench().joined(found.maps, standards());
    std::ranges::copy(scores_of(found.measures), &all.scores[first]);
  });
  return all;
}

void Inspector::write(Json& /*description*/, State& arrays) const {
  arrays.add(scales_);
  arrays.add(usual_errors_, "errors/");
  arrays.add(standards_, "standards/");
  arrays.put("familiarities", Mat(good_scores_));
}

void Inspector::read(const Json& description, const State& arrays) {
  settings = resolved({settings_from_json(description.at("options"))}, DataStats::any());
  good_scores_ = arrays.get("familiarities", 1, State::some);
  scales_ = arrays.within("").without({"familiarities"});
  usual_errors_ = arrays.within("errors/");
  standards_ = arrays.within("standards/");
  if (classes != Inspector().classes || kept().samples.rows() < fewest_good) {
    malformed();
  }
  for (const auto& [name, values] : standards_.arrays()) {
    if (const Row own = standards_.get(name, 1, 3); own[1] <= 0 || own[2] < 0) {
      malformed("array 'standards/" + name + "'");
    }
  }
}

} // namespace vicinal
