#include "numeric/blas.hpp"

#include "base/fail.hpp"
#include "base/openblas.hpp"
#include "base/parallel.hpp"

namespace vicinal {
namespace {

template <class T> using In = Eigen::Ref<const Dense<T>>;
template <class T> using Out = Eigen::Ref<Dense<T>>;

int narrow(Index size) { return static_cast<int>(size); }

template <class M> int stride(const M& m) {
  return narrow(std::max<Index>({m.outerStride(), m.cols(), 1}));
}

/// With few features a call to BLAS gains nothing, and its rounding of a row depends on the batch.
template <class T>
void small_product(const In<T>& a, const In<T>& b, bool transposed, Out<T>& out, T scale, T keep) {
  const Dense<T> columns = transposed ? Dense<T>(scale * b.transpose()) : Dense<T>(scale * b);
  for (Index i = 0; i < out.rows(); ++i) {
    auto row = out.row(i);
    keep == 0 ? row.setZero() : row *= keep;
    for (Index k = 0; k < columns.rows(); ++k) {
      row += a(i, k) * columns.row(k);
    }
  }
}

template <class T>
void gemm(const In<T>& a, const In<T>& b, Transposed which, Out<T> out, T scale, T keep) {
  const bool left = which == Transposed::left;
  const bool right = which == Transposed::right;
  const int inner = narrow(left ? a.rows() : a.cols());
  if (!left && b.size() <= 512) {
    small_product<T>(a, b, right, out, scale, keep);
    return;
  }
  const auto turn = blas_turn();
  if (out.rows() == 1 && !left && inner > 0) { // gemm would repack all of b for the one row
    routines<T>().gemv(right ? 'T' : 'N', narrow(b.cols()), narrow(b.rows()), scale, b.data(),
                       stride(b), a.data(), 1, keep, out.data(), 1);
    return;
  }
  routines<T>().gemm(right ? 'T' : 'N', left ? 'T' : 'N', narrow(out.cols()), narrow(out.rows()),
                     inner, scale, b.data(), stride(b), a.data(), stride(a), keep, out.data(),
                     stride(out));
}

/// Splits a large product along the longer side of its result.
template <class T>
void parallel_gemm(const In<T>& a, const In<T>& b, Transposed which, Out<T> out, T scale, T keep) {
  constexpr Index worth_a_thread = 20'000'000;
  constexpr Index piece = 640;
  const bool left = which == Transposed::left;
  if (out.size() * (left ? a.rows() : a.cols()) < worth_a_thread) {
    gemm<T>(a, b, which, out, scale, keep);
  } else if (out.rows() >= out.cols()) {
    parallel_chunks(out.rows(), piece, [&](Index first, Index size) {
      gemm<T>(left ? In<T>(a.middleCols(first, size)) : In<T>(a.middleRows(first, size)), b, which,
              out.middleRows(first, size), scale, keep);
    });
  } else {
    parallel_chunks(out.cols(), piece, [&](Index first, Index size) {
      gemm<T>(a,
              which == Transposed::right ? In<T>(b.middleRows(first, size))
                                         : In<T>(b.middleCols(first, size)),
              which, out.middleCols(first, size), scale, keep);
    });
  }
}

template <class T> Dense<T> product(const In<T>& a, const In<T>& b, Transposed which) {
  Dense<T> out(which == Transposed::left ? a.cols() : a.rows(),
               which == Transposed::right ? b.rows() : b.cols());
  parallel_gemm<T>(a, b, which, out, 1, 0);
  return out;
}

/// Computes the blocks on and above the diagonal, and mirrors them.
template <class T> Dense<T> gram(const In<T>& a, Transposed which) {
  constexpr Index block = 128;
  const bool of_rows = which == Transposed::right;
  const Index size = of_rows ? a.rows() : a.cols();
  const auto slice = [&](Index first, Index count) {
    return of_rows ? In<T>(a.middleRows(first, count)) : In<T>(a.middleCols(first, count));
  };
  Dense<T> out(size, size);
  parallel_for((size + block - 1) / block, [&](Index i) {
    const Index first = i * block;
    const Index count = std::min(block, size - first);
    const Index rest = size - first - count;
    gemm<T>(slice(first, count), slice(first, count + rest), which,
            out.block(first, first, count, count + rest), 1, 0);
    out.block(first + count, first, rest, count) =
        out.block(first, first + count, count, rest).transpose();
  });
  return out;
}

template <class T> void reject_overflow(const Dense<T>& matrix) {
  if (!std::isfinite(matrix.sum())) {
    fail("the values overflow 32-bit arithmetic; rescale them, or set scaling=standard");
  }
}

} // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): a writable Ref is passed by value
void multiply(const MatRef& a, const MatRef& b, Transposed which, Eigen::Ref<Mat> out, float scale,
              float keep) {
  parallel_gemm<float>(a, b, which, out, scale, keep);
}

Mat times(const MatRef& a, const MatRef& b) { return product<float>(a, b, Transposed::neither); }
Mat times_t(const MatRef& a, const MatRef& b) { return product<float>(a, b, Transposed::right); }
Mat t_times(const MatRef& a, const MatRef& b) { return product<float>(a, b, Transposed::left); }
Mat row_gram(const MatRef& a) { return gram<float>(a, Transposed::right); }
Mat column_gram(const MatRef& a) { return gram<float>(a, Transposed::left); }
MatD times(const MatRefD& a, const MatRefD& b) {
  return product<double>(a, b, Transposed::neither);
}
MatD times_t(const MatRefD& a, const MatRefD& b) {
  return product<double>(a, b, Transposed::right);
}
MatD t_times(const MatRefD& a, const MatRefD& b) { return product<double>(a, b, Transposed::left); }
MatD row_gram(const MatRefD& a) { return gram<double>(a, Transposed::right); }
MatD column_gram(const MatRefD& a) { return gram<double>(a, Transposed::left); }

template <class T> Cholesky<T>::Cholesky(const Dense<T>& symmetric, T ridge) {
  reject_overflow(symmetric);
  // Cancellation may leave a matrix of nothing but rounding, with less on its diagonal than off it.
  const T trace =
      std::max(symmetric.diagonal().cwiseAbs().sum(), symmetric.template lpNorm<Eigen::Infinity>());
  const T rounding = trace > 0 ? std::max(std::numeric_limits<T>::epsilon() * trace, T(1e-30)) : 1;
  for (int attempt = 0; attempt < 20; ++attempt, ridge = std::max(10 * ridge, rounding)) {
    factor_ = symmetric;
    factor_.diagonal().array() += ridge;
    int status = 0;
    const auto turn = blas_turn();
    routines<T>().potrf('L', narrow(factor_.rows()), factor_.data(), stride(factor_), status);
    if (status == 0) {
      return;
    }
  }
  fail("a matrix could not be factorised; rescale the data, or set scaling=standard");
}

template <class T> void Cholesky<T>::solve_triangle(Dense<T>& rows, bool transposed) const {
  parallel_chunks(rows.rows(), rows.cols() > 128 ? 256 : 65536, [&](Index first, Index size) {
    const auto turn = blas_turn();
    routines<T>().trsm('L', 'L', transposed ? 'T' : 'N', 'N', narrow(rows.cols()), narrow(size), 1,
                       factor_.data(), stride(factor_), rows.row(first).data(), stride(rows));
  });
}

template <class T> Dense<T> Cholesky<T>::whiten(Dense<T> rows) const {
  solve_triangle(rows, false);
  return rows;
}

template <class T> Dense<T> Cholesky<T>::unwhiten(Dense<T> rows) const {
  solve_triangle(rows, true);
  return rows;
}

template <class T> Dense<T> Cholesky<T>::solve(Dense<T> rows) const {
  return unwhiten(whiten(std::move(rows)));
}

template <class T> Dense<T> Cholesky<T>::inverse() const {
  Dense<T> upper = factor_;
  int status = 0; // a factor has no zero on its diagonal
  const auto turn = blas_turn();
  routines<T>().potri('L', narrow(upper.rows()), upper.data(), stride(upper), status);
  return upper.template selfadjointView<Eigen::Upper>();
}

template <class T> Spectrum<T> symmetric_spectrum(Dense<T> symmetric) {
  reject_overflow(symmetric);
  if (std::is_same_v<T, float> && has_fallback_kernels()) {
    const auto [values, vectors] = symmetric_spectrum<double>(symmetric.template cast<double>());
    return {values.template cast<T>(), vectors.template cast<T>()};
  }
  const Index n = symmetric.rows();
  Eigen::RowVectorX<T> values(n);
  Eigen::RowVectorX<T> work(1 + 70 * n + 2 * n * n);
  std::vector<int> integer_work(3 + 5 * n);
  int status = 0;
  const auto turn = blas_turn();
  routines<T>().syevd('V', 'L', narrow(n), symmetric.data(), stride(symmetric), values.data(),
                      work.data(), narrow(work.size()), integer_work.data(),
                      narrow(std::ssize(integer_work)), status, 1, 1);
  if (status != 0) {
    fail("an eigenproblem did not converge; rescale the data, or set scaling=standard");
  }
  return {values.reverse(), symmetric.colwise().reverse()};
}

template class Cholesky<float>;
template class Cholesky<double>;
template Spectrum<float> symmetric_spectrum(Mat);
template Spectrum<double> symmetric_spectrum(MatD);

} // namespace vicinal
