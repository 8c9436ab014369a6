// Gathers the figures that validation.js draws.
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/platform/platform.hpp"
#include "io/encoder/services.hpp"
#include "model/front_end.hpp"
#include "numeric/curves.hpp"
#include "numeric/plane.hpp"
#include "pipeline/batches.hpp"
#include "pipeline/selection/groups.hpp"
#include "tasks/classify/classifier.hpp"
#include "tasks/importance.hpp"
#include "tasks/regress/regressor.hpp"
#include "tools/pages/page.hpp"
#include "tools/pages/report.hpp"

#include <ctime>
#include <iomanip>

namespace vicinal {
namespace {

std::vector<float> listed_values(const Row& values) { return {values.begin(), values.end()}; }

/// As ISO 12099 defines them, over the samples whose value is known.
Json statistics_of(const Row& all_found, const Row& all_known) {
  Indices rows = all_indices(all_known.size());
  std::erase_if(rows, [&](Index i) { return std::isnan(all_known[i]); });
  if (rows.empty()) {
    return {};
  }
  const Eigen::ArrayXd found = all_found(rows).cast<double>();
  const Eigen::ArrayXd known = all_known(rows).cast<double>();
  const Eigen::ArrayXd errors = found - known;
  const auto scatter = [](const Eigen::ArrayXd& own) { return (own - own.mean()).square().sum(); };
  return {{"count", rows.size()},
          {"rmse", std::sqrt(errors.square().mean())},
          {"bias", errors.mean()},
          {"sep", std::sqrt(scatter(errors) / static_cast<double>(rows.size() - 1))},
          {"slope", ((found - found.mean()) * known).sum() / scatter(found)},
          {"r2", 1 - errors.square().sum() / scatter(known)},
          {"rpd", std::sqrt(scatter(known) / scatter(errors))}};
}

/// A checksum of the samples and labels that the model has learned from, in their order.
std::string checksum_of(const Task& task, const Mat& numbers = {}) {
  std::string bytes;
  for (const Mat& part : {Mat(task.ledger.lines.leftCols(3)), without_nan(numbers)}) {
    bytes.append(reinterpret_cast<const char*>(part.data()), part.size() * sizeof(float));
  }
  return sha256(bytes + Json(task.classes).dump(-1, ' ', false, Json::error_handler_t::replace));
}

/// Over the mean picture, along the mean signal, or by the columns' names.
Json what_matters(const Task& task, const Row& shares) {
  const Kind& kind = *task.kind;
  const Row mean = column_means(task.kept().samples).head(kind.working.size());
  const Row own = shares.head(task.coding ? shares.size() : kind.layout.size());
  Json figures{{"elsewhere", 1 - own.sum()}};
  if (kind.picture()) {
    constexpr Index most_side = 96;
    const Index shrink = 1 + (std::max(kind.working.height, kind.working.width) - 1) / most_side;
    const ImageShape size{std::max<Index>(kind.working.height / shrink, 1),
                          std::max<Index>(kind.working.width / shrink, 1), kind.working.channels};
    const auto grey = [&](const Row& values, const ImageShape& from) {
      return listed_values(resized(values.data(), from, size)
                               .reshaped(size.channels, Eigen::AutoSize)
                               .colwise()
                               .mean());
    };
    figures.update({{"width", size.width},
                    {"mean", grey(mean, kind.working)},
                    {"shares", grey(own, kind.layout)}});
  } else if (const Schema& schema = task.schema; schema.frame > 0) {
    const Index bins = schema.channels * (schema.frame / 2 + 1);
    std::vector<double> axis;
    std::ranges::transform(all_indices(schema.channels > 1 ? 0 : bins), std::back_inserter(axis),
                           std::bind_front(place_of, schema));
    figures.update({{"axis", axis},
                    {"unit", axis.empty()      ? "each channel's frequencies in turn"
                             : schema.rate > 0 ? "Hz"
                                               : "cycles a point"},
                    {"in_time", 1 - own.head(bins).sum()},
                    {"mean", listed_values(mean.head(bins))},
                    {"shares", listed_values(own.head(bins))}});
  } else if (kind.drawing == Kind::Drawing::curve) {
    figures.update({{"axis", task.schema.axis},
                    {"unit", task.schema.units.axis},
                    {"mean", listed_values(mean)},
                    {"shares", listed_values(own)}});
  } else {
    figures.update({{"names", task.schema.feature_names}, {"shares", listed_values(own)}});
  }
  return figures;
}

Json common_figures(const Model& model, const std::string& title) {
  const std::tm today = local_time();
  return {{"title", title},
          {"method", model.method()},
          {"options", settings_to_json(model.settings())},
          {"version", version()},
          {"date", concat(std::put_time(&today, "%Y-%m-%d"))},
          {"size", task_of(model).ledger.size()}};
}

Json sample_of(const std::string& name, float known, float value, float low, float high) {
  return {{"name", name}, {"known", known}, {"value", value}, {"low", low}, {"high", high}};
}

/// Adds the new ones among the data's samples to each target. Returns how many are not new.
Index add_new_samples(const Model& model, const Dataset& data, Json& targets,
                      const Context& context) {
  const Task& task = task_of(model);
  const Index count = std::ssize(targets);
  Indices rows = all_indices(std::ssize(data.labels));
  std::erase_if(rows, [&](Index i) { return data.labels[i].empty(); });
  Mat known = Mat::Constant(data.samples.rows, count, NAN);
  if (!rows.empty()) {
    known(rows, Eigen::all) = task.numbers_in({.samples = {}, .labels = take(data.labels, rows)});
  }
  std::vector<bool> is_learned = learned_from(model, data.samples);
  const auto field = fingerprints(dynamic_cast<const Regressor&>(task).field());
  const Queries queries(task, data.samples);
  const Mat samples = interpolated_rows(mapped(queries.view()));
  for (Index i = 0;
       const auto print : fingerprints(task.kind->conformed(samples).value_or(samples))) {
    is_learned[i] = is_learned[i] || std::ranges::count(field, print) > 0;
    ++i;
  }
  const std::vector<Estimate> found = model.estimate(data.samples, 0.9, {}, context);
  for (Index t = 0; t < count; ++t) {
    Row values(known.rows());
    for (Index i = 0; i < known.rows(); ++i) {
      const Estimate& one = found[i * count + t];
      values[i] = one.value;
      if (is_learned[i]) {
        known(i, t) = NAN;
      } else {
        targets[t]["newSamples"].push_back(
            sample_of(shown_name(data, i), known(i, t), one.value, one.low, one.high));
        targets[t]["newSamples"].back()["outside"] = one.outside;
      }
    }
    targets[t]["prediction"] = statistics_of(values, known.col(t));
  }
  return std::ranges::count(is_learned, true);
}

Json quantity_figures(const Model& model, const Regressor& regressor, const Dataset* data,
                      const Context& context) {
  const Validation& validation = regressor.validation();
  const Prepared held = regressor.held();
  const Labels names = sample_names(held);
  const auto [values, deviations, familiarity] = validation.left_out();
  Matrix fitted = map_batches(held.examples().samples, held.rows,
                              [&](const Mat& batch) { return regressor.transform(batch); });
  const Mat shares = importances(regressor);
  Json targets = Json::array();
  for (Index t = 0; const Target& target : model.targets()) {
    Json own{{"name", target.name},
             {"least", target.least},
             {"greatest", target.greatest},
             {"validation", statistics_of(values.col(t), validation.values.col(t))},
             {"matters", what_matters(regressor, shares.row(t))},
             {"newSamples", Json::array()},
             {"slips", Json::array()}};
    if (regressor.field().rows() == 0) { // else it no longer answers its own instrument rightly
      own["fit"] = statistics_of(mapped(fitted).col(t), validation.values.col(t));
    }
    const auto reach = static_cast<float>(validation.reach(t, 0.9));
    for (Index i = 0; i < values.rows(); ++i) {
      if (const float known = held.numbers(i, t); !std::isnan(known)) {
        const float half = reach * deviations(i, t);
        own[std::isnan(validation.values(i, t)) ? "slips" : "samples"].push_back(
            sample_of(names[i], known, values(i, t), values(i, t) - half, values(i, t) + half));
      }
    }
    targets.push_back(own);
    ++t;
  }
  const Index learned = data != nullptr ? add_new_samples(model, *data, targets, context) : 0;
  return {{"targets", targets},
          {"learned", learned},
          {"field", regressor.field().rows()},
          {"checksum", checksum_of(regressor, held.numbers)}};
}

Json class_figures(const Classifier& classifier) {
  Json figures{{"classes", classifier.classes},
               {"confusion", Json::array()},
               {"mistaken", classifier.mistaken},
               {"accuracy", classifier.report.validation_accuracy.value_or(NAN)},
               {"checksum", checksum_of(classifier)}};
  for (const Row cell : classifier.confusion.rowwise()) {
    figures["confusion"].push_back(listed_values(cell));
  }
  if (classifier.support.has_classes()) {
    figures["matters"] = what_matters(classifier, importances(classifier));
  }
  return figures;
}

} // namespace

std::string html_validation(const Model& model, const Dataset* data, const std::string& title,
                            const Context& context) {
  const RunScope scope(context);
  Json figures = common_figures(model, title);
  if (const auto* regressor = dynamic_cast<const Regressor*>(&task_of(model))) {
    figures.update(quantity_figures(model, *regressor, data, context));
  } else if (task_of(model).info.names_classes && !model.classes().empty()) {
    figures.update(class_figures(dynamic_cast<const Classifier&>(task_of(model))));
  } else {
    fail("this model of ", model.method(),
         " has no held-out answers to show; give samples to report on");
  }
  return html_page("",
#include "validation.js.inc"
                   , figures);
}

} // namespace vicinal
