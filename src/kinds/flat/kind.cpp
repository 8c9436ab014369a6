// Values in no known order, such as a table's or an embedding's.
#include "kinds/kinds.hpp"
#include "kinds/ridge_views.hpp"

namespace vicinal {
namespace {

class FlatKind : public Kind {
public:
  explicit FlatKind(const KindRequest& request)
      : Kind(request), is_encoded_(request.schema.encoder.has_value()) {}

  /// An encoder's rows are known to show classes. Others may be anything, such as genes or words.
  [[nodiscard]] float one_shot_radius(Index classes) const override {
    const float usual = DataStats{.features = features}.is_table() ? 0.9F : 1.6F;
    return is_encoded_ ? widest_one_shot_radius : std::min(Kind::one_shot_radius(classes), usual);
  }

  /// Whether the columns share their units is for left-out samples to show.
  [[nodiscard]] std::vector<View> views(const State& /*kept*/) const override {
    return {{"values", features},
            standardised_view(1),
            distances_view(1),
            ranks_view(1.6F, features),
            ranks_view(1, features, Use::quantities)};
  }

private:
  bool is_encoded_;
};

} // namespace

const KindEntry flat_entry{
    [](const MatRef&, const Schema&) { return std::optional(Guess{"flat", Odds::likely}); },
    [](const KindRequest& request) -> std::shared_ptr<const Kind> {
      return request.shape == "flat" ? std::make_shared<FlatKind>(request) : nullptr;
    }};

} // namespace vicinal
