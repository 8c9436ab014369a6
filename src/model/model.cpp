// The public face, which only passes calls on to its task.
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "model/front_end.hpp"
#include "pipeline/batches.hpp"
#include "tasks/classify/library/library.hpp"
#include "tasks/importance.hpp"
#include "tasks/inspect/inspector.hpp"
#include "tasks/regress/references.hpp"
#include "tasks/regress/regressor.hpp"

namespace vicinal {
namespace {

/// For the uses that only one task has.
template <class Sort, class Any> Sort& task_as(Any& task, std::string_view need) {
  auto* found = dynamic_cast<Sort*>(&task);
  if (found == nullptr) {
    fail(need, ", and this one is of ", task.method->name);
  }
  return *found;
}

const Classifier* classifier_in(const Model& model) {
  return dynamic_cast<const Classifier*>(&task_of(model));
}

const Regressor& regressor_in(const Model& model) {
  return task_as<const Regressor>(task_of(model),
                                  "values and intervals need a model of regress or pls");
}

} // namespace

const Inspector& inspector_in(const Model& model) {
  return task_as<const Inspector>(task_of(model), "inspection needs a model of the method inspect");
}

namespace {

void require_probabilities(const Model& model) {
  std::ignore = model.least_rejection_rate();
  task_as<const Classifier>(task_of(model), "probabilities need a model with classes");
}

using QueryStep = std::function<Mat(const Task&, const Mat&)>;

Matrix map_queries(const Model& model, MatrixView samples, const Context& context,
                   const QueryStep& step, bool gaps = false) {
  const RunScope scope(context);
  const Queries queries(task_of(model), samples, gaps);
  return map_batches(mapped(queries.view()), all_indices(samples.rows),
                     [&](const Mat& batch) { return step(task_of(model), batch); });
}

/// For a step that gives samples back, which must then be in the given columns again.
Matrix change_queries(const Model& model, MatrixView samples, const Context& context,
                      const QueryStep& step, bool gaps = false) {
  Matrix changed = map_queries(model, samples, context, step, gaps);
  const auto& coding = task_of(model).coding;
  return coding ? exported(coding->decoded(mapped(changed), mapped(samples))) : changed;
}

Model revised(const Model& model, const Context& context,
              const std::function<void(Task&)>& change) {
  const RunScope scope(context);
  auto task = task_of(model).clone();
  task->notes.clear();
  change(*task);
  return Model::Impl::around(std::move(task), Model::Impl::of(model).encoder);
}

} // namespace

Answers answers(const Model& model, MatrixView samples, const Question& question,
                const Context& context) {
  const RunScope scope(context);
  return answer(task_of(model), samples, question);
}

std::vector<Estimate> estimates_in(const Model& model, const Answers& found, double coverage) {
  return regressor_in(model).estimates(found, coverage);
}

std::vector<Estimate> Model::estimate(MatrixView samples, double coverage,
                                      std::optional<double> reject, const Context& context) const {
  return estimates_in(*this, answers(*this, samples, {reject}, context), coverage);
}

double Model::validation_error() const { return regressor_in(*this).validation().error(0); }
std::vector<Target> Model::targets() const { return impl_->task->targets(); }
bool Model::is_regressor() const { return impl_->task->info.learns_numbers; }

Labels Model::predict(MatrixView samples, const Context& context) const {
  if (is_regressor()) {
    Labels numbers;
    Matrix values = scores(samples, context);
    for (Index i = 0; i < values.rows; ++i) {
      numbers.push_back(label_of(mapped(values).row(i)));
    }
    return numbers;
  }
  return take(classes(), answers(*this, samples, {.rates = false}, context).winners());
}

std::vector<Answer> Model::answer(MatrixView samples, std::optional<double> reject,
                                  const Context& context) const {
  if (is_regressor() || classes().empty()) {
    fail("this model of ", method(), " gives no labels; ask it for ",
         is_regressor() ? "estimates" : "transforms");
  }
  const Answers all = answers(*this, samples, {reject}, context);
  std::vector<Answer> each(samples.rows);
  for (Index i = 0; i < samples.rows; ++i) {
    each[i] = {classes()[all.ranked(i, 0)], all.confidence.cols() > 0 ? all.confidence(i, 0) : NAN,
               all.unknown[i]};
  }
  return each;
}

Matrix Model::scores(MatrixView samples, const Context& context) const {
  const RunScope scope(context);
  return map_findings(*impl_->task, samples, false, &Findings::scores);
}

Matrix Model::probabilities(MatrixView samples, const Context& context) const {
  const RunScope scope(context);
  if (!has_probabilities() && !classes().empty()) {
    fail("this model of ", method(),
         classifier_in(*this) == nullptr
             ? " gives scores, and no probabilities"
             : " is from release 0.1, which gave it no probabilities; train it again");
  }
  return map_findings(*impl_->task, samples, true, &Findings::probabilities);
}

Assessment Model::assess(MatrixView samples, const Context& context) const {
  const RunScope scope(context);
  require_probabilities(*this);
  Matrix both = map_findings(*impl_->task, samples, true, [](const Findings& found) {
    return hstack(found.probabilities, Mat(found.familiarity.transpose()));
  });
  return {exported(mapped(both).leftCols(both.cols - 1)),
          exported(mapped(both).rightCols(1)).values};
}

float Model::rejection_threshold(double false_rejection_rate) const {
  return vicinal::rejection_threshold(*impl_->task, false_rejection_rate);
}

double Model::least_rejection_rate() const { return vicinal::least_rejection_rate(*impl_->task); }

Matrix Model::transform(MatrixView samples, const Context& context) const {
  return map_queries(*this, samples, context, &Task::transform);
}

Matrix Model::repair(MatrixView samples, const Context& context) const {
  return change_queries(*this, samples, context, &Task::repaired);
}

Matrix Model::fill_missing(MatrixView samples, const Context& context) const {
  if (impl_->task->coding && !is_recogniser()) { // by the medians
    return change_queries(*this, samples, context, [](const Task&, Mat batch) { return batch; });
  }
  return change_queries(*this, samples, context, &Task::imputed, true);
}

std::vector<float> Model::ignored(MatrixView samples, const Context& context) const {
  const auto share_replaced = [](const Task& task, const Mat& batch) {
    const Mat replaced = (task.repaired(batch).array() != batch.array()).cast<float>();
    return Mat(replaced.leftCols(task.kind->layout.size()).rowwise().mean());
  };
  return map_queries(*this, samples, context, share_replaced).values;
}

Model Model::enroll(const TrainingSet& data, const Context& context) const {
  return revised(*this, context, [&](Task& task) { vicinal::enroll(task, data); });
}

Model Model::calibrate(const TrainingSet& data, const Context& context) const {
  return revised(*this, context,
                 [&](Task& task) { task.calibrate(prepare_to_calibrate(task, data)); });
}

Model Model::with_false_alarms(double rate, const Context& context) const {
  std::ignore = inspector_in(*this);
  return revised(*this, context,
                 [&](Task& task) { dynamic_cast<Inspector&>(task).set_false_alarms(rate); });
}

Model Model::without(const Labels& unwanted, const Context& context) const {
  return revised(*this, context, [&](Task& task) { remove(task, unwanted); });
}

Inspection Model::inspect(MatrixView samples, const Context& context) const {
  const RunScope scope(context);
  return inspector_in(*this).inspect(samples);
}

std::vector<std::vector<Fault>> Model::faults(MatrixView samples,
                                              const std::vector<ImageShape>& sizes,
                                              const Context& context) const {
  const RunScope scope(context);
  std::vector<std::vector<Fault>> all;
  for (auto& [score, regions] : inspector_in(*this).located(samples, sizes)) {
    all.push_back(score < alarm_threshold() ? std::move(regions) : std::vector<Fault>());
  }
  return all;
}

float Model::alarm_threshold() const { return inspector_in(*this).threshold(); }

std::vector<std::vector<Match>> Model::matches(MatrixView samples, Index count,
                                               const Context& context) const {
  const RunScope scope(context);
  return find_matches(task_as<const Classifier>(*impl_->task, "matches need a model with classes"),
                      samples, count);
}

Mixtures Model::unmix(MatrixView samples, const Context& context) const {
  const RunScope scope(context);
  return find_mixtures(
      task_as<const Classifier>(*impl_->task, "unmixing needs a model with classes"), samples);
}

std::vector<float> Model::feature_importances(const Context& context) const {
  const RunScope scope(context);
  return exported(column_means(importances(*impl_->task))).values;
}

std::vector<Sample> Model::samples() const {
  const Prepared held = impl_->task->held();
  std::vector<Sample> all;
  for (Index i = 0; const std::string& name : sample_names(held)) {
    const Index c = held.classes.of[i];
    all.push_back({name, is_regressor()  ? label_of(held.numbers.row(i))
                         : c == no_class ? ""
                                         : classes()[c]});
    ++i;
  }
  return all;
}

bool Model::has_probabilities() const {
  return classifier_in(*this) != nullptr && classifier_in(*this)->calibration.has_probabilities();
}
bool Model::is_recogniser() const {
  return classifier_in(*this) != nullptr && classifier_in(*this)->recipe().is_recogniser;
}
bool Model::is_inspector() const { return impl_->task->info.finds_faults; }

const std::string& Model::method() const { return impl_->task->method->name; }
const Settings& Model::settings() const { return impl_->task->settings; }
const FitReport& Model::report() const { return impl_->task->report; }
const Labels& Model::classes() const { return impl_->task->classes; }
Index Model::n_features() const { return impl_->task->given_features(); }
const Schema& Model::schema() const { return impl_->task->schema; }

std::map<std::string, MatrixView> Model::arrays() const {
  std::map<std::string, MatrixView> views;
  for (const auto& [name, values] : impl_->arrays.arrays()) {
    views[name] = viewed(*values);
  }
  return views;
}

bool FitReport::converged() const { return std::ranges::all_of(solvers, &SolverReport::converged); }

std::string version() { return VICINAL_VERSION; }

} // namespace vicinal
