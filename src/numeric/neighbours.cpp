#include "numeric/neighbours.hpp"

#include "base/parallel.hpp"
#include "numeric/blas.hpp"

namespace vicinal {
namespace {

constexpr Index block_of_points = 512;

VICINAL_VECTORISED float least_sum(const float* a, const float* b, Index size) {
  float least = INFINITY;
#pragma omp simd reduction(min : least)
  for (Index j = 0; j < size; ++j) {
    least = a[j] + b[j] < least ? a[j] + b[j] : least;
  }
  return least;
}

VICINAL_VECTORISED float sum_of_squared_differences(const float* a, const float* b, Index size) {
  float sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(32)
  for (Index j = 0; j < size; ++j) {
    sum += (a[j] - b[j]) * (a[j] - b[j]);
  }
  return sum;
}

/// Keeps the `count` smallest of a stream by pruning a buffer now and then, which beats a heap.
class Shortlist {
public:
  explicit Shortlist(Index count) : count_(count) {}

  [[nodiscard]] float bound() const { return bound_; }

  void add(Neighbour candidate) {
    kept_.push_back(candidate);
    if (std::ssize(kept_) >= 2 * count_ + 8) {
      prune();
    }
  }

  std::vector<Neighbour> sorted() {
    prune();
    std::sort(kept_.begin(), kept_.end());
    return {kept_.begin(), kept_.end()};
  }

private:
  void prune() {
    if (std::ssize(kept_) > count_) {
      std::nth_element(kept_.begin(), kept_.begin() + count_, kept_.end());
      bound_ = kept_[count_].squared_distance;
      kept_.resize(count_);
    }
  }

  Index count_;
  float bound_ = std::numeric_limits<float>::infinity();
  std::vector<Neighbour> kept_;
};

} // namespace

float squared_distance(const float* a, const float* b, Index size) {
  return sum_of_squared_differences(a, b, size);
}

NeighbourSearch::NeighbourSearch(const MatRef& points)
    : points_(points.data(), points.rows(), points.cols(),
              Eigen::OuterStride<>(points.outerStride())),
      squared_lengths_(points.rowwise().squaredNorm().transpose()) {}

void NeighbourSearch::fill_distances(const MatRef& queries, Index first_point,
                                     Eigen::Ref<Mat> out) const {
  multiply(queries, points_.middleRows(first_point, out.cols()), Transposed::right, out, -2);
  const auto lengths = squared_lengths_.segment(first_point, out.cols()).array();
  for (Index i = 0; i < out.rows(); ++i) {
    out.row(i) = (out.row(i).array() + lengths + queries.row(i).squaredNorm()).max(0.0F);
  }
}

Mat NeighbourSearch::squared_distances(const MatRef& queries) const {
  Mat distances(queries.rows(), points_.rows());
  fill_distances(queries, 0, distances);
  return distances;
}

Neighbours NeighbourSearch::nearest(const MatRef& queries, Index count,
                                    const Admits& admits) const {
  Neighbours found(queries.rows());
  parallel_chunks(queries.rows(), 256, [&](Index first, Index size) {
    std::vector<Shortlist> shortlists(size, Shortlist(count));
    Mat distances(size, std::min(block_of_points, points_.rows()));
    for (Index start = 0; start < points_.rows(); start += block_of_points) {
      check_stop();
      const Index width = std::min(block_of_points, points_.rows() - start);
      fill_distances(queries.middleRows(first, size), start, distances.leftCols(width));
      for (Index i = 0; i < size; ++i) {
        const float* row = distances.row(i).data();
        Shortlist& shortlist = shortlists[i];
        for (Index j = 0; j < width; ++j) {
          if (row[j] < shortlist.bound() && (!admits || admits(first + i, start + j))) {
            shortlist.add({row[j], start + j});
          }
        }
      }
    }
    for (Index i = 0; i < size; ++i) {
      found[first + i] = shortlists[i].sorted();
    }
  });
  return found;
}

Row NeighbourSearch::least_squared_distances(const MatRef& queries) const {
  Row least = Row::Constant(queries.rows(), points_.rows() > 0 ? INFINITY : 0);
  Mat products(queries.rows(), std::min(block_of_points, points_.rows()));
  for (Index start = 0; start < points_.rows(); start += block_of_points) {
    check_stop();
    const Index width = std::min(block_of_points, points_.rows() - start);
    multiply(queries, points_.middleRows(start, width), Transposed::right, products.leftCols(width),
             -2);
    for (Index i = 0; i < queries.rows(); ++i) {
      least[i] = std::min(least[i], least_sum(&products(i, 0), &squared_lengths_[start], width));
    }
  }
  return (least + queries.rowwise().squaredNorm().transpose()).cwiseMax(0.0F);
}

Mat squared_distances_within(const MatRef& points) {
  Mat distances = row_gram(Mat(points.rowwise() - column_means(points))); // centred, for precision
  const Row lengths = distances.diagonal();
  for (Index i = 0; i < distances.rows(); ++i) {
    distances.row(i) = lengths.array() + lengths[i] - 2 * distances.row(i).array();
  }
  return distances;
}

} // namespace vicinal
