#pragma once

#include "methods/atoms.hpp"
#include "solvers/coding/admm.hpp"

namespace vicinal {

/// Subspaces cannot tell y from -y, nor from 2y. Samples whose length matters therefore get a
/// constant feature before they are scaled to unit length.
Mat on_sphere(const MatRef& samples, const CommonOptions& options);

/// The atoms of a state, which are on that sphere.
const Mat& sphere_atoms(const CommonOptions& options, const DataStats& stats, const State& state);

/// The rivals' one classifier: the class whose atoms leave the smallest residual wins.
class ResidualPredictor : public Predictor {
public:
  /// How a method codes and compares. With no coder, codes are products with the array "analysis".
  struct Rule {
    std::optional<float> sparsity = {};
    /// Code with an l1 error of this weight, and take the error off the sample.
    std::optional<float> beta = {};
    int max_sweeps = 1;
    /// Divide each class's residual by the length of its code, as CRC does.
    bool relative = false;
    /// Add this much of the squared distance to the class's row of "mean_codes".
    float mean_weight = 0;
    /// A coder of the method's own, for points on the sphere.
    std::function<Mat(const Mat&)> coder = {};
  };

  ResidualPredictor(const CommonOptions& options, const DataStats& stats, const State& state,
                    const Rule& rule);

  [[nodiscard]] Mat scores(const MatRef& samples) const override;
  [[nodiscard]] Mat transform(const MatRef& samples) const override {
    return code(on_sphere(samples, options_));
  }

private:
  [[nodiscard]] Mat code(const Mat& points) const;

  CommonOptions options_;
  Rule rule_;
  const Mat& atoms_;
  std::vector<Indices> owned_;
  const Mat* analysis_ = &atoms_;
  std::optional<LassoCoder> lasso_;
  std::optional<RobustCoder> robust_;
  Mat mean_codes_;
};

/// A recipe's `make_predictor`, for a rule that follows from the options.
template <class Options> auto predictor_by(ResidualPredictor::Rule (*rule)(const Options&)) {
  return [rule](const Options& options, const DataStats& stats, const State& state) {
    return std::make_unique<ResidualPredictor>(options, stats, state, rule(options));
  };
}

} // namespace vicinal
