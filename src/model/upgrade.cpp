#include "model/upgrade.hpp"

#include "numeric/units.hpp"
#include "vicinal/limits.hpp"

#include <utility>

namespace vicinal {
namespace {

/// A model had one view, of values in no known order.
void to_format_2(Json& description) {
  description.at("options")["shape"] = "flat";
  description["views"]["values"] = {{"weight", 1}, {"usual_familiarity", 1}, {"usual_misfit", 1}};
  description.at("schema").update({{"upright", false}, {"mended", false}, {"axis", Json::array()}});
  description.at("report")["views"] = {{"values", 1}};
  description["asked"] = {
      {"options", Json::object()}, {"class_weights", Json::object()}, {"samples", 0}};
}

/// The gate had no names, and takes today's coefficients.
void to_format_3(Json& description, State& state) {
  description["gate"] = {
      {"coefficients", Json::object()}, {"log_penalties", Json::object()}, {"lenient", true}};
  const bool is_signal = description.at("options").at("shape") == "signal";
  const Labels corrections{"registering", is_signal ? "levelling" : "uncovering"};
  const auto penalties = description.value("cautions", std::vector<float>());
  for (std::size_t k = 0; k < std::min(penalties.size(), corrections.size()); ++k) {
    description["gate"]["log_penalties"][corrections[k]] = penalties[k];
  }
  description["names"] = Json::array();
  if (description.at("schema").contains("encoder")) {
    description["schema"]["encoder"]["patches"] = 0;
  }
  description.at("report").update(
      {{"given", state.has("ledger") ? state.get("ledger").rows() : 0}, {"inferred", 0}});
  Units units;
  if (!description.at("schema").at("axis").empty() && state.has("kept/samples")) {
    units.background = usual_background(state.get("kept/samples", State::some, State::some));
  }
  description["schema"]["units"] = units;
  // Only the values' tuning was reported.
  for (Json& view : description.at("views")) {
    view["tuned"] = Json::object();
  }
  description["views"].at("values")["tuned"] = description.at("report").at("tuned");
  state = state.without(
      {"kept/roughness", "kept/spike_limits", "kept/longest_level", "kept/usual_grain"});
  if (state.has("kept/background") && state.get("kept/background").hasNaN()) {
    state = state.without({"kept/background"});
  }
}

void to_format_4(Json& description, State& state) {
  if (!description.contains("working_size")) { // pictures were kept at their own size
    description["working_size"] = {limits::features, limits::features};
  }
  if (description.at("options").at("shape") == "signal") { // a stack's lines were no channels
    description.at("schema").erase("image");
  }
  if (description.at("method") == "lclrd") {
    description["options"]["vote"] = false;
  }
  if (description.at("method") == "inspect") { // it knew no groups
    const Index count = state.get("kept/samples").rows();
    state.put("kept/classes", Classes{Indices(count), 1});
    state.put("kept/groups", Classes{all_indices(count), count});
  }
}

void to_format_6(Json& description, State& state) {
  if (description.at("method") == "inspect") { // a view had learned one array
    const State old = std::exchange(state, {});
    for (const auto& [name, values] : old.arrays()) {
      state.put(name.starts_with("errors/") ? name + "/sums" : name, *values);
    }
  }
  if (Json& schema = description.at("schema"); schema.contains("encoder")) {
    Json& encoder = schema["encoder"];
    encoder.update({{"patch_lines", encoder.at("patches")},
                    {"tile", encoder.at("input")},
                    {"output", 0},
                    {"has_class_token", true},
                    {"layers", 12},
                    {"precision", 32}});
  }
}

} // namespace

void upgrade(Json& description, State& state, int format) {
  if (format < 2) {
    to_format_2(description);
  }
  if (format < 3) {
    to_format_3(description, state);
  }
  if (format < 4) {
    to_format_4(description, state);
  }
  if (format < 6) {
    to_format_6(description, state);
  }
}

} // namespace vicinal
