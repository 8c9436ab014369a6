// Gathers the figures that quantities.js draws.
#include "model/front_end.hpp"
#include "tools/pages/page.hpp"

namespace vicinal {

std::string html_quantities(const Model& model, const Dataset& data, const std::string& title,
                            const Context& context) {
  const Row known = data.labels.empty() ? Row() : task_of(model).numbers_in(data);
  Json samples = Json::array();
  for (Index i = 0; const Estimate& one : model.estimate(data.samples, 0.9, {}, context)) {
    samples.push_back({{"name", shown_name(data, i)},
                       {"known", known.size() > 0 ? Json(known[i]) : Json()},
                       {"value", one.value},
                       {"low", one.low},
                       {"high", one.high}});
    ++i;
  }
  return html_page(
      "",
#include "quantities.js.inc"
      , {{"title", title}, {"samples", samples}, {"validationError", model.validation_error()}});
}

} // namespace vicinal
