#pragma once

#include "numeric/matrix.hpp"
#include "pipeline/json.hpp"

namespace vicinal {

/// Turns samples into small pictures or curves, a byte for each value, written in hexadecimal.
class Thumbnails {
public:
  /// `known` is the pictures' shape as the model has it.
  Thumbnails(const Dataset& data, std::optional<ImageShape> known);

  [[nodiscard]] std::string sample(const Row& values) const {
    return encoded((values.head(low_.size()) - low_).cwiseQuotient(span()));
  }
  /// No error is half way up.
  [[nodiscard]] std::string errors(const Row& values) const {
    return encoded(values.head(low_.size()).cwiseQuotient(span()).array() / 2 + 0.5F);
  }
  /// An atom of unit length has lost its brightness, so it fills the range.
  [[nodiscard]] std::string atom(const Row& values, bool has_scale) const;
  /// Each share is from 0 to 1.
  [[nodiscard]] std::string encoded(const Row& shares) const;

  /// One sample in full detail: a "picture", which is from its file if that is at hand; a "curve"
  /// on its own scale; or a table's "cells".
  [[nodiscard]] Json sharp(const Dataset& data, Index row) const;

  Json description;

private:
  [[nodiscard]] Row span() const { return (high_ - low_).cwiseMax(1e-30F); }

  Row low_;
  Row high_;
  ImageShape from_;
  ImageShape to_;
  bool is_picture_;
  float brightest_; // as a share of the range
};

} // namespace vicinal
