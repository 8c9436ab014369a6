#include "tasks/classify/library/hit_list.hpp"

#include "pipeline/batches.hpp"
#include "solvers/coding/partial.hpp"

namespace vicinal {

HitList::HitList(const FittedKind& kind, const std::vector<View>& views, Preprocessing values,
                 const Mat& references)
    : kind_(kind), values_(std::move(values)), view_(std::ranges::max(views, {}, &View::prior)) {
  references_ = map_batches(references, all_indices(references.rows()), [&](const Mat& batch) {
    return described(kind.first_hypothesis(batch));
  });
  normalise_rows(mapped(references_));
}

Mat HitList::described(const Hypothesis& hypothesis) const {
  return view_.describe ? view_.describe(hypothesis) : values_.apply(hypothesis.samples);
}

Mat HitList::cosines(const Hypothesis& hypothesis) const {
  return partial_cosines(described(hypothesis), mapped(MatrixView(references_)));
}

Mat HitList::similarities(const Mat& queries) const {
  const Hypothesis first = kind_.first_hypothesis(queries);
  const Hypothesis moved = kind_.registered(first);
  Indices rows = all_indices(queries.rows());
  std::erase_if(rows, [&](Index i) { return moved.poses.row(i).isZero(0); });
  Mat best = cosines(first);
  if (!rows.empty()) {
    best(rows, Eigen::all) = take_rows(best, rows).cwiseMax(cosines(moved.rows(rows)));
  }
  return best;
}

} // namespace vicinal
