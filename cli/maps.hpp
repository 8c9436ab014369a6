#pragma once

#include "numeric/matrix.hpp"
#include "vicinal/dataset.hpp"

// Answers for the places of a map, as columns and as pictures.
namespace vicinal::cli {

/// Whether the output's name asks for a picture.
bool is_picture_name(const std::string& path);

/// ",x,y" for that sample, with empty cells if it is of no map.
std::string place_cells(const Dataset& batch, Index row);

/// Gathers each class's share at each place, batch by batch.
class MapPicture {
public:
  /// Throws unless the batch is of a map. Its rows are then numbered from what is returned.
  Index add_places(const Dataset& batch);
  void add_share(Index sample, Index of_class, float share) {
    shares_.push_back({sample, of_class, share});
  }

  /// A PNG with a colour for each class, and a legend. Any past the `classes` is grey, and unknown.
  [[nodiscard]] std::string of_classes(const Labels& classes) const;
  /// A PNG with a panel for each of the commonest classes.
  [[nodiscard]] std::string of_shares(const Labels& classes) const;

private:
  struct Share {
    Index sample;
    Index of_class;
    float share;
  };

  /// Each class that occurs with its mean share, the largest first.
  [[nodiscard]] std::vector<std::pair<double, Index>> commonest() const;

  std::vector<Place> places_;
  std::vector<Share> shares_;
};

} // namespace vicinal::cli
