#include "methods/lclrd_coder.hpp"

#include "solvers/coding/locality.hpp"
#include "solvers/coding/shortlist.hpp"

namespace vicinal {

LclrdCoder::LclrdCoder(const LclrdOptions& options, const Mat& atoms, const Mat& metric_axes,
                       const Mat* atom_distances)
    : options_(options), atoms_(atoms), atom_distances_(atom_distances),
      metric_(atoms, {.axes = metric_axes,
                      .angular = has_unit_rows(options) && metric_axes.rows() > 2,
                      .mixed = chosen<MetricSpace>(options.metric) == MetricSpace::mixed}) {
  if (chosen<Coder>(options.coder) == Coder::all) {
    all_atoms_.emplace(atoms, *options.beta, Stopping{*options.max_iter});
  }
}

Coded LclrdCoder::code(const MatRef& samples, const Mask& suspect, const Admits& admits) const {
  const auto llc = [&](const MatRef& targets, const Mask& ignored, const Admits& allowed) {
    return shortlist_codes(targets, atoms_,
                           metric_.nearest(targets, *options_.n_neighbors, allowed),
                           {*options_.locality, *options_.sigma}, ignored, atom_distances_);
  };
  if (chosen<Coder>(options_.coder) == Coder::shortlist || admits) {
    return {llc(samples, suspect, admits), {}};
  }
  if (chosen<Coder>(options_.coder) == Coder::printed) {
    return printed_codes(
        samples, atoms_, [&](const MatRef& targets) { return llc(targets, {}, {}); },
        *options_.beta, *options_.max_iter);
  }
  Mat penalties = metric_.squared_distances(samples);
  for (Index i = 0; i < penalties.rows(); ++i) {
    penalties.row(i) = locality_penalties(penalties.row(i), *options_.sigma);
  }
  const auto [codes, convergence] = all_atoms_->local_codes(samples, penalties);
  return {codes.sparseView(), convergence};
}

LclrdCoder::Explained LclrdCoder::explain(const Mat& samples, const Mask& suspect) const {
  Explained found;
  if (chosen<Coder>(options_.coder) != Coder::shortlist) {
    found = {code(samples, suspect).codes, metric_.gaps(samples), {}};
    const Mat errors = samples - decoded(found.codes, atoms_);
    found.residuals = (suspect.size() > 0 ? Mat((suspect.array() > 0).select(0, errors)) : errors)
                          .rowwise()
                          .norm();
    return found;
  }
  const Neighbours near = metric_.nearest(samples, *options_.n_neighbors);
  found.codes = shortlist_codes(samples, atoms_, near, {*options_.locality, *options_.sigma},
                                suspect, atom_distances_, &found.residuals);
  found.gaps = Row::NullaryExpr(samples.rows(), [&](Index i) {
    return near[i].empty() ? INFINITY : std::sqrt(near[i].front().squared_distance);
  });
  return found;
}

} // namespace vicinal
