#include "methods/lclrd_coder.hpp"

#include "coding/locality.hpp"
#include "coding/shortlist.hpp"

namespace vicinal {

LclrdCoder::LclrdCoder(const LclrdOptions& options, const Mat& atoms, const Mat& metric_axes)
    : options_(options), atoms_(atoms),
      metric_(atoms, {.axes = metric_axes,
                      .angular = *options.scaling == "unit" && metric_axes.rows() > 2,
                      .mixed = *options.metric == "mixed"}) {
  if (*options.coder == "all") {
    all_atoms_.emplace(atoms, *options.beta, Stopping{*options.max_iter});
  }
}

Coded LclrdCoder::code(const View& samples, const Mask& suspect, const Admits& admits) const {
  const auto llc = [&](const View& targets, const Mask& ignored, const Admits& allowed) {
    return shortlist_codes(targets, atoms_,
                           metric_.nearest(targets, *options_.n_neighbors, allowed),
                           {*options_.locality, *options_.sigma}, ignored);
  };
  if (*options_.coder == "shortlist" || admits) {
    return {llc(samples, suspect, admits), {}};
  }
  if (*options_.coder == "printed") {
    return printed_codes(
        samples, atoms_, [&](const View& targets) { return llc(targets, {}, {}); }, *options_.beta,
        *options_.max_iter);
  }
  Mat penalties = metric_.squared_distances(samples);
  for (Index i = 0; i < penalties.rows(); ++i) {
    penalties.row(i) = locality_penalties(penalties.row(i), *options_.sigma);
  }
  const auto [codes, convergence] = all_atoms_->local_codes(samples, penalties);
  return {codes.sparseView(), convergence};
}

} // namespace vicinal
