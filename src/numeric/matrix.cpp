#include "numeric/matrix.hpp"

#include "base/fail.hpp"

#include <numeric>

namespace vicinal {

Matrix::operator MatrixView() const {
  if (rows < 0 || cols < 0 || rows * cols != std::ssize(values)) {
    fail("a ", rows, " x ", cols, " matrix holds ", values.size(), " values");
  }
  return {values.data(), rows, cols};
}

Matrix exported(const MatRef& values) {
  Matrix matrix{values.rows(), values.cols(), std::vector<float>(values.size())};
  mapped(matrix) = values;
  return matrix;
}

Mat take_rows(const MatRef& matrix, const Indices& rows) {
  Mat taken(std::ssize(rows), matrix.cols());
  for (Index i = 0; i < taken.rows(); ++i) {
    taken.row(i) = matrix.row(rows[i]);
  }
  return taken;
}

Mat vstack(const MatRef& top, const MatRef& bottom) {
  Mat both(top.rows() + bottom.rows(), bottom.cols());
  if (top.rows() > 0) {
    both.topRows(top.rows()) = top;
  }
  both.bottomRows(bottom.rows()) = bottom;
  return both;
}

Mat hstack(const MatRef& left, const MatRef& right) {
  Mat both(left.rows(), left.cols() + right.cols());
  both.leftCols(left.cols()) = left;
  both.rightCols(right.cols()) = right;
  return both;
}

Codes vstack(const std::vector<Codes>& parts) {
  Index rows = 0;
  Index entries = 0;
  for (const Codes& part : parts) {
    rows += part.rows();
    entries += part.nonZeros();
  }
  Codes whole(rows, parts.front().cols());
  whole.reserve(entries);
  Index row = 0;
  for (const Codes& part : parts) {
    for (Index i = 0; i < part.rows(); ++i, ++row) {
      whole.startVec(row);
      for (Codes::InnerIterator entry(part, i); entry; ++entry) {
        whole.insertBack(row, entry.col()) = entry.value();
      }
    }
  }
  whole.finalize();
  return whole;
}

Row column_means(const MatRef& matrix) {
  RowD sum = RowD::Zero(matrix.cols());
  for (Index i = 0; i < matrix.rows(); ++i) {
    sum += matrix.row(i).cast<double>();
  }
  return (sum / static_cast<double>(std::max<Index>(matrix.rows(), 1))).cast<float>();
}

float total_variance(const MatRef& matrix) {
  return (matrix.rowwise() - column_means(matrix)).rowwise().squaredNorm().mean();
}

float quantile(Mat values, float share) {
  float* place = values.data() + std::lround(share * static_cast<float>(values.size() - 1));
  std::nth_element(values.data(), place, values.data() + values.size());
  return *place;
}

Mat transposed(const MatRef& values) {
  Mat turned(values.cols(), values.rows());
  const Index height = values.rows() / 4 * 4;
  const Index width = values.cols() / 4 * 4;
  for (Index y = 0; y < height; y += 4) {
    for (Index x = 0; x < width; x += 4) {
      Eigen::Matrix<float, 4, 4, Eigen::RowMajor> block = values.block<4, 4>(y, x);
      block.transposeInPlace();
      turned.block<4, 4>(x, y) = block;
    }
  }
  turned.bottomRows(values.cols() - width) = values.rightCols(values.cols() - width).transpose();
  turned.rightCols(values.rows() - height) = values.bottomRows(values.rows() - height).transpose();
  return turned;
}

Indices all_indices(Index count) {
  Indices indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

Index argmax(const MatRef& matrix, Index row) {
  const float* first = matrix.row(row).data();
  return std::max_element(first, first + matrix.cols()) - first;
}

} // namespace vicinal
