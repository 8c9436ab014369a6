#include "solvers/coding/pursuit.hpp"

#include "base/parallel.hpp"
#include "numeric/blas.hpp"

namespace vicinal {
namespace {

/// Row `step` of `directions` becomes every atom's product with the part of atom `chosen` that the
/// earlier ones do not span, at unit length. The residual loses that part. Returns the atom that
/// now correlates most with it.
VICINAL_VECTORISED Index deflate(const float* gram_row, Index chosen, Index step, float length,
                                 Index size, float* __restrict directions,
                                 float* __restrict correlations) {
  float* own = directions + step * size;
  std::copy_n(gram_row, size, own);
  for (Index k = 0; k < step; ++k) {
    const float* earlier = directions + k * size;
    const float overlap = earlier[chosen];
#pragma omp simd
    for (Index j = 0; j < size; ++j) {
      own[j] -= overlap * earlier[j];
    }
  }
  const float inverse = 1 / length;
  const float weight = correlations[chosen] * inverse;
  float largest = 0;
#pragma omp simd reduction(max : largest)
  for (Index j = 0; j < size; ++j) {
    own[j] *= inverse;
    correlations[j] -= weight * own[j];
    largest = std::max(largest, std::abs(correlations[j]));
  }
  return std::find_if(correlations, correlations + size - 1,
                      [=](float value) { return std::abs(value) == largest; }) -
         correlations;
}

using Entries = std::vector<Eigen::Triplet<float, Index>>;

/// Adds one sample's code to the entries. `directions` is room to work in.
void pursue(const Mat& gram, Row correlations, Index row, Mat& directions, Entries& entries) {
  Index next = 0;
  const float negligible = 2e-6F * correlations.cwiseAbs().maxCoeff(&next);
  Indices chosen;
  Row weights(directions.rows());
  for (Index step = 0; step < directions.rows(); ++step) {
    const float novelty = gram(next, next) - directions.col(next).head(step).squaredNorm();
    if (!(novelty > 1e-5F && std::abs(correlations[next]) > negligible)) {
      break;
    }
    const float length = std::sqrt(novelty);
    weights[step] = correlations[next] / length;
    chosen.push_back(next);
    next = deflate(gram.row(next).data(), next, step, length, gram.cols(), directions.data(),
                   correlations.data());
  }
  // The chosen columns of the directions are the Cholesky factor of their atoms' Gram matrix.
  for (Index step = std::ssize(chosen) - 1; step >= 0; --step) {
    const auto column = directions.col(chosen[step]);
    const float weight = weights[step] / column[step];
    weights.head(step) -= weight * column.head(step).transpose();
    entries.emplace_back(row, chosen[step], weight);
  }
}

} // namespace

Pursuit::Pursuit(const Mat& atoms, Index nonzeros)
    : atoms_(atoms), gram_(row_gram(atoms)), nonzeros_(std::min(nonzeros, atoms.rows())) {}

Codes Pursuit::code(const MatRef& samples) const {
  constexpr Index batch = 256;
  std::vector<Codes> parts((samples.rows() + batch - 1) / batch);
  parallel_for(std::ssize(parts), [&](Index part) {
    const Mat correlations = times_t(
        samples.middleRows(part * batch, std::min(batch, samples.rows() - part * batch)), atoms_);
    Mat directions(nonzeros_, atoms_.rows());
    Entries entries;
    for (Index i = 0; i < correlations.rows(); ++i) {
      pursue(gram_, correlations.row(i), i, directions, entries);
    }
    parts[part].resize(correlations.rows(), atoms_.rows());
    parts[part].setFromTriplets(entries.begin(), entries.end());
  });
  return vstack(parts);
}

} // namespace vicinal
