#include "pipeline/selection/shortcut.hpp"

namespace vicinal {
namespace {

constexpr float no_limit = 1e30F;

/// That of the view with the most weight. Unless its ratio leaves no doubt, the other views must
/// name the same class, and the ratio is then the mean of all.
Glance glance_of(const Pipeline& pipeline, const Viewed& first) {
  constexpr float beyond_doubt = 0.5F;
  const std::vector<ViewModel>& models = pipeline.models;
  Indices order = all_indices(std::ssize(models));
  std::ranges::stable_sort(order, std::greater(), [&](Index v) { return models[v].weight; });
  Glance all = models[order[0]].estimator.recogniser().glance(first.by_view[order[0]]);
  auto ratios = all.measures.col(Glance::ratio);
  Indices rows = all_indices(ratios.size());
  std::erase_if(rows, [&](Index i) { return ratios[i] < beyond_doubt; });
  float total = models[order[0]].weight;
  for (const Index v : std::span(order).subspan(1)) {
    std::erase_if(rows, [&](Index i) { return !(ratios[i] < no_limit); });
    const Glance own = models[v].estimator.recogniser().glance(take_rows(first.by_view[v], rows));
    total += models[v].weight;
    for (Index k = 0; const Index i : rows) {
      const float mean =
          std::lerp(ratios[i], own.measures(k, Glance::ratio), models[v].weight / total);
      ratios[i] = own.classes[k++] == all.classes[i] ? mean : no_limit;
    }
  }
  return all;
}

} // namespace

Row learn_shortcut(const CrossFit& held_out, const Mat& scores) {
  // Past this, damaged queries lost accuracy, which sound held-out samples cannot show.
  constexpr float widest_ratio = 0.8F;
  constexpr float usual_share = 0.95F; // a query that is farther than these may be damaged
  constexpr double tolerated = 0.002;  // of the accuracy
  const Index count = scores.rows();
  Glance all{Indices(count), Mat(count, 3)};
  held_out.for_each([&](const Pipeline& fitted, const Mat& batch, const Indices& places) {
    const Glance part = glance_of(fitted, fitted.first_look(batch));
    std::ranges::copy(part.classes, &all.classes[places[0]]);
    all.measures.middleRows(places[0], part.measures.rows()) = part.measures;
  });
  all.measures = all.measures.array().isNaN().select(no_limit, all.measures);
  const float farthest = quantile(all.measures.col(Glance::distance), usual_share);
  Indices order = all_indices(count);
  std::ranges::sort(order, {}, [&](Index i) { return all.measures(i, Glance::ratio); });
  float limit = 0;
  double lost = 0;
  for (const Index i : order) {
    const Index truth = held_out.truth[i];
    lost += all.measures(i, Glance::distance) > farthest
                ? 0
                : (argmax(scores, i) == truth ? 1 : 0) - (all.classes[i] == truth ? 1 : 0);
    limit = std::min(all.measures(i, Glance::ratio), widest_ratio);
    if (lost > tolerated * static_cast<double>(count)) {
      break;
    }
  }
  return Row{{limit, no_limit, farthest}};
}

Row untested_shortcut() {
  constexpr float clearly_nearer = 0.6F;
  return Row{{clearly_nearer, clearly_nearer, no_limit}};
}

Indices settled_classes(const Pipeline& pipeline, const Viewed& first, const Row& shortcut) {
  if (shortcut.size() == 0) {
    Indices unsettled(first.hypothesis.samples.rows(), no_class);
    return unsettled;
  }
  Glance glance = glance_of(pipeline, first);
  for (Index i = 0; Index & own : glance.classes) {
    own = (glance.measures.row(i++).array() < shortcut.array()).all() ? own : no_class;
  }
  return std::move(glance.classes);
}

} // namespace vicinal
