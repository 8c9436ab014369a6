#pragma once

#include "vicinal/model.hpp"

#include <nlohmann/json.hpp>

// The JSON forms of a model's description. The model file holds them, so they must not change.
namespace vicinal {

using Json = nlohmann::json;

Json settings_to_json(const Settings& settings);
Settings settings_from_json(const Json& json);
void to_json(Json& json, const FitReport& report);
void from_json(const Json& json, FitReport& report);
void to_json(Json& json, const Units& units);
void from_json(const Json& json, Units& units);
void to_json(Json& json, const Column& column);
void from_json(const Json& json, Column& column);
void to_json(Json& json, const Schema& schema);
void from_json(const Json& json, Schema& schema);

} // namespace vicinal
