#include "solvers/projection/layout.hpp"

#include "numeric/subspace.hpp"
#include "solvers/projection/graph.hpp"

#include <complex>

namespace vicinal {

Mat plane_layout(const MatRef& points, Random random) {
  constexpr int epochs = 150;
  const Neighbours neighbours = nearest_others(points, 20);
  const Mat centred = points.rowwise() - column_means(points);
  const Mat axes = refine_axes(centred, refine_axes(centred, random.matrix(2, points.cols())));
  Mat start = 0.01F * random.matrix(points.rows(), 2);
  start.leftCols(axes.rows()) +=
      times_t(centred, axes) * (10 / std::sqrt(total_variance(points) + 1e-20F));

  std::vector<std::complex<float>> places;
  for (const auto& row : start.rowwise()) {
    places.emplace_back(row[0], row[1]);
  }
  for (int epoch = 0; epoch < epochs; ++epoch) {
    const float rate = 0.3F * (1 - static_cast<float>(epoch) / epochs);
    for (Index i = 0; i < points.rows(); ++i) {
      for (const Neighbour& neighbour : neighbours[i]) {
        const std::complex towards = places[neighbour.index] - places[i];
        places[i] += rate / (1 + norm(towards)) * towards;
        for (int push = 0; push < 4; ++push) {
          const std::complex away = places[i] - places[random.below(points.rows())];
          places[i] += 4 * rate / ((0.1F + norm(away)) * (1 + norm(away))) * away;
        }
      }
    }
  }
  return Mat::Map(reinterpret_cast<const float*>(places.data()), points.rows(), 2);
}

} // namespace vicinal
