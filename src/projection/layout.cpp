#include "projection/layout.hpp"

#include "numeric/subspace.hpp"
#include "projection/graph.hpp"

namespace vicinal {

Mat plane_layout(const View& points, Random random) {
  constexpr int epochs = 150;
  using Step = Eigen::Matrix<float, 1, 2>;
  const auto square = [](const Step& step) { return step[0] * step[0] + step[1] * step[1]; };
  const Neighbours neighbours = nearest_others(points, 10);
  const Mat centred = points.rowwise() - column_means(points);
  const Mat axes = refine_axes(centred, refine_axes(centred, random.matrix(2, points.cols())));
  Mat places = 0.01F * random.matrix(points.rows(), 2);
  places.leftCols(axes.rows()) +=
      times_t(centred, axes) * (10 / std::sqrt(total_variance(points) + 1e-20F));

  for (int epoch = 0; epoch < epochs; ++epoch) {
    const float rate = 0.5F * (1 - static_cast<float>(epoch) / epochs);
    for (Index i = 0; i < places.rows(); ++i) {
      for (const Neighbour& neighbour : neighbours[i]) {
        const Step towards = places.row(neighbour.index) - places.row(i);
        places.row(i) += rate * 2 / (1 + square(towards)) * towards;
        for (int push = 0; push < 4; ++push) {
          const Step away = places.row(i) - places.row(random.below(places.rows()));
          places.row(i) += rate * 2 / ((0.1F + square(away)) * (1 + square(away))) * away;
        }
      }
    }
  }
  return places;
}

} // namespace vicinal
