#include "model/pipeline.hpp"

#include "numeric/fail.hpp"
#include "numeric/parallel.hpp"

#include <atomic>
#include <mutex>

namespace vicinal {

Shape shape_of(const Examples& examples, const Indices& rows) {
  const Classes& classes = examples.classes;
  return {
      std::ssize(rows), examples.samples.cols(), classes.count,
      classes.count > 0 ? classes.subset(rows).largest() : 0,
      std::ranges::all_of(rows, [&](Index i) { return examples.samples.row(i).minCoeff() >= 0; })};
}

Pipeline::Pipeline(const Method& method, Settings settings, const Shape& shape, State state)
    : method(&method), settings(std::move(settings)), shape(shape), state(std::move(state)),
      preprocessing(this->settings, this->state, shape.features),
      predictor(method.open(this->settings, shape, this->state)) {}

Pipeline Pipeline::fit(const Method& method, const Choices& choices, const Examples& examples,
                       const Indices& rows, const Pipeline* earlier) {
  const Shape shape = shape_of(examples, rows);
  const Settings requested = method.settle(choices, shape);
  const Preprocessing preprocessing(requested, examples.samples, rows);
  Mat samples = preprocessing.apply(examples.samples, rows);
  const Classes classes = shape.classes > 0 ? examples.classes.subset(rows) : Classes{};

  Training training{samples, classes};
  if (earlier != nullptr && Preprocessing::same(requested, earlier->requested_)) {
    training.earlier = &earlier->state;
    training.memo = earlier->memo;
    for (const auto& [key, value] : requested) {
      if (value != earlier->requested_.at(key)) {
        training.changed.insert(key);
      }
    }
  }
  auto [state, used] = method.learn(choices, shape, training);
  samples = Mat();
  preprocessing.store(state);

  Pipeline fitted(method, std::move(used), shape, std::move(state));
  fitted.solvers = std::move(training.solvers);
  fitted.memo = std::move(training.memo);
  fitted.requested_ = requested;
  return fitted;
}

void Pipeline::for_batches(const View& samples, const Indices& rows,
                           const std::function<void(Index, const Mat&)>& step) const {
  constexpr Index most_values = Index{1} << 22;
  const Index batch = std::clamp<Index>(most_values / samples.cols(), 1, 256);
  std::atomic<Index> done = 0;
  parallel_chunks(std::ssize(rows), batch, [&](Index first, Index size) {
    step(first, preprocessing.apply(samples, {rows.begin() + first, rows.begin() + first + size}));
    report_progress("predicting", done += size, std::ssize(rows));
  });
}

Mat Pipeline::map(const View& samples, const Indices& rows,
                  const std::function<Mat(const Mat&)>& step) const {
  Mat results;
  std::once_flag sized;
  for_batches(samples, rows, [&](Index first, const Mat& batch) {
    const Mat part = step(batch);
    std::call_once(sized, [&] { results.resize(std::ssize(rows), part.cols()); });
    results.middleRows(first, part.rows()) = part;
  });
  return results;
}

const Recogniser& Pipeline::recogniser() const {
  if (!is_recogniser()) {
    fail("probabilities, rejection, repair and enrolment need a model of lclrd or llc, and this "
         "one is of ",
         method->info.name);
  }
  return static_cast<const Recogniser&>(*predictor);
}

Mat Pipeline::scores(const View& samples, const Indices& rows) const {
  return map(samples, rows, [&](const Mat& batch) { return predictor->scores(batch); });
}

} // namespace vicinal
