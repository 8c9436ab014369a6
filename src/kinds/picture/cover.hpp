#pragma once

#include "kinds/picture/edges.hpp"

#include <map>

namespace vicinal {

/// Finds the part of a picture that something else covers.
class CoverSearch {
public:
  /// The training planes are of that shape, and no lower than 0.
  CoverSearch(const std::vector<Plane>& planes, const ImageShape& shape);

  struct Cover {
    /// 1 where the picture can be seen, and 0 elsewhere.
    Plane visible;
    /// What tells the gate whether it is one.
    std::map<std::string, float> features;
    /// It is a patch of one value, whose extent is certain.
    bool is_blank = false;
  };
  [[nodiscard]] Cover operator()(const Plane& plane) const;

private:
  [[nodiscard]] std::optional<Plane> outside_blank(const Plane& plane) const;

  ImageShape shape_;
  Reduction reduction_;
  Edges edges_;
  Blur smooth_;
  Blur enlarge_;
  std::vector<Plane> some_planes_;
  Mat references_; // the training pictures' edges
  Mat energies_;   // their squares, summed in each cell
  Mat guesses_;    // a row of visible cells for each first guess
  Mat lengths_;    // of each reference under each guess
};

} // namespace vicinal
