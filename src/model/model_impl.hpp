#pragma once

#include "model/pipeline.hpp"

namespace vicinal {

struct Model::Impl {
  Pipeline pipeline;
  Labels classes;
  Schema schema;
  FitReport report;

  static const Impl& of(const Model& model) { return *model.impl_; }
  /// All rows, once they are found fit for this model.
  [[nodiscard]] Indices query_rows(MatrixView samples) const;
};

/// Numbers the labels in order of first appearance, after the `names` already known, so that no
/// result depends on what the classes are called.
Classes number_classes(const Labels& labels, Labels& names);

/// Throws for a NaN or an infinity, with its place.
void require_finite(MatrixView samples);

} // namespace vicinal
