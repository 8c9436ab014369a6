// Finds the kind of some samples.
#include "kinds/kinds.hpp"

#include "base/fail.hpp"
#include "pipeline/selection/folds.hpp"
#include "pipeline/selection/groups.hpp"
#include "pipeline/selection/softmax.hpp"
#include "pipeline/selection/weights.hpp"

namespace vicinal {

namespace {

/// The labelled rows of a few classes, a few dozen of each at most: enough to tell kinds apart.
Indices rows_to_compare_on(const Classes& classes) {
  constexpr Index most_rows = 150;
  constexpr Index most_classes = 30;
  const Index count = std::min(classes.count, most_classes);
  Indices taken(count);
  Indices rows;
  for (const Index i : Random(0).shuffled(all_indices(std::ssize(classes.of)))) {
    if (const Index c = classes.of[i];
        c != no_class && c < count && taken[c]++ < most_rows / count) {
      rows.push_back(i);
    }
  }
  return rows;
}

/// Each sample's left-out loss under the kind's best kernel view. Empty if none can be left out.
Eigen::ArrayXd left_out_losses(const Kind& kind, const Mat& samples, Classes classes) {
  classes.count = std::ranges::max(classes.of) + 1;
  join_duplicates(samples, classes);
  State kept;
  kept.put("samples", kind.conformed(samples).value_or(samples));
  std::vector<View> views = kind.views_for(Use::classes, kept, false);
  std::erase_if(views, [](const View& view) { return !view.kernel; });
  const Indices tested = testable_rows(classes);
  Eigen::ArrayXd least;
  for (const Candidate& one : fit_class_ridges(tested.size() > 3 ? views : std::vector<View>(),
                                               Hypothesis::of(kept.get("samples")), classes, 0)) {
    const Eigen::ArrayXd own =
        brier_losses(take_rows(one.values[0], tested), take(classes.of, tested));
    least = least.size() == 0 || own.mean() < least.mean() ? own : least;
  }
  return least;
}

/// By two standard errors, and by a share that is worth going against the look of the values for.
bool is_clearly_less(const Eigen::ArrayXd& losses, const Eigen::ArrayXd& others) {
  constexpr double least_share = 0.1;
  constexpr double least_loss = 0.02;
  const Eigen::ArrayXd gains = others - losses;
  const auto freedom = static_cast<double>(gains.size() - 1);
  return gains.size() > 1 &&
         gains.mean() > std::max({least_loss, least_share * others.mean(),
                                  2 * std::sqrt((gains - gains.mean()).square().mean() / freedom)});
}

} // namespace

std::string find_shape(const MatRef& samples, const Schema& schema, const Classes& classes) {
  std::string shape;
  Labels rivals;
  for (const KindEntry* entry : all_kinds) {
    const auto guess = entry->guess(samples, schema);
    if (guess && guess->odds == Odds::sure && shape.empty() && rivals.empty()) {
      return guess->shape;
    }
    if (guess && guess->odds != Odds::possible && shape.empty()) {
      shape = guess->shape;
    } else if (guess && (entry != all_kinds.back() || (shape == "recording" && rivals.empty()))) {
      // Every kind that sees the values has the last one's views too.
      rivals.push_back(guess->shape);
    }
  }
  const Indices rows = rows_to_compare_on(classes);
  if (rivals.empty() || rows.empty() ||
      std::ranges::all_of(rows, [&](Index i) { return classes.of[i] == classes.of[rows[0]]; })) {
    return shape;
  }
  const Mat some = take_rows(samples, rows);
  const auto losses_of = [&](const std::string& own) {
    return left_out_losses(*make_kind({own, samples.cols(), schema}), some, classes.subset(rows));
  };
  Eigen::ArrayXd least = losses_of(shape);
  for (const std::string& rival : rivals) {
    if (const Eigen::ArrayXd losses = losses_of(rival); is_clearly_less(losses, least)) {
      least = losses;
      shape = rival;
    }
  }
  return shape;
}

std::shared_ptr<const Kind> make_kind(const KindRequest& request) {
  for (const KindEntry* entry : all_kinds) {
    if (auto kind = entry->make(request)) {
      return kind;
    }
  }
  fail<OptionError>("shape=", request.shape, " names no kind of data");
}

} // namespace vicinal
