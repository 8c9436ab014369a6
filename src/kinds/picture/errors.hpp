#pragma once

#include "numeric/plane.hpp"
#include "solvers/coding/robust_fit.hpp"

#include <map>

namespace vicinal {

/// The robust fit of pictures. The training planes are of that shape, and no lower than 0.
class PictureFit {
public:
  /// Pixels show errors as thin as a scratch.
  static PictureFit of_pixels(const std::vector<Plane>& planes, const ImageShape& shape);
  /// Edges show what covers a part of the picture, under any light.
  static PictureFit of_edges(const std::vector<Plane>& planes, const ImageShape& shape);

  struct Found {
    /// For each picture: 0 at the errors and 1 elsewhere, and the first channel of its fit.
    std::vector<Plane> sound;
    std::vector<Plane> fits;
    /// The errors' share of the area and of the energy, and how like their fit they are.
    std::map<std::string, Row> features;
  };
  [[nodiscard]] Found operator()(const std::vector<Plane>& planes) const;

private:
  using Describe = std::function<Row(const Plane&)>;
  PictureFit(const std::vector<Plane>& planes, const ImageShape& shape, const ImageShape& grid,
             Describe describe, ErrorModel errors);
  [[nodiscard]] Mat rows_of(const std::vector<Plane>& planes) const;

  ImageShape grid_;
  Describe describe_;
  Blur enlarge_;
  RobustFit fit_;
};

} // namespace vicinal
