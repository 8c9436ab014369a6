#include "tasks/inspect/inspector.hpp"

#include "base/fail.hpp"
#include "pipeline/batches.hpp"
#include "pipeline/selection/calibration.hpp"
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

Index count_groups(const Classes& classes, const Indices& rows) {
  std::set<Index> groups;
  for (const Index i : rows) {
    groups.insert(classes.group_of(i));
  }
  return std::ssize(groups);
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
  // A model of 160 MB at most, unless that holds too few for the usual rate of false alarms.
  constexpr Index most_values = 40'000'000;
  constexpr Index least_kept = 20;
  constexpr Index most_kept = 1000;
  const Examples examples = data.examples();
  const Indices all = good_rows(data);
  if (count_groups(data.classes, all) < 2) {
    fail("the good samples are all copies of one, or of one group, so they cannot show how good "
         "ones vary; add some of other parts");
  }
  settings = resolved(choices, stats_of(examples, all));
  const CommonOptions common = common_options(settings);
  note_unheeded(choices, {"tune", "class_weight"});
  if (kind->has_nuisances) {
    note_unheeded(choices, {"power", "scaling"});
  }
  if (!kind->has_nuisances || chosen<Step>(common.skip) != Step::registering) {
    note_unheeded(choices, {"skip"});
  }
  scales_ = Preprocessing::learn(common, examples.samples, all);
  const Indices rows =
      Random(*common.seed)
          .choose(all, std::clamp(most_values / kind->working_features(), least_kept, most_kept));
  support = SupportSet::of(*kind, examples, rows);
  report.given = std::ssize(all);
  set_alarms(examples, rows);
}

void Inspector::calibrate(const Prepared& data) {
  const float before = threshold();
  set_alarms(data.examples(), good_rows(data));
  if (const Index alarms = (good_scores_.array() < before).count();
      2 * alarms > good_scores_.size()) {
    note(Note::Type::warning, alarms, " of these ", good_scores_.size(),
         " samples were faulty until now, and whatever is as far off will now pass; if good parts "
         "have changed so much, train on the new ones");
  }
}

void Inspector::set_alarms(const Examples& examples, const Indices& rows) {
  const Gauge& measure = gauge();
  Matrix scores = map_batches(examples.samples, rows, [&](const Mat& batch) {
    return Mat(measure(batch).scores.transpose());
  });
  std::ranges::sort(scores.values);
  good_scores_ = mapped(scores).transpose();
  const double rate = false_alarms(settings);
  const Index distinct = count_groups(examples.classes, rows);
  if (const long needed = std::lround(std::ceil(static_cast<float>(1 / rate))) - 1;
      distinct < needed) {
    note(asked_false_alarms(settings) ? Note::Type::warning : Note::Type::decision, distinct,
         " good samples can promise ", std::lround(100.0 / static_cast<double>(distinct + 1)),
         " % of false alarms at best; ", 100 * rate, " % needs ", needed, " of them");
  }
}

const Gauge& Inspector::gauge() const {
  return gauge_.get([&] {
    const CommonOptions common = common_options(settings);
    Inspected inspected = kind->inspected(Preprocessing(common, scales_, kind->working_features()));
    if (chosen<Step>(common.skip) == Step::registering) {
      inspected.moved_back = nullptr;
    }
    return Gauge(kind->fitted(support.state), inspected, kept());
  });
}

float Inspector::threshold() const {
  return conformal_threshold(good_scores_, false_alarms(settings));
}

Findings Inspector::find(const Mat& batch, bool /*rate*/) const {
  const Row scores = gauge()(batch).scores;
  return {.scores = hstack(Mat(scores.transpose()), Mat::Constant(batch.rows(), 1, threshold())),
          .familiarity = scores,
          .figures = {{"score", scores}}};
}

Inspection Inspector::inspect(MatrixView samples) const {
  check_queries(*this, samples);
  const Gauge& measure = gauge();
  Inspection all{std::vector<float>(samples.rows), threshold(),
                 exported(Mat::Zero(samples.rows, measure.grid().size())), measure.grid()};
  for_batches(mapped(samples), all_indices(samples.rows), [&](Index first, const Mat& batch) {
    const Gauge::Found found = measure(batch);
    mapped(all.errors).middleRows(first, batch.rows()) = found.errors;
    std::ranges::copy(found.scores, &all.scores[first]);
  });
  return all;
}

void Inspector::write(Json& /*description*/, State& arrays) const {
  arrays.add(scales_);
  arrays.put("familiarities", Mat(good_scores_));
}

void Inspector::read(const Json& description, const State& arrays) {
  settings = resolved({settings_from_json(description.at("options"))}, DataStats::any());
  good_scores_ = arrays.get("familiarities", 1, State::some);
  scales_ = arrays.within("").without({"familiarities"});
  if (classes != Inspector().classes || kept().samples.rows() < fewest_good) {
    malformed();
  }
}

} // namespace vicinal
