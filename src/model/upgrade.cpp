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

/// The gate had no names.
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

/// The coefficients that release 0.4 gave to every file that lacked them.
Json released_coefficients(bool of_signals) {
  constexpr const char* pictures = R"(
      {"edges.noise":-1.49, "edges.residual":-1.06, "familiarity":0.42,
      "given.noise":-0.41, "mending":0.03, "mending.area":0.5, "mending.edges":-0.22,
      "mending.energy":0.02, "mending.likeness":-0.94, "mending.noise":0.11,
      "mending.outline":0.64, "mending.values":-0.39, "outline.noise":-0.94,
      "outline.residual":-0.92, "registering":0.32, "registering.distance":-0.49,
      "registering.edges":0.12, "registering.gain":3.8, "registering.noise":-0.97,
      "registering.outline":0.2, "residual":-2.62, "uncovering":1.07,
      "uncovering.area":-0.73, "uncovering.edges":1.29, "uncovering.energy":-2.31,
      "uncovering.likeness":-1.55, "uncovering.noise":-0.64, "uncovering.values":-0.22,
      "values.noise":0.52, "values.residual":-1.05})";
  constexpr const char* signals = R"(
      {"bands.noise":-0.62, "curvature.noise":-1.47, "familiarity":0.84,
      "given.noise":-0.76, "levelling":-0.02, "levelling.area":-1.46,
      "levelling.distance":-0.94, "levelling.energy":-1.09, "levelling.gain":0.71,
      "levelling.misfit":-1.31, "levelling.noise":2.47, "levelling.overlap":0.18,
      "mending":-1.43, "mending.area":-0.54, "mending.distance":-0.59,
      "mending.energy":0.08, "mending.gain":-0.56, "mending.misfit":0.84,
      "mending.noise":-0.2, "mending.overlap":-1.26, "peaks.noise":0.42,
      "registering":-0.43, "registering.distance":-1.04, "registering.gain":0.95,
      "registering.noise":-0.1, "residual":-1.82, "slopes.noise":0.8,
      "standardised.noise":-0.1, "texture.noise":0.49, "values.noise":1.87})";
  return Json::parse(of_signals ? signals : pictures);
}

/// A regressor had one target, no slope in the field, and one width of interval.
void quantities_to_format_7(State& state) {
  const State old = std::exchange(state, {});
  for (const auto& [name, values] : old.arrays()) {
    const bool is_usual = name.ends_with("/usual") && values->rows() == 1 && values->cols() < 5;
    state.put(name, is_usual ? hstack(*values, Mat::Ones(1, 5 - values->cols())) : *values);
  }
  const Mat& numbers = old.get("numbers", 1, State::some);
  state.put("learned_numbers", numbers);
  state.put("growths", Mat{{0}});
  state.put("optimism", Mat{{1 + 5 / static_cast<float>(numbers.size())}});
  state.put("ridge/novelty_standards", Mat{{0}, {0.5F}}); // its familiarity was 1 / (1 + variance)
}

/// A voter becomes a member, and its exponents become the gate's coefficients.
void to_format_7(Json& description, State& state) {
  if (state.has("ledger")) { // it kept nothing of the groups' names
    const Mat lines = state.get("ledger", State::some, 3);
    state = state.without({"ledger"});
    state.put("ledger", hstack(lines, Mat::Constant(lines.rows(), 2, -1)));
  }
  if (state.has("untested_reach")) {
    const Mat radius = state.get("untested_reach", 1, 1);
    state = state.without({"untested_reach"});
    state.put("one_shot_radius", radius);
  }
  if (description.at("method") == "regress" || description.at("method") == "pls") {
    quantities_to_format_7(state);
  }
  if (!description.contains("gate") || !description.contains("views")) {
    return;
  }
  Json& gate = description["gate"];
  gate["usual_lead"] = 0;
  gate.at("log_penalties")["despiking"] = 1e6;
  Json coefficients = released_coefficients(description.at("options").at("shape") == "signal");
  coefficients.update(gate.at("coefficients"));
  coefficients["ridge.excess"] = -5;
  if (description["views"].at("values").at("usual_misfit") < 1.001e-3) { // none had been measured
    coefficients.update({{"values.residual", 0}, {"edges.residual", 0}, {"outline.residual", 0}});
  }
  gate["coefficients"] = coefficients;
  const State old = state;
  state = old.without({"ridge/alone", "shortcut", "usual_misfits"});
  for (const auto& [name, values] : old.arrays()) {
    if (name.starts_with("ridge/") && name.ends_with("/weight")) {
      state = state.without({name.c_str()});
      description["views"][name.substr(0, name.rfind('/'))] = {
          {"weight", std::max(old.get(name, 1, 1)(0, 0), 1e-12F)},
          {"tuned", Json::object()},
          {"usual_familiarity", 1},
          {"usual_misfit", 1}};
    }
  }
  if (old.has("value_range")) { // the method knows strangers
    const float alone =
        old.has("ridge/alone") ? std::clamp(old.get("ridge/alone", 1, 1)(0, 0), 0.0F, 1.0F) : 1;
    const Mat usual = old.has("usual_misfits") ? old.get("usual_misfits", 1, 2) : Mat{{0, 1e30F}};
    state.put("usual_misfits",
              hstack(usual, Mat{{gate.value("lenient", false) ? 1.0F : 0.0F, alone}}));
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
  if (format < 7) {
    to_format_7(description, state);
  }
}

} // namespace vicinal
