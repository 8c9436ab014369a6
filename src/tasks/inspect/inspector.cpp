#include "tasks/inspect/inspector.hpp"

#include "base/fail.hpp"
#include "base/number.hpp"
#include "numeric/curves.hpp"
#include "pipeline/batches.hpp"
#include "pipeline/selection/conformal.hpp"
#include "tasks/inspect/regions.hpp"
#include "tasks/inspect/verdicts.hpp"
#include "vicinal/inspect.hpp"

#include <set>

namespace vicinal {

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

std::optional<double> Inspector::asked_false_alarms() const {
  const auto* rate = std::get_if<double>(&settings.at("false_alarms"));
  return rate != nullptr ? std::optional(*rate) : std::nullopt;
}

double Inspector::false_alarms() const {
  constexpr double usual = 0.05;
  return asked_false_alarms().value_or(usual);
}

std::vector<Suspect> Inspector::suspects(const Prepared& data) const {
  const Indices rows = data.classes.members()[good];
  const Examples examples = data.examples();
  const float limit = outlying_excess(std::ssize(rows));
  const float worst_sound = 1 / threshold() - 1;
  std::vector<Suspect> found(rows.size());
  for_batches(examples.samples, rows, [&](Index first, const Mat& batch) {
    const Bench::Found own = bench()(batch);
    const Mat errors = bench().joined(own, standards(), map_grid()).errors;
    for (Index i = 0; const float excess : excesses(own.measures, standards())) {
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
  return bench_.get(
      [&] { return Bench(kind->checklist(common_options(settings), scales_), kept(), learned_); });
}

const Standards& Inspector::standards() const {
  return all_standards_.get([&] {
    Standards all = bench().standards();
    if (!std::ranges::all_of(all, [&](const Standard& one) { return standards_.has(one.name); })) {
      const MatRef samples = kept().samples;
      all = learned(all, measures_of(samples, all_indices(samples.rows())));
    }
    for (Standard& one : all) {
      // A measure that came after a file leaves its scores alone, but for what is far out.
      const Row stored = standards_.has(one.name)
                             ? Row(standards_.get(one.name))
                             : Row{{one.middle, one.spread, &one == all.data() ? 1.0F : 0.0F}};
      one = {one.name, one.is_level, stored[2], one.slack, stored[0], stored[1]};
    }
    return all;
  });
}

Bench::Found Inspector::measured(const Mat& batch) const {
  return bench()(interpolated_rows(kind->conformed(batch).value_or(batch)));
}

Mat Inspector::measures_of(const MatRef& samples, const Indices& rows,
                           const std::vector<std::optional<Index>>& groups) const {
  Mat measures(std::ssize(rows), std::ssize(bench().standards()));
  for_batches(samples, rows, [&](Index first, const Mat& batch) {
    const auto own = groups.begin() + (groups.empty() ? 0 : first);
    measures.middleRows(first, batch.rows()) =
        bench()(batch, {own, own + (groups.empty() ? 0 : batch.rows())}).measures;
  });
  return measures;
}

/// An excess is put as the error of the first view that is as far out.
Row Inspector::scores_at(const Row& excess) const {
  constexpr float largest_log = 60; // the score stays above 0
  const Standard& first = standards().front();
  return 1 / (1 + (first.middle + first.spread * excess.array()).min(largest_log).exp());
}

Findings Inspector::find(const Mat& batch, Need /*need*/) const {
  const Row scores = scores_of(measured(batch).measures);
  return {.scores = hstack(Mat(scores.transpose()), Mat::Constant(batch.rows(), 1, threshold())),
          .familiarity = scores,
          .figures = {{"score", scores}}};
}

std::optional<Message> Inspector::mismatch(const MatRef& queries, const Row& /*familiarity*/,
                                           std::optional<double> /*reject*/) const {
  const auto one = kept().samples.row(0).head(kind->working.size());
  return kind->has_full_scale ? scale_mismatch(queries, one.minCoeff(), one.maxCoeff())
                              : std::nullopt;
}

std::string Inspector::summary() const {
  return concat("threshold: ", with_digits(threshold(), 4), " (a lower score is faulty)");
}

Mat Inspector::transform(const Mat& batch) const {
  return bench().joined(measured(batch), standards(), map_grid()).errors;
}

Inspection Inspector::inspect(MatrixView samples) const {
  const Queries queries(*this, samples);
  samples = queries.view();
  const ImageShape grid = map_grid();
  Inspection all{std::vector<float>(samples.rows), threshold(),
                 exported(Mat::Zero(samples.rows, grid.size())), grid};
  for_batches(mapped(samples), all_indices(samples.rows), [&](Index first, const Mat& batch) {
    const Bench::Found found = measured(batch);
    mapped(all.errors).middleRows(first, batch.rows()) =
        bench().joined(found, standards(), grid).errors;
    std::ranges::copy(scores_of(found.measures), &all.scores[first]);
  });
  if (coding && grid.size() == kind->features) {
    all.errors = exported(coding->by_column(mapped(all.errors)));
    all.grid = {1, all.errors.cols};
  }
  return all;
}

std::vector<Inspector::Located> Inspector::located(MatrixView samples,
                                                   const std::vector<ImageShape>& sizes) const {
  const Queries queries(*this, samples);
  samples = queries.view();
  const bool is_picture = kind->picture().has_value();
  const auto is_size = [](const ImageShape& size) {
    return std::min(size.height, size.width) > 0 && size.height <= limits::pixels / size.width;
  };
  if (is_picture && !sizes.empty() &&
      (std::ssize(sizes) != samples.rows || !std::ranges::all_of(sizes, is_size))) {
    fail("faults need a picture's size for each of the ", samples.rows, " samples, or for none");
  }
  const ImageShape grid = bench().grid(standards(), std::numeric_limits<float>::min());
  const Index lines = is_picture ? grid.height : std::max<Index>(schema.channels, 1);
  const Joins joins{kind->drawing != Kind::Drawing::bars, is_picture};
  const auto place_of = [&](Index k) {
    return schema.axis.empty() ? static_cast<double>(k) : schema.axis[k];
  };
  std::vector<Located> all(samples.rows);
  for_batches(mapped(samples), all_indices(samples.rows), [&](Index first, const Mat& batch) {
    const Bench::Found found = measured(batch);
    auto [errors, limit] = bench().joined(found, standards(), grid);
    errors = coding && grid.size() == kind->features ? coding->by_column(errors) : errors;
    Mat measures = found.measures;
    const Row scores = scores_of(measures);
    for (Index m = 0; const Standard& one : standards()) {
      measures.col(m++).head(one.is_level ? batch.rows() : 0).setConstant(one.middle);
    }
    Row at_usual_levels = scores_of(measures);
    at_usual_levels(blank_rows(interpolated_rows(kind->conformed(batch).value_or(batch))))
        .setOnes();
    for (Index i = 0; i < batch.rows(); ++i) {
      const Plane map = Plane::Map(&errors(i, 0), lines, errors.cols() / lines);
      const ImageShape size = !is_picture     ? ImageShape{map.rows(), map.cols()}
                              : sizes.empty() ? kind->layout
                                              : sizes[first + i];
      all[first + i] = {scores[i], scores[i] < threshold_ && at_usual_levels[i] >= threshold_
                                       ? std::vector{whole_sample(size, map.maxCoeff())}
                                       : regions_in(map, limit, joins, size)};
      for (Fault& fault : all[first + i].regions) {
        std::tie(fault.from, fault.to) =
            std::minmax({place_of(fault.left), place_of(fault.right - 1)});
      }
    }
  });
  return all;
}

void Inspector::write(Json& description, State& arrays) const {
  description["threshold"] = threshold_;
  description["aside"] = aside_names_;
  arrays.add(aside_, "aside/");
  arrays.add(scales_);
  arrays.add(learned_, "errors/");
  arrays.add(standards_, "standards/");
  arrays.put("familiarities", Mat(good_scores_));
}

void Inspector::read(const Json& description, const State& arrays) {
  settings = resolved({settings_from_json(description.at("options"))}, DataStats::any());
  good_scores_ = arrays.get("familiarities", 1, State::some);
  scales_ = arrays.within("").without({"familiarities"});
  threshold_ = description.value("threshold", conformal_threshold(good_scores_, false_alarms()));
  aside_ = arrays.within("aside/");
  aside_names_ = description.value("aside", aside_names_);
  learned_ = arrays.below("errors/");
  standards_ = arrays.within("standards/");
  if (classes != Inspector().classes || kept().samples.rows() < fewest_good ||
      !(threshold_ > 0 && threshold_ < 1)) {
    malformed();
  }
  for (const auto& [name, values] : standards_.arrays()) {
    if (const Row own = standards_.get(name, 1, 3); own[1] <= 0 || own[2] < 0) {
      malformed("array 'standards/" + name + "'");
    }
  }
}

} // namespace vicinal
