// Values in no known order, such as a table's or an embedding's.
#include "kinds/kinds.hpp"
#include "kinds/ridge_views.hpp"

namespace vicinal {
namespace {

class FlatKind : public Kind {
public:
  explicit FlatKind(const KindRequest& request) : Kind(request) {
    // An encoder's rows are known to show classes. Others may be anything, such as genes or words.
    if (!request.schema.encoder) {
      one_shot_radius = DataStats{.features = features}.is_table() ? 0.9F : 1.6F;
    }
  }

  /// Whether the columns share their units is for left-out samples to show.
  [[nodiscard]] std::vector<View> views(const State& /*kept*/) const override {
    return {{"values", features},
            standardised_view(1),
            distances_view(1),
            ranks_view(1.6F, features),
            ranks_view(1, features, Use::quantities)};
  }
};

} // namespace

const KindEntry flat_entry{
    [](const MatRef&, const Schema&) { return std::optional(Guess{"flat", Odds::likely}); },
    [](const KindRequest& request) -> std::shared_ptr<const Kind> {
      return request.shape == "flat" ? std::make_shared<FlatKind>(request) : nullptr;
    }};

} // namespace vicinal
