#include "tasks/inspect/inspector.hpp"

#include "base/fail.hpp"
#include "base/number.hpp"
#include "numeric/curves.hpp"
#include "pipeline/batches.hpp"
#include "pipeline/selection/conformal.hpp"
#include "tasks/inspect/regions.hpp"
#include "vicinal/inspect.hpp"

#include <numeric>

namespace vicinal {
namespace {

/// Before the names of a sort's arrays.
std::string prefix_of(std::size_t sort) { return sort == 0 ? "" : concat("sort_", sort + 1, "/"); }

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

GoodLabels Inspector::good_labels() const {
  const auto* asked = std::get_if<std::string>(&settings.at("good"));
  return {asked != nullptr ? *asked : "",
          sorts_.empty() ? std::nullopt : std::optional(learned_labels_)};
}

Labels Inspector::understood(const TrainingSet& data, std::vector<Note>& said) const {
  TrainingSet named = data; // a flag's name says which of its values is good
  named.schema.target = data.schema.target.empty() ? schema.target : data.schema.target;
  const Verdicts verdicts = verdicts_of(named, good_labels());
  if (const Labels& own = verdicts.good_labels;
      own.size() == 1 && !says_good(own[0]) && std::ranges::count(verdicts.each, "faulty") > 0) {
    said.push_back({Note::Type::decision, Message("the label ", own[0], " is taken for good")});
  }
  return verdicts.each;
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
    for (const Judged& own : judged(batch, map_grid())) {
      const float odds = std::pow(std::max(own.excess / limit, 0.0F), 2.0F);
      found[first] = {data.rows[rows[first]], classes[own.excess > limit ? faulty : good],
                      odds / (1 + odds), (own.errors.array() > worst_sound).cast<float>().mean()};
      ++first;
    }
  });
  return found;
}

const Inspector::Detectors& Inspector::detectors() const {
  return detectors_.get([&] {
    Detectors all;
    for (Index first = 0; const auto& [state, size] : sorts_) {
      Indices rows(size);
      std::iota(rows.begin(), rows.end(), std::exchange(first, first + size));
      all.push_back(
          std::make_unique<Detector>(*kind, common_options(settings), kept(), rows, state));
    }
    return all;
  });
}

std::vector<Inspector::Judged> Inspector::judged(const Mat& batch,
                                                 const std::optional<ImageShape>& grid) const {
  const Mat samples = interpolated_rows(kind->conformed(batch).value_or(batch));
  std::vector<Judged> best(batch.rows());
  for (Index sort = 0; const auto& detector : detectors()) {
    for (Index i = 0; Detector::Assessment & own : detector->assess(samples, grid)) {
      if (const float score = score_at(own.excess); sort == 0 || own.is_better(best[i])) {
        best[i] = {std::move(own), score, sort};
      }
      ++i;
    }
    ++sort;
  }
  return best;
}

Row Inspector::scores_of(const MatRef& samples, const Indices& rows) const {
  Row scores(std::ssize(rows));
  for_batches(samples, rows, [&](Index first, const Mat& batch) {
    std::ranges::transform(judged(batch), &scores[first], &Judged::score);
  });
  return scores;
}

/// An excess is put as the error of the first view that is as far out.
float Inspector::score_at(float excess) const {
  constexpr float largest_log = 60; // the score stays above 0
  const ZScore& first = detectors()[0]->z_scores[0];
  return 1 / (1 + std::exp(std::min(first.middle + first.spread * excess, largest_log)));
}

float Inspector::excess_at(float score) const {
  const ZScore& first = detectors()[0]->z_scores[0];
  return (std::log(1 / score - 1) - first.middle) / first.spread;
}

Findings Inspector::find(const Mat& batch, Need /*need*/) const {
  Row scores(batch.rows());
  std::ranges::transform(judged(batch), scores.begin(), &Judged::score);
  return {.scores = hstack(Mat(scores.transpose()), Mat::Constant(batch.rows(), 1, threshold())),
          .familiarity = scores,
          .figures = {{"score", scores}}};
}

std::optional<Message> Inspector::mismatch(const MatRef& queries, const Row& /*familiarity*/,
                                           std::optional<double> /*reject*/) const {
  const Row one = kept().samples.row(0).head(kind->working.size());
  return kind->has_full_scale ? scale_mismatch(queries, one.minCoeff(), one.maxCoeff())
                              : std::nullopt;
}

std::string Inspector::summary() const {
  std::string text;
  if (const auto& region = schema.region) {
    text += concat("region: ", region->left, ",", region->top, ",", region->right, ",",
                   region->bottom, region->mask.empty() ? "\n" : ", with a mask\n");
  }
  if (kind->picture()) {
    text += concat("inspected at: ", kind->working.width, "x", kind->working.height, " pixels",
                   sorts_[0].state.has("errors/registration/model")
                       ? ", once the part is found by shift and turn\n"
                       : "\n");
  }
  text += sorts_.size() > 1 ? concat("sorts of good samples: ", sorts_.size(), "\n") : "";
  return concat(text, "threshold: ", with_digits(threshold(), 4), " (a lower score is faulty)");
}

Mat Inspector::transform(const Mat& batch) const {
  Mat errors(batch.rows(), map_grid().size());
  for (Index i = 0; const Judged& own : judged(batch, map_grid())) {
    errors.row(i++) = own.errors;
  }
  return errors;
}

Inspection Inspector::inspect(MatrixView samples) const {
  const Queries queries(*this, samples);
  samples = queries.view();
  const ImageShape grid = map_grid();
  Inspection all{std::vector<float>(samples.rows), threshold(),
                 exported(Mat::Zero(samples.rows, grid.size())), grid};
  for_batches(mapped(samples), all_indices(samples.rows), [&](Index first, const Mat& batch) {
    for (const Judged& own : judged(batch, grid)) {
      mapped(all.errors).row(first) = own.errors;
      all.scores[first++] = own.score;
    }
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
  const auto is_size = [](const ImageShape& size) {
    return std::min(size.height, size.width) > 0 && size.height <= limits::pixels / size.width;
  };
  if (kind->picture() && !sizes.empty() &&
      (std::ssize(sizes) != samples.rows || !std::ranges::all_of(sizes, is_size))) {
    fail("faults need a picture's size for each of the ", samples.rows, " samples, or for none");
  }
  const ImageShape grid = detectors()[0]->grid(std::numeric_limits<float>::min());
  std::vector<Located> all(samples.rows);
  for_batches(mapped(samples), all_indices(samples.rows), [&](Index first, const Mat& batch) {
    const Indices blanks = blank_rows(interpolated_rows(kind->conformed(batch).value_or(batch)));
    for (Index i = 0; const Judged& own : judged(batch, grid)) {
      const bool has_size = kind->picture() && !sizes.empty();
      all[first + i] = {own.score, faults_in(own, std::ranges::count(blanks, i) > 0, grid,
                                             has_size ? sizes[first + i] : usual_size())};
      ++i;
    }
  });
  return all;
}

std::vector<Fault> Inspector::faults_in(const Judged& own, bool is_blank, const ImageShape& grid,
                                        ImageShape size) const {
  const bool is_picture = kind->picture().has_value();
  const Mat errors =
      coding && grid.size() == kind->features ? coding->by_column(own.errors) : Mat(own.errors);
  const Index lines = is_picture ? grid.height : std::max<Index>(schema.channels, 1);
  const Plane map = Plane::Map(errors.data(), lines, errors.cols() / lines);
  const Region box =
      schema.region ? schema.region->in(size) : Region{0, 0, size.width, size.height};
  size = is_picture ? box.size() : ImageShape{map.rows(), map.cols()};
  std::vector<Fault> faults;
  // Each channel has its own levels, which show a dead one best.
  for (Index line = 0; !is_picture && lines > 1 && line < lines && !is_blank; ++line) {
    const Index each = own.of_levels.size() / lines;
    if (const float excess = own.of_levels.segment(line * each, each).maxCoeff();
        excess > std::max(own.of_errors, own.excess / 2) && score_at(excess) < threshold()) {
      faults.push_back(whole_sample({1, size.width}, map.row(line).maxCoeff()));
      std::tie(faults.back().top, faults.back().bottom) = std::pair(line, line + 1);
    }
  }
  if (faults.empty()) {
    faults =
        own.score < threshold() && (is_blank || score_at(own.of_errors) >= threshold())
            ? std::vector{whole_sample(size, map.maxCoeff())}
            : regions_in(map, own.limit, {kind->drawing != Kind::Drawing::bars, is_picture}, size);
  }
  for (Fault& fault : faults) {
    fault.left += box.left;
    fault.right += box.left;
    fault.top += box.top;
    fault.bottom += box.top;
    std::tie(fault.from, fault.to) =
        std::minmax({place_of(schema, fault.left), place_of(schema, fault.right - 1)});
  }
  return faults;
}

void Inspector::write(Json& description, State& arrays) const {
  description.update({{"threshold", threshold_.score},
                      {"false_alarms", threshold_.rate},
                      {"good_labels", learned_labels_},
                      {"aside", aside_names_}});
  arrays.add(aside_, "aside/");
  for (std::size_t k = 0; k < sorts_.size(); ++k) {
    arrays.add(sorts_[k].state, prefix_of(k));
    description["sorts"].push_back(sorts_[k].size);
  }
  for (const auto& [name, own] :
       {std::pair("familiarities", std::optional(trained_)), {"field_familiarities", field_}}) {
    if (own) {
      arrays.put(name, Mat(own->scores));
      description["parts"][name] = {own->parts, own->odd};
    }
  }
}

void Inspector::read(const Json& description, const State& arrays) {
  settings = resolved({settings_from_json(description.at("options"))}, DataStats::any());
  const auto scores_called = [&](const char* name) {
    GoodScores own;
    own.scores = arrays.get(name, 1, State::some);
    std::tie(own.parts, own.odd) = description.value("parts", Json::object())
                                       .value(name, std::pair(own.scores.size(), Index{0}));
    if (own.odd < 0 || own.parts <= own.odd || own.parts > limits::samples) {
      malformed();
    }
    return own;
  };
  aside_ = arrays.within("aside/");
  trained_ = scores_called("familiarities");
  if (aside_.has("field")) { // before format 7, its scores took the place of the others
    field_ = arrays.has("field_familiarities") ? scores_called("field_familiarities") : trained_;
  }
  threshold_ = {description.value("threshold", expected().threshold(false_alarms()).score),
                description.value("false_alarms", false_alarms())};
  aside_names_ = description.value("aside", aside_names_);
  learned_labels_ = description.value("good_labels", Labels());
  Index count = kept().samples.rows();
  for (const Index size : description.value("sorts", Indices{count})) {
    const State own = arrays.below(prefix_of(sorts_.size()));
    State state = own.within("").without({"familiarities", "field_familiarities"});
    for (const char* part : {"errors/", "standards/", "threshold/"}) {
      state.add(own.below(part), part);
    }
    for (const auto& [name, values] : own.within("standards/").arrays()) {
      if (const Row z_score = own.get("standards/" + name, 1, 3);
          z_score[1] <= 0 || z_score[2] < 0) {
        malformed("array 'standards/" + name + "'");
      }
    }
    if (size < fewest_good || size > count) {
      malformed();
    }
    count -= size;
    sorts_.push_back({state, size});
  }
  if (classes != Inspector().classes || count != 0 || !(threshold() > 0 && threshold() < 1) ||
      !(threshold_.rate > 0 && threshold_.rate < 1)) {
    malformed();
  }
}

} // namespace vicinal
