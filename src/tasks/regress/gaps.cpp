#include "tasks/regress/gaps.hpp"

namespace vicinal {

Found answer_with_gaps(const Fusion& fusion, const Examples& kept, Mat samples) {
  constexpr Index enough = 200;
  std::map<Indices, Indices> rows_by_gaps;
  for (Index i = 0; i < samples.rows(); ++i) {
    Indices gaps = all_indices(samples.cols());
    std::erase_if(gaps, [&](Index j) { return !std::isnan(samples(i, j)); });
    rows_by_gaps[gaps].push_back(i);
  }
  rows_by_gaps.erase(Indices());
  const Indices some = Random(0).choose(all_indices(kept.samples.rows()), enough);
  const Indices all = all_indices(std::ssize(some));
  const Mat whole = take_rows(kept.samples, some);
  const Mat answers = fusion.fused(fusion.votes_on(whole)).values;
  Mat costs = Mat::Zero(samples.rows(), answers.cols());
  for (const auto& [gaps, rows] : rows_by_gaps) {
    Indices known = all_indices(samples.cols());
    std::erase_if(known, [&, row = rows[0]](Index j) { return std::isnan(samples(row, j)); });
    const Row means = column_means(whole)(gaps);
    const Mat lacking = whole(Eigen::all, gaps).rowwise() - means;
    const KernelFit fit =
        fit_kernel_ridge(Mat(whole(Eigen::all, known)), {},
                         {lacking, kept.classes.subset(some).group_members(), all, all});
    samples(rows, gaps) = fit.model(Mat(samples(rows, known))).values.rowwise() + means;
    Mat filled = whole;
    filled(Eigen::all, gaps) = fit.left_out.rowwise() + means;
    costs(rows, Eigen::all).rowwise() =
        column_means((fusion.fused(fusion.votes_on(filled)).values - answers).cwiseAbs2());
  }
  Found found = fusion(samples);
  found.variances += costs;
  return found;
}

} // namespace vicinal
