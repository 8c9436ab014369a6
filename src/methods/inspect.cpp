// The options of inspection. Its work is in inspection/, since that depends on the kind of data.
#include "vicinal/inspect.hpp"

#include "methods/methods.hpp"

namespace vicinal {
namespace {

/// There is nothing to learn but the preprocessing.
class Unchanged : public Predictor {
public:
  [[nodiscard]] Mat scores(const MatRef& samples) const override { return samples.leftCols(0); }
  [[nodiscard]] Mat transform(const MatRef& samples) const override { return samples; }
};

} // namespace

Method inspect_method() {
  return make_method<InspectOptions>(
      {.summary = "good or faulty, and where, from good samples alone",
       .needs_labels = false,
       .resolve_defaults =
           [](InspectOptions& options, const DataStats& /*stats*/) {
             resolve(options.shape, "auto");
             resolve(options.power, 1.0);
           },
       .learn = [](const InspectOptions&, Training&) { return State(); },
       .make_predictor = [](const auto&, const auto&,
                            const auto&) { return std::make_unique<Unchanged>(); }});
}

} // namespace vicinal
