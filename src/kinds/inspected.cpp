#include "kinds/inspected.hpp"

#include "numeric/blas.hpp"
#include "solvers/coding/robust_fit.hpp"

namespace vicinal {

Inspected::Explain by_robust_fit(Index channels, const Inspected::Pool& pool,
                                 const Excuse& excuse) {
  return [=](const Mat& good) -> Inspected::Errors {
    // The weights only keep a fault from bending the fit, so the cut is high and two sweeps do.
    const RobustFit fit(good, {.channels = channels,
                               .pool = pool,
                               .shortlist = 30,
                               .sweeps = 2,
                               .own_share = 0,
                               .cut = 4,
                               .least_deviation = 1});
    return [fit, excuse](const Mat& rows, const Admits& admits) {
      const Mat fitted = fit(rows, admits).fit;
      Mat left = rows - fitted;
      for (Index i = 0; excuse && i < left.rows(); ++i) {
        left.row(i) = excuse(left.row(i), fitted.row(i));
      }
      return Mat(left.cwiseAbs2());
    };
  };
}

Inspected::Errors by_neighbours(const Mat& good) {
  constexpr Index most_neighbours = 3; // enough that one stray good row hides no fault
  return [good](const Mat& rows, const Admits& admits) {
    Mat errors = rows;
    for (Index i = 0; const auto& near : NeighbourSearch(good).nearest(
                          rows, std::min(good.rows() / 2, Index{most_neighbours}), admits)) {
      for (const Neighbour& one : near) {
        errors.row(i) -= good.row(one.index) / near.size();
      }
      ++i;
    }
    return Mat(errors.cwiseAbs2());
  };
}

Inspected::Explain by_mean(const Excuse& excuse) {
  return [=](const Mat& good) -> Inspected::Errors {
    return [excuse, good, sum = RowD(good.cast<double>().colwise().sum())](const Mat& rows,
                                                                           const Admits& admits) {
      Mat errors(rows.rows(), rows.cols());
      for (Index i = 0; i < rows.rows(); ++i) {
        RowD admitted = sum;
        Index count = good.rows();
        for (Index other = 0; other < good.rows(); ++other) {
          if (!admits(i, other)) {
            admitted -= good.row(other).cast<double>();
            --count;
          }
        }
        const Row mean = (admitted / std::max<Index>(count, 1)).cast<float>();
        errors.row(i) = excuse(rows.row(i) - mean, mean).cwiseAbs2();
      }
      return errors;
    };
  };
}

/// It is the variance of a Gaussian process with the kernel x·y + 1, which is Mahalanobis's
/// distance under a ridge. Leaving rows out takes only a block of the inverse.
Inspected::Explain by_subspace(float ridge) {
  return [=](const Mat& good) -> Inspected::Errors {
    const RowD mean = good.cast<double>().colwise().mean();
    MatD centres = good.cast<double>().rowwise() - mean;
    const double scale = std::max(std::sqrt(centres.rowwise().squaredNorm().mean()),
                                  double{std::numeric_limits<float>::min()});
    centres /= scale;
    const MatD inverse = Cholesky<double>(row_gram(centres).array() + 1, ridge).inverse();
    return [=](const Mat& rows, const Admits& admits) {
      const MatD own = (rows.cast<double>().rowwise() - mean) / scale;
      const MatD kernel = times_t(own, centres).array() + 1;
      const MatD codes = times(kernel, inverse);
      Mat distances(rows.rows(), 1);
      for (Index i = 0; i < rows.rows(); ++i) {
        double variance = own.row(i).squaredNorm() + 1 - codes.row(i).dot(kernel.row(i));
        Indices left_out = all_indices(centres.rows());
        std::erase_if(left_out, [&](Index other) { return admits(i, other); });
        if (!left_out.empty()) {
          variance += Cholesky<double>(inverse(left_out, left_out))
                          .whiten(codes(i, left_out))
                          .squaredNorm();
        }
        distances(i, 0) = static_cast<float>(
            std::min(std::max(variance, 0.0) + ridge, double{std::numeric_limits<float>::max()}));
      }
      return distances;
    };
  };
}

Mat gains_and_offsets(const MatRef& rows, Index parts) {
  constexpr double least = 1e-80; // below the square of any 32-bit number but 0
  const Index size = rows.cols() / parts;
  Mat levels(rows.rows(), 2 * parts);
  for (Index i = 0; i < rows.rows(); ++i) {
    for (Index part = 0; part < parts; ++part) {
      const Eigen::ArrayXd own = rows.row(i).segment(part * size, size).cast<double>();
      levels(i, 2 * part) =
          static_cast<float>(std::log((own - own.mean()).square().mean() + least) / 2);
      levels(i, 2 * part + 1) = static_cast<float>(std::log(own.square().mean() + least) / 2);
    }
  }
  return levels;
}

} // namespace vicinal
