#pragma once

#include "vicinal/matrix.hpp"

#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <vector>

// Compiles a loop for several instruction sets and picks one at run time, so binaries stay
// portable. ThreadSanitizer cannot run the resolvers. It is for a file's own functions: GCC would
// export any other from the shared library.
#if defined(__x86_64__) && defined(__GLIBC__) && (!defined(__clang__) || __clang_major__ >= 19) && \
    !defined(__SANITIZE_THREAD__)
#define VICINAL_VECTORISED                                                                         \
  __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VICINAL_VECTORISED
#endif

namespace vicinal {

template <class T> using Dense = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Mat = Dense<float>;
using MatD = Dense<double>;
using MatRef = Eigen::Ref<const Mat>;
using MatRefD = Eigen::Ref<const MatD>;
using Row = Eigen::RowVectorXf;
using RowD = Eigen::RowVectorXd;
using Mask = Dense<std::uint8_t>;
using Indices = std::vector<Index>;

/// A row for each sample and a column for each atom.
using Codes = Eigen::SparseMatrix<float, Eigen::RowMajor, Index>;

inline Eigen::Map<const Mat> mapped(MatrixView view) { return {view.data, view.rows, view.cols}; }
inline Eigen::Map<Mat> mapped(Matrix& m) { return {m.values.data(), m.rows, m.cols}; }
inline MatrixView viewed(const Mat& m) { return {m.data(), m.rows(), m.cols()}; }
Matrix exported(const MatRef& values);

Mat take_rows(const MatRef& matrix, const Indices& rows);
Mat vstack(const MatRef& top, const MatRef& bottom);
Mat hstack(const MatRef& left, const MatRef& right);
Codes vstack(const std::vector<Codes>& parts);
Row column_means(const MatRef& matrix);
/// The mean squared distance of the rows from their mean.
float total_variance(const MatRef& matrix);
Indices all_indices(Index count);
Index argmax(const MatRef& matrix, Index row);

/// The value below which that share of them lie.
float quantile(Mat values, float share);

template <class T> std::vector<T> take(const std::vector<T>& items, const Indices& indices) {
  std::vector<T> taken;
  taken.reserve(indices.size());
  for (const Index i : indices) {
    taken.push_back(items[i]);
  }
  return taken;
}

/// Scales each row to unit length. Zero rows stay zero.
template <class Rows> void normalise_rows(Rows&& matrix) {
  for (Index i = 0; i < matrix.rows(); ++i) {
    if (const auto length = matrix.row(i).norm(); length > 0) {
      matrix.row(i) /= length;
    }
  }
}

/// Eigen's `allFinite` walks down the columns, which is many times slower.
inline bool is_finite(const MatRef& values) { return (values * 0).sum() == 0; }

/// In blocks of 4 × 4, which stay in registers. Eigen's moves one value at a time.
Mat transposed(const MatRef& values);

} // namespace vicinal
