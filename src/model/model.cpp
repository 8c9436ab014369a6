#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "model/model_impl.hpp"
#include "pipeline/batches.hpp"

namespace vicinal {
namespace {

void require_classes(const Model::Impl& model) {
  if (model.classes.empty()) {
    fail("this model was trained without labels, so it can transform but not predict");
  }
}

} // namespace

Indices Model::Impl::query_rows(MatrixView samples) const {
  if (samples.cols != support.input.features) {
    fail("the samples have ", samples.cols, " features, but the model was trained on ",
         support.input.features);
  }
  if (samples.rows <= 0) {
    fail("there are no samples");
  }
  require_finite(samples, !schema.axis.empty());
  return all_indices(samples.rows);
}

std::string prefix_of(const View& view) { return view.describe ? view.name + "/" : ""; }

Model finished(Model::Impl model) {
  model.arrays = model.calibration.state();
  if (model.index.lines.rows() > 0) {
    model.arrays.put("ledger", model.index.lines);
  }
  model.arrays.add(model.support.state, "kept/");
  for (const ViewModel& own : model.pipeline.models) {
    model.arrays.add(own.estimator.state, prefix_of(own.view));
  }
  return Model(std::make_shared<Model::Impl>(std::move(model)));
}

bool FitReport::converged() const { return std::ranges::all_of(solvers, &SolverReport::converged); }

const std::vector<Note>& notes_of(const Model& model) { return Model::Impl::of(model).notes; }

const Lazy<std::any>& encoder_of(const Model& model) { return *Model::Impl::of(model).encoder; }

const Pipeline& pipeline_of(const Model& model) { return Model::Impl::of(model).pipeline; }

const InputKind& input_of(const Model& model) { return Model::Impl::of(model).support.input; }

Answers answers(const Model& model, MatrixView samples, bool assess_all, const Context& context) {
  const RunScope scope(context);
  const Model::Impl& impl = Model::Impl::of(model);
  require_classes(impl);
  const Indices rows = impl.query_rows(samples);
  const std::vector<float> unknown(rows.size(), NAN);
  Answers found{Indices(rows.size()), unknown, unknown};
  for_batches(mapped(samples), rows, [&](Index first, const Mat& batch) {
    // Where familiarity costs a pass of its own, one batch shows enough of it.
    const bool assesses =
        model.is_recogniser() && (assess_all || first == 0 || impl.pipeline.fuses());
    const Prediction own = assesses ? impl.pipeline.assess(batch) : Prediction{};
    const Mat scores = assesses ? impl.calibration.with_offsets(own.scores) : impl.scores(batch);
    if (assesses) {
      Row::Map(&found.familiarity[first], batch.rows()) = impl.calibration.familiarity(own);
    }
    if (assesses && assess_all) {
      Row::Map(&found.confidence[first], batch.rows()) =
          impl.calibration.probabilities(own).rowwise().maxCoeff();
    }
    for (Index i = 0; i < scores.rows(); ++i) {
      found.winners[first + i] = argmax(scores, i);
    }
  });
  return found;
}

std::vector<Answer> Model::answer(MatrixView samples, std::optional<double> reject,
                                  const Context& context) const {
  impl_->require_recogniser();
  const float threshold = reject ? rejection_threshold(*reject) : 0;
  const auto [winners, familiarity, confidence] = answers(*this, samples, true, context);
  std::vector<Answer> found(winners.size());
  for (std::size_t i = 0; i < winners.size(); ++i) {
    found[i] = {classes()[winners[i]], confidence[i], familiarity[i] < threshold};
  }
  return found;
}

Labels Model::predict(MatrixView samples, const Context& context) const {
  return take(classes(), answers(*this, samples, false, context).winners);
}

Matrix Model::scores(MatrixView samples, const Context& context) const {
  const RunScope scope(context);
  require_classes(*impl_);
  return map_batches(mapped(samples), impl_->query_rows(samples),
                     [&](const Mat& batch) { return impl_->scores(batch); });
}

bool Model::has_probabilities() const { return impl_->calibration.inverse_temperature.size() > 0; }

Matrix Model::probabilities(MatrixView samples, const Context& context) const {
  require_classes(*impl_);
  if (!has_probabilities()) {
    fail("this model of ", method(),
         is_inspector() ? " gives scores, and no probabilities"
                        : " is from release 0.1, which gave it no probabilities; train it again");
  }
  const RunScope scope(context);
  return map_batches(mapped(samples), impl_->query_rows(samples), [&](const Mat& batch) {
    return impl_->calibration.probabilities(impl_->pipeline.assess(batch));
  });
}

Matrix Model::transform(MatrixView samples, const Context& context) const {
  if (is_inspector()) {
    return inspect(samples, context).errors;
  }
  const RunScope scope(context);
  const Pipeline& pipeline = impl_->pipeline;
  return map_batches(mapped(samples), impl_->query_rows(samples), [&](const Mat& batch) {
    return pipeline.values().predictor->transform(
        pipeline.models.front().prepared(pipeline.best_hypothesis(batch)));
  });
}

const std::string& Model::method() const { return impl_->pipeline.values().method->info.name; }
const Settings& Model::settings() const { return impl_->pipeline.values().settings; }
const FitReport& Model::report() const { return impl_->report; }
const Labels& Model::classes() const { return impl_->classes; }
Index Model::n_features() const { return impl_->support.input.features; }
const Schema& Model::schema() const { return impl_->schema; }

std::map<std::string, MatrixView> Model::arrays() const {
  std::map<std::string, MatrixView> views;
  for (const auto& [name, values] : impl_->arrays.arrays()) {
    views[name] = viewed(*values);
  }
  return views;
}

std::string version() { return VICINAL_VERSION; }

} // namespace vicinal
