#include "kinds/inspected.hpp"

#include "base/fail.hpp"
#include "base/lazy.hpp"
#include "numeric/blas.hpp"
#include "solvers/coding/robust_fit.hpp"

namespace vicinal {
namespace {

using Good = Inspected::Good;

/// The array of that name, which is made if it has not been learned yet.
Mat recalled(State& learned, const std::string& name, const std::function<Mat()>& make) {
  if (!learned.has(name)) {
    learned.put(name, make());
  }
  return learned.get(name, State::some, State::some);
}

void require_width(const auto& learned, Index width) {
  if (learned.cols() != width) {
    fail("what the model learned does not suit its samples; train it again");
  }
}

} // namespace

Inspected::Explain by_robust_fit(Index channels, const Inspected::Pool& pool,
                                 const Excuse& excuse) {
  return [=](const Good& good, State& learned) -> Inspected::Errors {
    // The weights only keep a fault from bending the fit, so the cut is high and two sweeps do.
    const auto fit =
        std::make_shared<RobustFit>(good(),
                                    ErrorModel{.channels = channels,
                                               .pool = pool,
                                               .shortlist = 30,
                                               .sweeps = 2,
                                               .own_share = 0,
                                               .cut = 4,
                                               .least_deviation = 1},
                                    learned.has("strays") ? Row(learned.get("strays", 1)) : Row());
    recalled(learned, "strays", [&] { return fit->strays(); });
    return [fit, excuse](const Mat& rows, const LeftOut& left_out) {
      const Mat fitted = (*fit)(rows, all_but(left_out)).fit;
      Mat left = rows - fitted;
      for (Index i = 0; excuse && i < left.rows(); ++i) {
        left.row(i) = excuse(left.row(i), fitted.row(i));
      }
      return Mat(left.cwiseAbs2());
    };
  };
}

Inspected::Errors by_neighbours(const Good& good, State& /*learned*/) {
  constexpr Index most_neighbours = 3; // enough that one stray good row hides no fault
  return [good](const Mat& rows, const LeftOut& left_out) {
    Mat errors = rows;
    for (Index i = 0;
         const auto& near : NeighbourSearch(good()).nearest(
             rows, std::min(good().rows() / 2, Index{most_neighbours}), all_but(left_out))) {
      for (const Neighbour& one : near) {
        errors.row(i) -= good().row(one.index) / near.size();
      }
      ++i;
    }
    return Mat(errors.cwiseAbs2());
  };
}

Inspected::Explain by_mean(const Excuse& excuse) {
  return [=](const Good& good, State& learned) -> Inspected::Errors {
    const Mat of_all = recalled(
        learned, "mean", [&] { return Mat(good().cast<double>().colwise().mean().cast<float>()); });
    return [=](const Mat& rows, const LeftOut& left_out) {
      Mat mean = of_all;
      require_width(mean, rows.cols());
      for (const Index i : left_out) {
        mean += (of_all - good().row(i)) / std::max<Index>(good().rows() - std::ssize(left_out), 1);
      }
      Mat errors(rows.rows(), rows.cols());
      for (Index i = 0; i < rows.rows(); ++i) {
        errors.row(i) = excuse(rows.row(i) - mean.row(0), mean.row(0)).cwiseAbs2();
      }
      return errors;
    };
  };
}

/// The error is the variance of a Gaussian process with the kernel x·y + 1, which is Mahalanobis's
/// distance under a ridge. Leaving rows out takes only a block of the kernel's inverse.
Inspected::Explain by_subspace(float ridge) {
  return [=](const Good& good, State& learned) -> Inspected::Errors {
    const RowD mean = good().cast<double>().colwise().mean();
    const double scale =
        std::max(std::sqrt((good().cast<double>().rowwise() - mean).rowwise().squaredNorm().mean()),
                 double{std::numeric_limits<float>::min()});
    const auto lifted = [=](const Mat& rows) {
      MatD all = MatD::Ones(rows.rows(), rows.cols() + 1);
      all.leftCols(rows.cols()) = (rows.cast<double>().rowwise() - mean) / scale;
      return all;
    };
    const auto kernel = [=] { return Cholesky<double>(row_gram(lifted(good())), ridge); };
    const MatD basis =
        recalled(learned, "basis", [&] {
          return Mat(kernel().whiten(lifted(good()).transpose()).transpose().cast<float>());
        }).cast<double>();
    // The kernel's inverse, and that times the good rows.
    const auto inverses = std::make_shared<Lazy<std::pair<MatD, MatD>>>();
    const auto invert = [=] {
      const MatD inverse = kernel().inverse();
      return std::pair(inverse, times(inverse, lifted(good())));
    };
    return [=](const Mat& rows, const LeftOut& left_out) {
      const MatD own = lifted(rows);
      require_width(basis, own.cols());
      Eigen::ArrayXd variances =
          own.rowwise().squaredNorm() - times_t(own, basis).rowwise().squaredNorm();
      if (!left_out.empty()) {
        const auto& [inverse, duals] = inverses->get(invert);
        variances += Cholesky<double>(inverse(left_out, left_out))
                         .whiten(times_t(own, MatD(duals(left_out, Eigen::all))))
                         .rowwise()
                         .squaredNorm()
                         .array();
      }
      return Mat((variances.max(0.0) + ridge)
                     .min(double{std::numeric_limits<float>::max()})
                     .cast<float>());
    };
  };
}

Inspected::Explain by_any_place(Index width) {
  return [=](const Good& good, State& learned) -> Inspected::Errors {
    const auto by_place = [=](const Mat& rows) {
      return Mat::Map(rows.data(), rows.size() / width, width);
    };
    const Mat mean = recalled(learned, "mean", [&] {
      return Mat(by_place(good()).cast<double>().colwise().mean().cast<float>());
    });
    require_width(mean, width);
    const auto centred = [=](const Mat& row) { return Mat(by_place(row).rowwise() - mean.row(0)); };
    // The sum, over those good rows, of the mean product of a place's deviations.
    const auto scatter_of = [=](const Indices& rows) {
      Mat sum = Mat::Zero(width, width);
      for (const Index i : rows) {
        sum += column_gram(centred(good().row(i))) / (good().cols() / width);
      }
      return sum;
    };
    const auto factorised = [=](const Mat& covariance) {
      constexpr float ridge = 0.01F; // of the mean variance: rare directions are poorly known
      return Cholesky(covariance, ridge * covariance.diagonal().mean() + 1e-12F);
    };
    recalled(learned, "covariance",
             [&] { return Mat(scatter_of(all_indices(good().rows())) / good().rows()); });
    const Mat covariance = learned.get("covariance", width, width);
    return [=, of_all = factorised(covariance)](const Mat& rows, const LeftOut& left_out) {
      const Cholesky<float> factor =
          left_out.empty() ? of_all
                           : factorised((good().rows() * covariance - scatter_of(left_out)) /
                                        std::max<Index>(good().rows() - std::ssize(left_out), 1));
      Mat errors(rows.rows(), rows.cols() / width);
      for (Index i = 0; i < rows.rows(); ++i) {
        errors.row(i) = factor.whiten(centred(rows.row(i))).rowwise().squaredNorm();
      }
      return errors;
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
