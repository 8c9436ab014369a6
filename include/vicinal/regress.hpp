#pragma once

#include "vicinal/option.hpp"

namespace vicinal {

/// What parts the values of several targets in a label, as in "3.2;;0.41". An empty one is a gap.
inline constexpr char between_targets = ';';

/// Learns a number or several, which each label spells. See `Model::estimate`.
struct RegressOptions : CommonOptions {
  static constexpr const char* method = "regress";
};

/// Partial least squares, the field's baseline for that.
struct PlsOptions : CommonOptions {
  static constexpr const char* method = "pls";

  Option<int> n_components{"n_components", automatic, between(1, 200),
                           "latent variables; auto is the best of up to 15, by 5 folds"};

  Fields fields() { return join(CommonOptions::fields(), {&n_components}); }
};

} // namespace vicinal
