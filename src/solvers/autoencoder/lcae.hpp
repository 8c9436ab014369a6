#pragma once

#include "base/choices.hpp"
#include "numeric/classes.hpp"
#include "vicinal/autoencoders.hpp"

namespace vicinal {

/// The atoms that LCAE rebuilds its targets from.
enum class Targets { classmates, samples, pca };
constexpr auto words_of(Targets /*choice*/) { return std::array{"classmates", "samples", "pca"}; }

/// The hidden units are `sigmoid_layer(samples, weights, biases)`.
struct Encoder {
  Mat weights;
  Mat biases;
};

/// Trains the network on targets that LLC rebuilds (equation 10): first from the samples, and in
/// later rounds from the network's output. The samples may have any range.
Encoder train_encoder(const LcaeOptions& options, const Mat& samples, const Classes& classes);

} // namespace vicinal
