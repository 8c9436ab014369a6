#include "pipeline/preprocessing.hpp"

#include "base/fail.hpp"
#include "base/parallel.hpp"

namespace vicinal {
namespace {

/// Keeps the sign, so that a stray negative value in a query is no error. Works in double
/// precision, so that no finite input overflows before it is scaled.
VICINAL_VECTORISED RowD raised(const float* values, Index size, float power) {
  RowD result(size);
  if (power == 1) {
    std::copy_n(values, size, result.data());
  } else if (power == 0.5F) {
    for (Index j = 0; j < size; ++j) {
      result[j] = std::copysign(std::sqrt(std::abs(values[j])), values[j]);
    }
  } else {
    for (Index j = 0; j < size; ++j) {
      result[j] = std::copysign(std::pow(std::abs(double{values[j]}), power), values[j]);
    }
  }
  return result;
}

/// The Euclidean length of the values that are not NaN.
double known_length(const RowD& row) {
  const double length = row.norm();
  return std::isnan(length) ? row.array().isNaN().select(0, row).norm() : length;
}

} // namespace

State Preprocessing::learn(const CommonOptions& options, const MatRef& samples,
                           const Indices& rows) {
  if (chosen<Scaling>(options.scaling) != Scaling::standard) {
    return {};
  }
  const Index features = samples.cols();
  RowD means = RowD::Zero(features);
  RowD squares = RowD::Zero(features);
  double count = 0;
  for (const Index i : rows) { // Welford's update
    const RowD row = raised(samples.row(i).data(), features, *options.power);
    const RowD step = row - means;
    means += step / ++count;
    squares += step.cwiseProduct(row - means);
  }
  const Row centres = means.cast<float>();
  const Row scales = (squares * static_cast<double>(features) / count).cwiseSqrt().cast<float>();
  // A constant column is scaled by its own size, so that the units still do not matter.
  const Row fallback = (centres.array() != 0)
                           .select(centres.cwiseAbs(), scales.isZero(0) ? 1 : scales.maxCoeff())
                           .cwiseMax(1e-30F);
  State state;
  state.put("column_means", Mat(centres));
  state.put("column_scales", Mat((scales.array() > 0).select(scales, fallback)));
  return state;
}

Preprocessing::Preprocessing(const CommonOptions& options, const State& state, Index features)
    : power_(*options.power), scaling_(chosen<Scaling>(options.scaling)) {
  if (scaling_ == Scaling::standard) {
    means_ = state.get("column_means", 1, features);
    scales_ = state.get("column_scales", 1, features);
  }
}

Mat Preprocessing::apply(const MatRef& samples, const Indices& rows) const {
  constexpr double largest_length = 1e15; // its square must fit in 32 bits
  Mat prepared(std::ssize(rows), samples.cols());
  parallel_chunks(prepared.rows(), 1024, [&](Index first, Index size) {
    for (Index i = first; i < first + size; ++i) {
      RowD row = raised(samples.row(rows[i]).data(), samples.cols(), power_);
      if (scaling_ == Scaling::standard) {
        row = (row - means_.cast<double>()).cwiseQuotient(scales_.cast<double>());
      } else if (scaling_ == Scaling::unit) {
        row *= 1 / std::max(known_length(row), 1e-300);
      }
      if (scaling_ != Scaling::unit && known_length(row) >= largest_length) {
        fail("a sample has values as large as ", samples.row(rows[i]).cwiseAbs().maxCoeff(),
             ", too large to compute with; rescale them, or set scaling=unit");
      }
      prepared.row(i) = row.cast<float>();
    }
  });
  return prepared;
}

Row Preprocessing::inverse(const Row& prepared, const Row& raw) const {
  Row row = prepared;
  if (scaling_ == Scaling::standard) {
    row = row.cwiseProduct(scales_) + means_;
  } else if (scaling_ == Scaling::unit) {
    row *= static_cast<float>(known_length(raised(raw.data(), raw.size(), power_)));
  }
  return raised(row.data(), row.size(), 1 / power_).cast<float>();
}

} // namespace vicinal
