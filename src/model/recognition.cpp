// What a model offers beyond a label.
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "model/model_impl.hpp"
#include "pipeline/batches.hpp"

namespace vicinal {

bool Model::is_recogniser() const {
  return impl_->pipeline.values().predictor->recogniser() != nullptr;
}

Assessment Model::assess(MatrixView samples, const Context& context) const {
  const RunScope scope(context);
  impl_->require_recogniser();
  const Indices rows = impl_->query_rows(samples);
  const Index count = std::ssize(classes());
  Assessment found{{samples.rows, count, std::vector<float>(samples.rows * count)},
                   std::vector<float>(samples.rows)};
  for_batches(mapped(samples), rows, [&](Index first, const Mat& batch) {
    const Prediction own = impl_->pipeline.assess(batch);
    mapped(found.probabilities).middleRows(first, batch.rows()) =
        impl_->calibration.probabilities(own);
    Row::Map(&found.familiarity[first], batch.rows()) = impl_->calibration.familiarity(own);
  });
  return found;
}

Matrix familiarities(const Model& model, MatrixView samples, const Context& context) {
  const RunScope scope(context);
  const Model::Impl& impl = Model::Impl::of(model);
  return map_batches(mapped(samples), impl.query_rows(samples), [&](const Mat& batch) {
    return Mat(impl.calibration.familiarity(impl.pipeline.assess(batch)).transpose());
  });
}

float Model::rejection_threshold(double false_rejection_rate) const {
  impl_->require_recogniser();
  if (!(false_rejection_rate > 0 && false_rejection_rate < 1)) {
    fail<OptionError>("a false-rejection rate of ", false_rejection_rate,
                      " is not allowed: give a share between 0 and 1, as in 0.05");
  }
  const double least = least_rejection_rate();
  if (least == 1) {
    fail("a threshold needs a sample that can be held out; enrol another sample of some class, or "
         "a third class");
  }
  return impl_->calibration.threshold(false_rejection_rate);
}

double Model::least_rejection_rate() const {
  impl_->require_recogniser();

  // A new sample is as likely to fall in any of the gaps between the held-out ones, or beyond them.
  return 1 / static_cast<double>(1 + impl_->calibration.familiarities.size());
}

std::vector<Note> doubts_about(const Model& model, double false_rejection_rate) {
  const double least = model.least_rejection_rate();
  if (false_rejection_rate >= 0.75 * least) {
    return {};
  }
  return {{Note::Type::warning,
           Message("the ", std::lround(1 / least) - 1,
                   " samples that could be held out can promise a false-rejection rate of ",
                   std::ceil(1000 * least) / 1000, " at best, and not ", false_rejection_rate,
                   least > 0.005 ? "; enrol more samples for a lower one" : "")}};
}

Matrix Model::repair(MatrixView samples, const Context& context) const {
  const RunScope scope(context);
  const Repairer repairer = impl_->repairer();
  return map_batches(mapped(samples), impl_->query_rows(samples),
                     [&](const Mat& batch) { return repairer.repaired(batch); });
}

std::vector<float> Model::ignored(MatrixView samples, const Context& context) const {
  const RunScope scope(context);
  const Repairer repairer = impl_->repairer();
  const Index values = n_features() - impl_->support.input.embedding;
  return map_batches(mapped(samples), impl_->query_rows(samples),
                     [&](const Mat& batch) {
                       return Mat((repairer.repaired(batch).array() != batch.array())
                                      .leftCols(values)
                                      .cast<float>()
                                      .rowwise()
                                      .mean());
                     })
      .values;
}

Matrix Model::fill_missing(MatrixView samples, const Context& context) const {
  const RunScope scope(context);
  for (Index i = 0; i < samples.rows; ++i) {
    if (mapped(samples).row(i).array().isNaN().all()) {
      fail("row ", i + 1, " has no values at all; leave it out");
    }
  }
  const Mat known = mapped(samples).array().isNaN().select(0, mapped(samples));
  const Repairer repairer = impl_->repairer();
  return map_batches(mapped(samples), impl_->query_rows(viewed(known)),
                     [&](const Mat& batch) { return repairer.filled(batch); });
}

} // namespace vicinal
