#include "model/model_impl.hpp"
#include "numeric/fail.hpp"
#include "numeric/parallel.hpp"

namespace vicinal {
namespace {

void require_classes(const Model::Impl& model) {
  if (model.classes.empty()) {
    fail("this model was trained without labels, so it can transform but not predict");
  }
}

} // namespace

Indices Model::Impl::query_rows(MatrixView samples) const {
  if (samples.cols != pipeline.shape.features) {
    fail("the samples have ", samples.cols, " features, but the model was trained on ",
         pipeline.shape.features);
  }
  if (samples.rows <= 0) {
    fail("there are no samples");
  }
  require_finite(samples);
  return all_indices(samples.rows);
}

bool FitReport::converged() const { return std::ranges::all_of(solvers, &SolverReport::converged); }

Labels Model::predict(MatrixView samples, const Context& context) const {
  const RunScope scope(context);
  require_classes(*impl_);
  const Pipeline& pipeline = impl_->pipeline;
  const Indices rows = impl_->query_rows(samples);
  Labels labels(rows.size());
  pipeline.for_batches(mapped(samples), rows, [&](Index first, const Mat& batch) {
    const Mat scores = pipeline.predictor->scores(batch);
    for (Index i = 0; i < scores.rows(); ++i) {
      labels[first + i] = impl_->classes[argmax(scores, i)];
    }
  });
  return labels;
}

Matrix Model::scores(MatrixView samples, const Context& context) const {
  const RunScope scope(context);
  require_classes(*impl_);
  return exported(impl_->pipeline.scores(mapped(samples), impl_->query_rows(samples)));
}

Matrix Model::transform(MatrixView samples, const Context& context) const {
  const RunScope scope(context);
  const Pipeline& pipeline = impl_->pipeline;
  return exported(pipeline.map(mapped(samples), impl_->query_rows(samples), [&](const Mat& batch) {
    return pipeline.predictor->transform(batch);
  }));
}

const std::string& Model::method() const { return impl_->pipeline.method->info.name; }
const Settings& Model::settings() const { return impl_->pipeline.settings; }
const FitReport& Model::report() const { return impl_->report; }
const Labels& Model::classes() const { return impl_->classes; }
Index Model::n_features() const { return impl_->pipeline.shape.features; }
const Schema& Model::schema() const { return impl_->schema; }

std::map<std::string, MatrixView> Model::arrays() const {
  std::map<std::string, MatrixView> views;
  for (const auto& [name, values] : impl_->pipeline.state.arrays()) {
    views[name] = viewed(*values);
  }
  return views;
}

std::string version() { return VICINAL_VERSION; }

} // namespace vicinal
