#include "pipeline/kernel_view.hpp"

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "pipeline/batches.hpp"

namespace vicinal {
namespace {

/// A state holds 32-bit numbers, so these go as two: the value, and below it what rounding took.
Mat in_two_parts(const MatD& values) {
  const Mat rounded = values.cast<float>();
  return vstack(rounded, Mat((values - rounded.cast<double>()).cast<float>()));
}

MatD from_two_parts(const Mat& parts) {
  const Index rows = parts.rows() / 2;
  return parts.topRows(rows).cast<double>() + parts.bottomRows(rows).cast<double>();
}

} // namespace

std::pair<KernelModel, KernelRidge::Estimate>
KernelModel::fit(const KernelView& view, const Mat& samples, const Regression& problem, int seed) {
  const QuietScope quiet;
  Random random(seed);
  State state = view.learn(samples, random);
  Matrix rows = map_batches(samples, all_indices(samples.rows()), view.open(state));
  auto [model, left_out, strangeness] = fit_kernel_ridge(mapped(rows), view.kernel, problem);
  state.put("means", Mat(model.means));
  state.put("scales", Mat(model.scales));
  state.put("centres", model.centres);
  state.put("weights", in_two_parts(model.weights));
  state.put("axes", in_two_parts(model.axes));
  state.put("constants", Mat{{model.width, static_cast<float>(model.ridge),
                              static_cast<float>(model.usual_variance)}});
  return {KernelModel(view, state, samples.cols(), problem.targets.cols()),
          {std::move(left_out), strangeness}};
}

KernelModel::KernelModel(const KernelView& view, const State& state, Index features, Index targets)
    : name(view.name), state(state), describe(view.open(state)) {
  const Index columns = describe(Mat::Zero(1, features)).cols();
  const Mat& centres = state.get("centres", State::any, columns);
  const Index size = centres.rows() > 0 ? centres.rows() : columns + 1;
  const Row constants = state.get("constants", 1, 3);
  const Row scales = state.get("scales", 1, columns);
  if (constants[0] < 0 || constants.tail(2).minCoeff() <= 0 || scales.minCoeff() <= 0) {
    fail("the model's voter '", name, "' is malformed; train it again");
  }
  ridge = std::make_shared<KernelRidge>(KernelRidge{
      constants[0], state.get("means", 1, columns), scales, centres,
      from_two_parts(state.get("weights", 2 * targets, size)),
      from_two_parts(state.get("axes", State::some, size)), constants[1], constants[2]});
}

std::vector<Indices> group_members(const Classes& classes) {
  std::map<Index, Indices> by_number;
  for (Index i = 0; i < std::ssize(classes.of); ++i) {
    by_number[classes.group_of(i)].push_back(i);
  }
  std::vector<Indices> groups;
  groups.reserve(by_number.size());
  for (auto& entry : by_number) {
    groups.push_back(std::move(entry.second));
  }
  return groups;
}

} // namespace vicinal
