// A model that has learned from good samples alone.
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "io/formats/text.hpp"
#include "numeric/plane.hpp"
#include "numeric/curves.hpp"
#include "model/model_impl.hpp"
#include "pipeline/batches.hpp"

#include <set>

namespace vicinal {
namespace {

float false_alarms_of(const Model::Impl& model) {
  const Value& rate = model.pipeline.values().settings.at("false_alarms");
  return std::holds_alternative<double>(rate) ? static_cast<float>(std::get<double>(rate)) : 0;
}

float threshold_of(const Model::Impl& model) {
  const float rate = false_alarms_of(model);
  return model.calibration.threshold(rate > 0 ? rate : 0.05);
}

const Inspector& inspector_of(const Model::Impl& model) {
  return model.inspector.get([&] {
    const InputKind& input = model.support.input;
    const Index patches = model.schema.encoder ? model.schema.encoder->patches : 0;
    const bool registers = input.type != InputKind::Type::flat && patches == 0 &&
                           model.pipeline.skipped != Step::registering;
    return Inspector(
        model.pipeline.kind, aspect_of(input, patches, model.pipeline.values().preprocessing),
        model.support.state.get("samples", State::some, input.working_features()), registers);
  });
}

} // namespace

bool means_good(const std::string& label) {
  const Labels usual{"good", "ok", "normal", "pass"};
  return std::ranges::count(usual, lower_case(label)) > 0;
}

Mat good_samples(Model::Impl& model, const TrainingSet& data) {
  Indices rows = all_indices(data.samples.rows);
  if (std::ranges::any_of(data.labels, means_good)) {
    if (const auto others =
            std::erase_if(rows, [&](Index i) { return !means_good(data.labels[i]); })) {
      model.note(Note::Type::decision, "left out ", others, " samples that are not labelled good");
    }
  } else if (std::set(data.labels.begin(), data.labels.end()).size() > 1) {
    model.note(Note::Type::warning,
               "no label is 'good', so the samples of every class count as good");
  }
  if (rows.size() < 3) {
    fail("inspection needs at least 3 good samples, and has ", rows.size(), " sample",
         rows.size() > 1 ? "s" : "");
  }
  return interpolated_rows(take_rows(mapped(data.samples), rows));
}

void set_alarms(Model::Impl& model, const Mat& good) {
  const Inspector& inspector = inspector_of(model);
  Matrix scores = map_batches(good, all_indices(good.rows()), [&](const Mat& batch) {
    return Mat(inspector(batch).scores.transpose());
  });
  std::ranges::sort(scores.values);
  model.calibration.familiarities = mapped(scores).transpose();
  const float asked = false_alarms_of(model);
  const float rate = asked > 0 ? asked : 0.05F;
  if (const long needed = std::lround(std::ceil(1 / rate - 1e-3F)) - 1; good.rows() < needed) {
    model.note(asked > 0 ? Note::Type::warning : Note::Type::decision, good.rows(),
               " good samples can promise ",
               std::lround(100.0 / static_cast<double>(good.rows() + 1)),
               " % of false alarms at best; ", 100 * rate, " % needs ", needed, " of them");
  }
}

void fit_inspector(Model::Impl& model, const TrainingSet& data, const Method& method,
                   const Choices& choices) {
  constexpr Index most_values = 40'000'000;
  const Mat all = good_samples(model, data);
  InputKind& input = model.support.input;
  if (input.picture()) { // a fault may be much smaller than what tells classes apart
    input.working = Reduction(input.image, inspected_pixels).shape;
    input.working.channels = input.image.channels;
  }
  const Examples examples{all, {}};
  const FittedEstimator values =
      FittedEstimator::fit(method, choices, examples, all_indices(all.rows()));
  const CommonOptions common = common_options(values.settings);
  const Index most = std::clamp<Index>(most_values / input.working_features(), 20, 1000);
  Mat good = take_rows(all, Random(*common.seed).choose(all_indices(all.rows()), most));
  if (input.picture()) {
    good = prepared_for_training(input, good, {}).value_or(good);
  }
  Mat mended = good;
  model.support.state = learn_kind(input, mended);
  model.support.state.put("samples", good);
  model.classes = {"good", "faulty"};
  model.pipeline = {
      model.support.kind(), {{{"values", input.features}, values}}, chosen<Step>(common.skip)};
  model.report.given = all.rows();
  set_alarms(model, good);
}

Mat Model::Impl::scores(const Mat& batch) const {
  if (!is_inspector()) {
    return calibration.with_offsets(pipeline.scores(batch));
  }
  Mat both = Mat::Constant(batch.rows(), 2, threshold_of(*this));
  both.col(0) = inspector_of(*this)(batch).scores.transpose();
  return both;
}

float alarm_threshold(const Model& model) {
  return model.is_inspector() ? threshold_of(Model::Impl::of(model)) : NAN;
}

bool Model::is_inspector() const { return impl_->is_inspector(); }

Inspection Model::inspect(MatrixView samples, const Context& context) const {
  if (!is_inspector()) {
    fail("inspection needs a model of the method inspect, and this one is of ", method());
  }
  const RunScope scope(context);
  const Inspector& inspector = inspector_of(*impl_);
  const Indices rows = impl_->query_rows(samples);
  Inspection all{std::vector<float>(rows.size()), threshold_of(*impl_),
                 exported(Mat::Zero(samples.rows, inspector.grid().size())), inspector.grid()};
  for_batches(mapped(samples), rows, [&](Index first, const Mat& batch) {
    const Inspector::Found found = inspector(batch);
    mapped(all.errors).middleRows(first, batch.rows()) = found.errors;
    std::ranges::copy(found.scores, &all.scores[first]);
  });
  return all;
}

} // namespace vicinal
