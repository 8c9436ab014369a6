#include "pipeline/method.hpp"

#include "base/fail.hpp"

namespace vicinal {

/// The least fall in validation loss that is worth other preprocessing.
constexpr double preprocessing_margin = 0.003;

void Training::record(const std::string& solver, Convergence outcome) {
  const auto known = std::ranges::find(solvers, solver, &SolverReport::name);
  if (known != solvers.end()) {
    outcome.merge({known->converged, known->iterations});
    solvers.erase(known);
  }
  solvers.push_back({solver, outcome.converged, outcome.iterations});
}

std::vector<Settings> grid(const std::map<std::string, std::vector<Value>>& values) {
  std::vector<Settings> combinations(1);
  for (const auto& [key, alternatives] : values) {
    std::vector<Settings> extended;
    for (const Settings& partial : combinations) {
      for (const Value& value : alternatives) {
        extended.emplace_back(partial)[key] = value;
      }
    }
    combinations = std::move(extended);
  }
  return combinations;
}

void limit(Option<int>& option, Index most, std::string_view reason) {
  most = std::max<Index>(most, 1);
  if (*option <= most) {
    return;
  }
  if (option.is_set()) {
    fail(option.key(), "=", *option, " is too many for this data: the limit is ", most, ", ",
         reason);
  }
  option.suggest(static_cast<int>(most));
}

void resolve(AnyOption& option, const Value& value) {
  if (std::holds_alternative<std::monostate>(option.value())) {
    option.suggest(value);
  }
}

void resolve_preprocessing(CommonOptions& options, const DataStats& stats) {
  resolve(options.shape, "flat");
  resolve(options.power, 1.0);
  resolve(options.scaling, stats.is_table() ? "standard" : "unit");
}

Stage preprocessing_stage(const DataStats& stats) {
  Stage stage{grid({{"power", {1.0}}, {"scaling", {"unit", "standard"}}}), preprocessing_margin};
  if (stats.non_negative) {
    stage.candidates.push_back(
        {{"power", 0.5}, {"scaling", stats.is_table() ? "standard" : "unit"}});
  }
  return stage;
}

Stage power_stage(const DataStats& stats) {
  return {grid({{"power", {stats.non_negative ? 0.5 : 1.0}}}), preprocessing_margin};
}

void apply_choices(const Choices& choices, const Fields& fields, std::string_view method) {
  const auto field = [&](const std::string& key) -> AnyOption& {
    std::vector<std::string> keys;
    for (AnyOption* option : fields) {
      if (option->key() == key) {
        return *option;
      }
      keys.push_back(option->key());
    }
    fail<OptionError>(method, " has no option '", key, "'; it has ", listed(keys));
  };
  for (const auto& [key, value] : choices.given) {
    field(key).set(value);
  }
  for (const auto& [key, value] : choices.suggested) {
    field(key).suggest(value);
  }
}

Settings values_of(const Fields& fields) {
  Settings values;
  for (const AnyOption* option : fields) {
    values[option->key()] = option->value();
  }
  return values;
}

CommonOptions common_options(const Settings& settings) {
  CommonOptions options;
  for (AnyOption* option : options.fields()) {
    option->set(settings.at(option->key()));
  }
  return options;
}

} // namespace vicinal
