#include "tasks/classify/library/hit_list.hpp"

#include "pipeline/batches.hpp"
#include "solvers/coding/partial.hpp"

namespace vicinal {

HitList::HitList(const Pipeline& pipeline, const Mat& references)
    : pipeline_(pipeline), view_(std::ranges::max(pipeline.kind->views(), {}, &View::prior)) {
  references_ = map_batches(references, all_indices(references.rows()), [&](const Mat& batch) {
    return described(pipeline.kind->first_hypothesis(batch));
  });
  normalise_rows(mapped(references_));
}

Mat HitList::described(const Hypothesis& hypothesis) const {
  return view_.describe ? view_.describe(hypothesis)
                        : pipeline_.models.front().prepared(hypothesis);
}

Mat HitList::cosines(const Hypothesis& hypothesis) const {
  return partial_cosines(described(hypothesis), mapped(MatrixView(references_)));
}

Mat HitList::similarities(const Mat& queries) const {
  const Hypothesis first = pipeline_.kind->first_hypothesis(queries);
  const Hypothesis moved = pipeline_.kind->registered(first);
  Indices rows = all_indices(queries.rows());
  std::erase_if(rows, [&](Index i) { return moved.poses.row(i).isZero(0); });
  Mat best = cosines(first);
  if (!rows.empty()) {
    best(rows, Eigen::all) = take_rows(best, rows).cwiseMax(cosines(moved.rows(rows)));
  }
  return best;
}

} // namespace vicinal
