#include "solvers/coding/shortlist.hpp"

#include "base/parallel.hpp"
#include "numeric/blas.hpp"
#include "solvers/coding/locality.hpp"

namespace vicinal {
namespace {

/// Writes (atom - sample), with zeros where the sample is suspect: a free error term takes those
/// values out of the fit.
VICINAL_VECTORISED void trusted_offset(const float* atom, const float* sample, const float* trusted,
                                       Index size, float* __restrict offset) {
  for (Index j = 0; j < size; ++j) {
    offset[j] = (atom[j] - sample[j]) * trusted[j];
  }
}

VICINAL_VECTORISED void add_scaled(const float* values, float weight, Index size,
                                   float* __restrict sums) {
  for (Index j = 0; j < size; ++j) {
    sums[j] += weight * values[j];
  }
}

/// C Cᵀ, for the offsets C of those atoms from the sample on its trusted values.
Mat offsets_gram(const Row& sample, const Row& trusted, const MatRef& atoms,
                 const Indices& shortlist) {
  Mat offsets(std::ssize(shortlist), sample.size());
  for (Index k = 0; k < offsets.rows(); ++k) {
    trusted_offset(atoms.row(shortlist[k]).data(), sample.data(), trusted.data(), sample.size(),
                   &offsets(k, 0));
  }
  return row_gram(offsets);
}

/// The Gram matrix of the atoms' offsets from the sample, by the law of cosines. That passes once
/// over each atom, and not once for each pair.
Mat offsets_gram(const Row& sample, const Indices& suspect, const MatRef& atoms,
                 const Indices& shortlist, const Mat& atom_distances) {
  const Index count = std::ssize(shortlist);
  Row to_sample(count);
  Mat ignored(count, std::ssize(suspect));
  for (Index k = 0; k < count; ++k) {
    const float* atom = atoms.row(shortlist[k]).data();
    to_sample[k] = squared_distance(atom, sample.data(), sample.size());
    std::ranges::transform(suspect, ignored.row(k).data(),
                           [&](Index j) { return atom[j] - sample[j]; });
  }
  Mat gram(count, count);
  for (Index k = 0; k < count; ++k) {
    const float* to_atoms = &atom_distances(shortlist[k], 0);
    for (Index l = 0; l <= k; ++l) {
      gram(k, l) = gram(l, k) = (to_sample[k] + to_sample[l] - to_atoms[shortlist[l]]) / 2;
    }
  }
  if (!suspect.empty()) {
    multiply(ignored, ignored, Transposed::right, gram, -1, 1);
  }
  return gram;
}

Row weights_from_gram(Mat system, const Row& penalties, float weight) {
  constexpr float epsilon = 1e-30F;
  const float mean_square = system.diagonal().mean();
  system *= mean_square > epsilon ? 1 / mean_square : 1;
  system.diagonal() += weight * penalties.transpose();
  const Row weights = Cholesky(system).solve(Mat::Ones(1, system.rows()));
  return weights / weights.sum();
}

} // namespace

Row affine_weights(const MatRef& offsets, const Row& penalties, float weight) {
  return weights_from_gram(row_gram(offsets), penalties, weight);
}

Codes shortlist_codes(const MatRef& samples, const MatRef& atoms, const Neighbours& shortlists,
                      Locality locality, const Mask& suspect, const Mat* atom_distances,
                      Row* residuals) {
  Codes codes(samples.rows(), atoms.rows());
  Index* starts = codes.outerIndexPtr();
  for (Index i = 0; i < samples.rows(); ++i) {
    starts[i + 1] = starts[i] + std::ssize(shortlists[i]);
  }
  codes.resizeNonZeros(starts[samples.rows()]);
  if (residuals != nullptr) {
    *residuals = samples.rowwise().norm();
  }

  constexpr Index rows_per_task = 64;
  parallel_chunks(samples.rows(), rows_per_task, [&](Index first, Index size) {
    for (Index i = first; i < first + size; ++i) {
      std::vector<Neighbour> near = shortlists[i];
      if (near.empty()) {
        continue;
      }
      std::ranges::sort(near, {}, &Neighbour::index);
      Indices shortlist(near.size());
      Row distances(std::ssize(near));
      std::ranges::transform(near, shortlist.begin(), &Neighbour::index);
      std::ranges::transform(near, distances.data(), &Neighbour::squared_distance);

      Indices ignored;
      for (Index j = 0; j < suspect.cols(); ++j) {
        if (suspect(i, j) > 0) {
          ignored.push_back(j);
        }
      }
      Mat gram;
      if (atom_distances != nullptr && 2 * std::ssize(ignored) < samples.cols()) {
        gram = offsets_gram(samples.row(i), ignored, atoms, shortlist, *atom_distances);
      } else {
        const Row trusted = ignored.empty() ? Row(Row::Ones(samples.cols()))
                                            : Row(1 - suspect.row(i).cast<float>().array());
        gram = offsets_gram(samples.row(i), trusted, atoms, shortlist);
      }
      std::ranges::copy(shortlist, codes.innerIndexPtr() + starts[i]);
      const Row code =
          weights_from_gram(gram, locality_penalties(distances, locality.sigma), locality.weight);
      std::ranges::copy(code, codes.valuePtr() + starts[i]);
      if (residuals != nullptr) { // ‖x C‖, with no further pass over the features
        (*residuals)[i] = std::sqrt(std::max(code.dot(gram.lazyProduct(code.transpose())), 0.0F));
      }
    }
  });
  return codes;
}

Mat decoded(const Codes& codes, const Mat& atoms) {
  Mat sums = Mat::Zero(codes.rows(), atoms.cols());
  for (Index i = 0; i < codes.rows(); ++i) {
    for (Codes::InnerIterator entry(codes, i); entry; ++entry) {
      add_scaled(&atoms(entry.index(), 0), entry.value(), atoms.cols(), &sums(i, 0));
    }
  }
  return sums;
}

} // namespace vicinal
