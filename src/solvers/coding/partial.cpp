#include "solvers/coding/partial.hpp"

#include "numeric/blas.hpp"
#include "solvers/coding/shortlist.hpp"

namespace vicinal {

namespace {

constexpr float part_epsilon = 1e-20F; // for an atom that is 0 on the known part

/// Writes gain · atom - part where values are known, at the gain that gives both one length there.
VICINAL_VECTORISED float matched_offset(const float* atom, const float* known, const float* part,
                                        float length, Index size, float* __restrict offset) {
  float whole = 0;
  float seen = 0;
#pragma omp simd reduction(+ : whole, seen) simdlen(16)
  for (Index j = 0; j < size; ++j) {
    whole += atom[j] * atom[j];
    seen += atom[j] * atom[j] * known[j];
  }
  constexpr float least_seen = 1e-3F; // of an atom's length, so that a trace is not blown up
  const float gain =
      length / std::max(std::sqrt(seen), least_seen * std::sqrt(whole) + part_epsilon);
  for (Index j = 0; j < size; ++j) {
    offset[j] = gain * atom[j] * known[j] - part[j];
  }
  return gain;
}

} // namespace

Row rebuilt_from_part(const Row& sample, const Row& known, const MatRef& atoms,
                      const Indices& shortlist) {
  const Row part = (known.array() > 0).select(sample, 0);
  const float length = part.norm();
  Mat offsets(std::ssize(shortlist), sample.size());
  Row gains(offsets.rows());
  for (Index k = 0; k < offsets.rows(); ++k) {
    gains[k] = matched_offset(atoms.row(shortlist[k]).data(), known.data(), part.data(), length,
                              sample.size(), &offsets(k, 0));
  }
  constexpr float ridge = 0.05F; // more evens the weights, and less follows the known part closer
  const Row weights = affine_weights(offsets, Row::Ones(offsets.rows()), ridge);

  // An atom that lies mostly in the gap would else fill it with more than all that is known.
  constexpr float most_gain = 1.5F; // over that of the likest atom
  gains = gains.cwiseMin(most_gain * gains[0]);
  Row rebuilt = Row::Zero(sample.size());
  for (Index k = 0; k < offsets.rows(); ++k) {
    rebuilt += weights[k] * gains[k] * atoms.row(shortlist[k]);
  }
  return rebuilt;
}

Mat partial_cosines(const Mat& samples, const MatRef& atoms) {
  const Mat known = (!samples.array().isNaN()).cast<float>();
  Mat parts = (known.array() > 0).select(samples, 0);
  normalise_rows(parts);
  Mat cosines = times_t(parts, atoms);
  constexpr Index block = 256; // the atoms' squares are never all held
  for (Index first = known.minCoeff() > 0 ? atoms.rows() : 0; first < atoms.rows();
       first += block) {
    const Index size = std::min(block, atoms.rows() - first);
    cosines.middleCols(first, size).array() /=
        times_t(known, Mat(atoms.middleRows(first, size).cwiseAbs2()))
            .array()
            .max(part_epsilon)
            .sqrt();
  }
  return cosines;
}

Indices most_alike(const Row& cosines, Index count) {
  Indices order = all_indices(cosines.size());
  count = std::min(count, cosines.size());
  std::ranges::partial_sort(order, order.begin() + count, {},
                            [&](Index j) { return std::pair(-cosines[j], j); });
  order.resize(count);
  return order;
}

Mat completed(const MatRef& samples, const Mat& atoms) {
  constexpr Index shortlist = 40; // as long as LC-LRD's default
  Indices rows = all_indices(samples.rows());
  std::erase_if(rows, [&](Index i) { return !std::isnan(samples.row(i).sum()); });
  const Mat gappy = take_rows(samples, rows);
  const Mat known = (!gappy.array().isNaN()).cast<float>();
  const Mat cosines = rows.empty() ? Mat() : partial_cosines(gappy, atoms);
  Mat whole = samples;
  for (Index i = 0; i < gappy.rows(); ++i) {
    whole.row(rows[i]) =
        (known.row(i).array() > 0)
            .select(gappy.row(i), rebuilt_from_part(gappy.row(i), known.row(i), atoms,
                                                    most_alike(cosines.row(i), shortlist)));
  }
  return whole;
}

} // namespace vicinal
