#pragma once

#include "numeric/random.hpp"

namespace vicinal {

/// σ(inputs Wᵀ + b)
Mat sigmoid_layer(const MatRef& inputs, const MatRef& weights, const MatRef& biases);

/// A sigmoid auto-encoder (equation 8). Its parameters are one row, as the optimiser wants them.
class Network {
public:
  Network(Index features, Index hidden) : features_(features), hidden_(hidden) {}

  /// Small random weights, and an output that starts at the mean target.
  [[nodiscard]] Row start(const Row& mean_target, Random random) const;

  /// Equation 9 plus decay / 2 · ‖W‖². Writes the gradient.
  double loss(const Row& parameters, const Mat& inputs, const Mat& targets, float decay,
              Row& gradient) const;
  [[nodiscard]] Mat output(const Row& parameters, const Mat& inputs) const;

  [[nodiscard]] auto encoder(auto& all) const { return Mat::Map(all.data(), hidden_, features_); }
  [[nodiscard]] auto decoder(auto& all) const {
    return Mat::Map(all.data() + weights() / 2, features_, hidden_);
  }
  [[nodiscard]] auto encoder_biases(auto& all) const {
    return Mat::Map(all.data() + weights(), 1, hidden_);
  }
  [[nodiscard]] auto decoder_biases(auto& all) const {
    return Mat::Map(all.data() + weights() + hidden_, 1, features_);
  }

private:
  [[nodiscard]] Index weights() const { return 2 * features_ * hidden_; }

  Index features_;
  Index hidden_;
};

} // namespace vicinal
