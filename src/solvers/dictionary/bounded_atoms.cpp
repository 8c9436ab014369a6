#include "solvers/dictionary/bounded_atoms.hpp"

#include "base/parallel.hpp"
#include "numeric/blas.hpp"

namespace vicinal {

void descend_atoms(Mat& atoms, const Mat& f, const Mat& e, int sweeps) {
  constexpr Index block = 32; // a block's gradients are one matrix product
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (Index first = 0; first < atoms.rows(); first += block) {
      check_stop();
      const Index size = std::min(block, atoms.rows() - first);
      Mat slopes = e.middleRows(first, size) - times(f.middleRows(first, size), atoms);
      Mat moves = Mat::Zero(size, atoms.cols());
      for (Index i = 0, k = first; i < size; ++i, ++k) {
        if (f(k, k) > 1e-12F) {
          multiply(f.block(k, first, 1, i), moves.topRows(i), Transposed::neither,
                   slopes.middleRows(i, 1), -1, 1);
          const Row free = atoms.row(k) + slopes.row(i) / f(k, k);
          moves.row(i) = free / std::max(free.norm(), 1.0F) - atoms.row(k);
        }
      }
      atoms.middleRows(first, size) += moves;
    }
  }
}

} // namespace vicinal
