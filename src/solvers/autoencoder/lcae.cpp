#include "solvers/autoencoder/lcae.hpp"

#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "numeric/lbfgs.hpp"
#include "numeric/subspace.hpp"
#include "solvers/autoencoder/network.hpp"
#include "solvers/coding/shortlist.hpp"

namespace vicinal {
namespace {

/// The paper's figure 6 implies 85 atoms.
Mat principal_atoms(const Mat& centred) {
  const MatD axes = principal_axes(centred.cast<double>()).vectors;
  return axes.topRows(std::min<Index>(axes.rows(), 85)).cast<float>();
}

/// The LLC reconstruction of each row of `guesses`. A sample with no neighbours is its own target.
Mat local_targets(const LcaeOptions& options, const Mat& guesses, const Mat& samples,
                  const Mat& atoms, const Classes& classes) {
  const bool are_samples = chosen<Targets>(options.dictionary) != Targets::pca;
  const bool classmates = chosen<Targets>(options.dictionary) == Targets::classmates;
  const Neighbours shortlists =
      NeighbourSearch(atoms).nearest(guesses, *options.n_neighbors, [&](Index i, Index atom) {
        return !are_samples || (i != atom && (!classmates || classes.of[i] == classes.of[atom]));
      });
  Mat targets = shortlist_codes(guesses, atoms, shortlists, {*options.locality, 2}) * atoms;
  for (Index i = 0; i < targets.rows(); ++i) {
    if (shortlists[i].empty()) {
      targets.row(i) = samples.row(i);
    }
  }
  return targets.cwiseMax(0.0F).cwiseMin(1.0F);
}

} // namespace

Encoder train_encoder(const LcaeOptions& options, const Mat& samples, const Classes& classes) {
  const auto [n, features] =
      std::pair(static_cast<double>(samples.rows()), static_cast<double>(samples.cols()));
  require_memory((200 * features + 12 * n) * *options.n_components + 24 * n * features,
                 "the auto-encoder", "lower n_components");
  const float low = samples.minCoeff();
  const float range = samples.maxCoeff() > low ? samples.maxCoeff() - low : 1;
  const Mat scaled = (samples.array() - low) / range;
  const Row mean = column_means(scaled);
  // One outlier can squeeze the other values into a corner of [0, 1]. Inputs and decay follow
  // their real spread, so that the network still learns.
  constexpr float usual_spread = 0.25F;
  const float gain =
      usual_spread /
      std::max(std::sqrt(total_variance(scaled) / static_cast<float>(features)), 1e-4F);
  const Mat inputs = gain * (scaled.rowwise() - mean);
  const bool local = *options.n_neighbors > 0;
  const Mat axes = local && chosen<Targets>(options.dictionary) == Targets::pca
                       ? principal_atoms(inputs)
                       : Mat();

  const Network network(samples.cols(), *options.n_components);
  Row parameters = network.start(mean, Random(*options.seed));
  const int rounds = local ? std::min(*options.rounds, *options.max_iter) : 1;
  Index evaluations = 0;
  for (int round = 0; round < rounds; ++round) {
    const Mat targets =
        local ? local_targets(
                    options, round == 0 ? scaled : network.output(parameters, inputs), scaled,
                    chosen<Targets>(options.dictionary) == Targets::pca ? axes : scaled, classes)
              : scaled;
    const auto loss = [&](const Row& point, Row& gradient) {
      report_progress("training the network", std::min<Index>(evaluations++, *options.max_iter),
                      *options.max_iter);
      return network.loss(point, inputs, targets, *options.weight_decay / (gain * gain), gradient);
    };
    minimise(loss, parameters, (*options.max_iter + round) / rounds, 1e-5F);
  }

  const Mat weights =
      network.encoder(parameters) * (gain / range); // takes in the scaling and centring
  return {weights,
          network.encoder_biases(parameters) - times_t(Mat(column_means(samples)), weights)};
}

} // namespace vicinal
