#include "solvers/dictionary/fddl.hpp"

#include "numeric/blas.hpp"
#include "solvers/dictionary/bounded_atoms.hpp"

namespace vicinal {
namespace {

/// The three squared terms count a pair of the same class twice (Vu and Monga 2017).
Mat double_within_class(Mat values, const Classes& rows, const Classes& columns) {
  for (Index i = 0; i < values.rows(); ++i) {
    for (Index j = 0; j < values.cols(); ++j) {
      values(i, j) *= rows.of[i] == columns.of[j] ? 2.0F : 1.0F;
    }
  }
  return values;
}

} // namespace

DenseCodes fisher_codes(const Dictionary& dictionary, const MatRef& samples, const Classes& classes,
                        const Mat& previous, FisherPenalty penalty, Stopping stopping) {
  Mat gram =
      double_within_class(row_gram(dictionary.atoms), dictionary.classes, dictionary.classes);
  gram.diagonal().array() += 2 * penalty.fisher;
  Mat correlations =
      double_within_class(times_t(samples, dictionary.atoms), classes, dictionary.classes);
  if (previous.size() > 0) {
    const Mat pulls =
        penalty.fisher * ((2 * classes.means(previous)).rowwise() - column_means(previous));
    for (Index i = 0; i < correlations.rows(); ++i) {
      correlations.row(i) += pulls.row(classes.of[i]);
    }
  }
  return LassoCoder::of_gram(gram, penalty.sparsity, stopping).code(correlations);
}

void fisher_atoms(Dictionary& dictionary, const MatRef& samples, const Classes& classes,
                  Mat codes) {
  const Mat f = double_within_class(column_gram(codes), dictionary.classes, dictionary.classes);
  descend_atoms(
      dictionary.atoms, f,
      t_times(double_within_class(std::move(codes), classes, dictionary.classes), samples), 2);
}

} // namespace vicinal
