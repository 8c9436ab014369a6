#include "pipeline/json.hpp"

namespace vicinal {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SolverReport, name, converged, iterations)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ImageShape, height, width, channels)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EncoderInfo, name, sha256, input, mean, deviation, features,
                                   patches, patch_lines, tile, output, has_class_token, layers,
                                   precision)

Json settings_to_json(const Settings& settings) {
  Json json = Json::object();
  for (const auto& [key, value] : settings) {
    json[key] = std::visit(
        []<class T>(const T& held) -> Json {
          if constexpr (std::is_same_v<T, std::monostate>) {
            return nullptr;
          } else {
            return held;
          }
        },
        value);
  }
  return json;
}

Settings settings_from_json(const Json& json) {
  Settings settings;
  for (const auto& [key, value] : json.items()) {
    settings[key] = value.is_null()             ? Value()
                    : value.is_boolean()        ? Value(value.get<bool>())
                    : value.is_number_integer() ? Value(value.get<int>())
                    : value.is_number()         ? Value(value.get<double>())
                                                : Value(value.get<std::string>());
  }
  return settings;
}

void to_json(Json& json, const FitReport& report) {
  json = {{"tuned", settings_to_json(report.tuned)},
          {"solvers", report.solvers},
          {"views", report.views},
          {"given", report.given},
          {"inferred", report.inferred}};
  if (report.validation_accuracy) {
    json["validation_accuracy"] = *report.validation_accuracy;
  }
}

void from_json(const Json& json, FitReport& report) {
  report.tuned = settings_from_json(json.at("tuned"));
  json.at("solvers").get_to(report.solvers);
  json.at("views").get_to(report.views);
  json.at("given").get_to(report.given);
  json.at("inferred").get_to(report.inferred);
  if (json.contains("validation_accuracy")) {
    report.validation_accuracy = json["validation_accuracy"].get<double>();
  }
}

void to_json(Json& json, const Units& units) {
  json = {{"values", units.values}, {"axis", units.axis}};
  if (units.background) {
    json["background"] = *units.background;
  }
}

void from_json(const Json& json, Units& units) {
  units = {json.at("values"), json.at("axis")};
  if (json.contains("background")) {
    units.background = std::clamp(json["background"].get<double>(), 0.0, 100.0);
  }
}

// A column of plain numbers, as most are, is an empty object.
void to_json(Json& json, const Column& column) {
  json = column == Column() ? Json::object()
                            : Json{{"categories", column.categories},
                                   {"offset", column.offset},
                                   {"decimal", std::string(1, column.decimal)},
                                   {"grouped", column.grouped},
                                   {"unit", column.unit},
                                   {"has_words", column.has_words}};
  if (column.gap_code != 0) {
    json["gap_code"] = column.gap_code;
  }
}

void from_json(const Json& json, Column& column) {
  column = {json.value("categories", Labels()),
            json.value("offset", 0.0),
            json.value("decimal", ".") == "," ? ',' : '.',
            json.value("grouped", false),
            json.value("unit", ""),
            json.value("has_words", false),
            json.value("gap_code", 0.0)};
}

void to_json(Json& json, const Schema& schema) {
  json = {{"feature_names", schema.feature_names},
          {"resized", schema.resized},
          {"label_type", schema.label_type},
          {"upright", schema.upright},
          {"mended", schema.mended},
          {"scales_shares", schema.scales_shares},
          {"channels", schema.channels},
          {"axis", schema.axis},
          {"variable", schema.variable},
          {"range", schema.range},
          {"whole_axis", schema.whole_axis},
          {"columns", schema.columns},
          {"source_columns", schema.source_columns},
          {"target", schema.target},
          {"targets", schema.targets},
          {"white", schema.white},
          {"deep_white", schema.deep_white},
          {"rate", schema.rate},
          {"window", schema.window},
          {"hop", schema.hop},
          {"frame", schema.frame},
          {"shortest", schema.shortest},
          {"channel_names", schema.channel_names},
          {"units", schema.units}};
  if (schema.encoder) {
    json["encoder"] = *schema.encoder;
  }
  if (schema.image) {
    json["image"] = *schema.image;
  }
  if (const auto& region = schema.region) {
    json["region"] = {{"box", {region->left, region->top, region->right, region->bottom}},
                      {"picture", region->picture},
                      {"mask", region->mask}};
  }
}

void from_json(const Json& json, Schema& schema) {
  json.at("feature_names").get_to(schema.feature_names);
  json.at("resized").get_to(schema.resized);
  json.at("label_type").get_to(schema.label_type);
  json.at("upright").get_to(schema.upright);
  json.at("mended").get_to(schema.mended);
  schema.scales_shares = json.value("scales_shares", false);
  schema.channels = json.value("channels", Index{0});
  json.at("axis").get_to(schema.axis);
  schema.variable = json.value("variable", "");
  schema.range = json.value("range", "");
  schema.whole_axis = json.value("whole_axis", std::vector<double>());
  schema.columns = json.value("columns", std::vector<Column>());
  schema.source_columns = json.value("source_columns", "");
  schema.target = json.value("target", "");
  schema.targets = json.value("targets", Labels());
  schema.white = json.value("white", 0.0);
  schema.deep_white = json.value("deep_white", 0.0);
  schema.rate = json.value("rate", 0.0);
  schema.window = json.value("window", Index{0});
  schema.hop = json.value("hop", Index{0});
  schema.channel_names = json.value("channel_names", Labels());
  schema.shortest = json.value("shortest", Index{0});
  schema.frame = json.value("frame", Index{0});
  json.at("units").get_to(schema.units);
  if (json.contains("encoder")) {
    schema.encoder = json["encoder"].get<EncoderInfo>();
  }
  if (json.contains("image")) {
    schema.image = json["image"].get<ImageShape>();
  }
  if (json.contains("region")) {
    const Json& region = json["region"];
    const std::array<Index, 4> box = region.at("box");
    schema.region = {box[0], box[1], box[2], box[3], region.at("picture"), region.at("mask")};
  }
}

} // namespace vicinal
