#include "solvers/autoencoder/network.hpp"

#include "base/parallel.hpp"
#include "numeric/blas.hpp"

namespace vicinal {

Mat sigmoid_layer(const MatRef& inputs, const MatRef& weights, const MatRef& biases) {
  Mat units(inputs.rows(), weights.rows());
  parallel_chunks(units.rows(), 512, [&](Index first, Index size) {
    auto block = units.middleRows(first, size);
    multiply(inputs.middleRows(first, size), weights, Transposed::right, block);
    for (auto row : block.rowwise()) {
      row = (row + biases.row(0)).array().logistic();
    }
  });
  return units;
}

Row Network::start(const Row& mean_target, Random random) const {
  Row parameters = Row::Zero(weights() + hidden_ + features_);
  parameters.head(weights()) =
      random.matrix(1, weights()) * std::sqrt(6 / static_cast<float>(features_ + hidden_));
  const Row mean = mean_target.cwiseMax(0.01F).cwiseMin(0.99F);
  decoder_biases(parameters) = (mean.array() / (1 - mean.array())).log();
  return parameters;
}

Mat Network::output(const Row& parameters, const Mat& inputs) const {
  return sigmoid_layer(sigmoid_layer(inputs, encoder(parameters), encoder_biases(parameters)),
                       decoder(parameters), decoder_biases(parameters));
}

double Network::loss(const Row& parameters, const Mat& inputs, const Mat& targets, float decay,
                     Row& gradient) const {
  const float per_sample = 1 / static_cast<float>(inputs.rows());
  const Mat hidden = sigmoid_layer(inputs, encoder(parameters), encoder_biases(parameters));
  Mat outer = sigmoid_layer(hidden, decoder(parameters), decoder_biases(parameters));
  double squares = 0;
  for (Index i = 0; i < outer.rows();
       ++i) { // the output becomes the loss's slope before the sigmoid
    auto row = outer.row(i).array();
    squares += (row - targets.row(i).array()).square().sum();
    row = (row - targets.row(i).array()) * row * (1 - row);
  }
  const Mat inner =
      times(outer, decoder(parameters)).array() * hidden.array() * (1 - hidden.array());

  gradient = parameters;
  multiply(outer, hidden, Transposed::left, decoder(gradient), per_sample, decay);
  multiply(inner, inputs, Transposed::left, encoder(gradient), per_sample, decay);
  decoder_biases(gradient) = column_means(outer);
  encoder_biases(gradient) = column_means(inner);
  return (per_sample * squares + decay * parameters.head(weights()).squaredNorm()) / 2;
}

} // namespace vicinal
