#pragma once

#include "numeric/matrix.hpp"
#include "pipeline/json.hpp"

namespace vicinal {

/// A byte for each share from 0 to 1.
std::string hexadecimal(const Row& shares);

/// Turns samples into small pictures or curves, a byte for each value, written in hexadecimal.
class Thumbnails {
public:
  /// `known` is the pictures' shape as the model has it. They are shrunk to that `side`.
  Thumbnails(const Dataset& data, std::optional<ImageShape> known, Index side = 64);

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

  Json description;

private:
  [[nodiscard]] Row span() const { return (high_ - low_).cwiseMax(1e-30F); }

  Row low_;
  Row high_;
  ImageShape from_;
  ImageShape to_;
};

} // namespace vicinal
