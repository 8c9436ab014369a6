// Samples from the field may differ from the training data: to notice that, and to adapt to it.
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "model/model_impl.hpp"
#include "pipeline/batches.hpp"
#include "pipeline/selection/groups.hpp"
#include "pipeline/selection/softmax.hpp"

namespace vicinal {
namespace {

void calibrate_classes(Model::Impl& model, const TrainingSet& data) {
  if (model.classes.empty() || std::ssize(data.labels) != data.samples.rows) {
    fail("calibration needs a model with classes, and a label for each sample");
  }
  Labels names = model.classes;
  const Indices classes = number_classes(spelled_as(model.schema, data.labels), names).of;
  Indices rows = model.query_rows(data.samples);
  if (const auto strangers =
          std::erase_if(rows, [&](Index i) { return classes[i] >= std::ssize(model.classes); })) {
    model.note(Note::Type::warning, "left out ", strangers,
               " samples of classes that the model lacks, such as '", names.back(), "'");
  }
  constexpr Index fewest = 10;
  const Index count = std::ssize(rows);
  if (count < fewest) {
    fail("calibration needs at least ", fewest, " samples of the model's classes, and has ", count);
  }
  Prediction found{Mat(count, std::ssize(model.classes)), Row(count), Row(count)};
  for_batches(mapped(data.samples), rows, [&](Index first, const Mat& batch) {
    found.set_rows(first, model.pipeline.assess(batch));
  });
  Calibration& calibration = model.calibration;
  const Mat scores = calibration.with_offsets(found.scores);
  const Indices truth = take(classes, rows);
  calibration.label_noise = {};
  calibration.inverse_temperature = Row{{calibrated_inverse_temperature(scores, truth)}};
  if (model.pipeline.values().method->is_recogniser) {
    calibration.learn_known(found, INFINITY);
  }
  model.note(Note::Type::decision, "calibrated on ", count, " samples, of which the model names ",
             std::lround(100 * share_right(scores, truth)), " % rightly");
}

/// Of pictures, and of rows whose scale counts.
std::optional<Message> range_mismatch(const Model::Impl& model, MatrixView samples) {
  const Row& known = model.calibration.value_range;
  const InputKind& input = model.support.input;
  if (known.size() == 0 ||
      !(input.picture() || model.pipeline.values().preprocessing.scaling() != Scaling::unit)) {
    return std::nullopt;
  }
  const Mat some = mapped(samples).topLeftCorner(std::min<Index>(samples.rows, 64),
                                                 samples.cols - input.embedding);
  const Row sizes = some.array().isNaN().select(0, some.cwiseAbs()).rowwise().maxCoeff();
  const float size = quantile(sizes, 0.5F);
  const float usual = known.cwiseAbs().maxCoeff();
  // A table's largest value may be far out, so only pictures can be too dark.
  if (size > 20 * usual || (input.picture() && 100 * sizes.maxCoeff() < usual)) {
    return Message("these samples' values reach about ", size,
                   ", and the training data's run from ", known[0], " to ", known[1],
                   "; bring them to the same scale");
  }
  return std::nullopt;
}

} // namespace

Model Model::calibrate(const TrainingSet& data, const Context& context) const {
  const RunScope scope(context);
  Impl model = *impl_;
  model.notes.clear();
  model.report.notes.clear();
  if (is_inspector()) {
    std::ignore = model.query_rows(data.samples);
    set_alarms(model, good_samples(model, data));
  } else {
    calibrate_classes(model, data);
  }
  return finished(std::move(model));
}

std::vector<Note> mismatch_notes(const Model& model, MatrixView samples,
                                 const std::vector<float>& familiarity,
                                 std::optional<double> reject) {
  const Model::Impl& impl = Model::Impl::of(model);
  if (const auto message = range_mismatch(impl, samples)) {
    return {{Note::Type::warning, *message}};
  }
  const auto all = Eigen::ArrayXf::Map(familiarity.data(), std::ssize(familiarity));
  const auto known = static_cast<double>((!all.isNaN()).count());
  if (impl.calibration.familiarities.size() == 0 || known < 5) {
    return {};
  }
  const auto share_below = [&](float limit) {
    return static_cast<double>((all < limit).count()) / known;
  };
  if (const double share = share_below(0.3F * impl.calibration.threshold(0.05)); share >= 0.8) {
    return {{Note::Type::warning,
             Message(std::lround(100 * share),
                     " % of these samples are unlike all of the training data, so their "
                     "labels may mean little; check their kind, units and layout, or calibrate the "
                     "model on some")}};
  }
  if (const double share = reject ? share_below(impl.calibration.threshold(*reject)) : 0;
      reject && known >= 20 && share > 0.2 + 2 * std::max(*reject, model.least_rejection_rate())) {
    return {{Note::Type::warning, Message(std::lround(100 * share),
                                          " % of these samples are rejected; if they are of known "
                                          "classes, calibrate the model on some of them")}};
  }
  return {};
}

} // namespace vicinal
