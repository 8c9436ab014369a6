#pragma once

#include "base/choices.hpp"
#include "numeric/convergence.hpp"
#include "pipeline/cache.hpp"
#include "pipeline/predictor.hpp"
#include "pipeline/state.hpp"
#include "vicinal/model.hpp"

#include <functional>

namespace vicinal {

/// What a method's defaults and candidates may depend on.
struct DataStats {
  Index samples = 0;
  Index features = 0;
  Index classes = 0;
  Index largest_class = 0;
  bool non_negative = false;

  /// For defaults that do not depend on the data.
  static constexpr DataStats any(Index features = 1000) { return {1000, features, 10, 100}; }

  /// Few values are measurements in their own units; many are a picture, spectrum or embedding.
  [[nodiscard]] bool is_table() const { return features < 32; }
};

/// The user's settings, which are binding, and tuning's, which give way to limits.
struct Choices {
  Settings given;
  Settings suggested = {};
  /// By label. A class that is not here has 1.
  std::map<std::string, double> class_weights = {};
  /// Unless set, a model of flat rows has no probabilities, threshold or class weights. That spares
  /// the refits which they need.
  bool calibrated = true;
};

/// One run of a method on preprocessed samples.
struct Training {
  const Mat& samples;
  const Classes& classes;
  /// Plausible variations of some samples, which show what does not matter. There may be none.
  const Mat& augmented;
  const Classes& augmented_classes;
  Cache& cache;
  /// Whether the model may be asked to repair such rows.
  bool repairable = true;
  std::vector<SolverReport> solvers = {};

  void record(const std::string& solver, Convergence outcome);
};

/// Alternatives for tuning to compare with the best settings so far.
struct Stage {
  std::vector<Settings> candidates;
  /// The least fall in validation loss that is worth the change.
  double margin = 0;
  /// The stage is tried only where some class has this many samples.
  Index least_class_size = 0;
  /// The stage's candidates stand for the later stages'. If none wins, the search ends.
  bool scouts = false;
};
using Search = std::vector<Stage>;

/// What suits a method on some rows, in place of its own defaults and candidates.
struct Preset {
  Settings defaults = {};
  std::optional<Search> search = {};
};

/// Every combination of the values.
std::vector<Settings> grid(const std::map<std::string, std::vector<Value>>& values);

/// Lowers a default to what the data allows. A value that the user set is an error instead.
void limit(Option<int>& option, Index most, std::string_view reason);

/// Gives an automatic option its value.
void resolve(AnyOption& option, const Value& value);

/// The defaults and candidates of `power` and `scaling`.
void resolve_preprocessing(CommonOptions& options, const DataStats& stats);
Stage preprocessing_stage(const DataStats& stats);
Stage power_stage(const DataStats& stats);

void apply_choices(const Choices& choices, const Fields& fields, std::string_view method);
Settings values_of(const Fields& fields);
/// Picks out the settings that every method has.
CommonOptions common_options(const Settings& settings);

template <class Options> MethodInfo info_of(const std::string& summary, bool needs_labels) {
  MethodInfo info{Options::method, summary, needs_labels, {}};
  for (Options defaults; const AnyOption* option : defaults.fields()) {
    info.options.push_back(*option);
  }
  return info;
}

/// A method with its options' type erased.
struct Method {
  MethodInfo info;
  bool is_recogniser;
  /// Every option's value, as far as the statistics of the data decide it.
  std::function<Settings(const Choices&, const DataStats&)> resolve_defaults;
  std::function<Search(const Choices&, const DataStats&)> search;
  /// Also returns the options as they were used.
  std::function<std::pair<State, Settings>(const Choices&, const DataStats&, Training&)> learn;
  std::function<std::unique_ptr<Predictor>(const Settings&, const DataStats&, const State&)>
      make_predictor;
  std::function<std::pair<State, Settings>(const Settings&, const State&, Training&,
                                           const Indices&)>
      enroll;
};

/// What a method's source file supplies.
template <class Options> struct Recipe {
  std::string summary;
  bool needs_labels = true;
  /// Resolves automatic options, and checks the others against the data.
  std::function<void(Options&, const DataStats&)> resolve_defaults = [](auto&, auto&) {};
  /// Tuning tries the preprocessing and then these stages, unless there is a `search`.
  Search stages = {};
  std::function<Search(const Options&, const DataStats&)> search = {};
  std::function<State(Options&, Training&)> learn;
  /// Only `features` and `classes` of the statistics are known here.
  std::function<std::unique_ptr<Predictor>(const Options&, const DataStats&, const State&)>
      make_predictor;
  /// For a `Recogniser`: the earlier state with new samples added. The last argument gives each old
  /// class its new number, or -1 to remove it.
  std::function<State(Options&, const State&, Training&, const Indices&)> enroll = {};
};

template <class Options> Method make_method(const Recipe<Options>& recipe) {
  const auto resolved = [recipe](const Choices& choices, const DataStats& stats) {
    Options options;
    apply_choices(choices, options.fields(), Options::method);
    recipe.resolve_defaults(options, stats);
    resolve_preprocessing(options, stats);
    return options;
  };
  const auto options_from = [](const Settings& settings) {
    Options options;
    apply_choices({settings}, options.fields(), Options::method);
    return options;
  };
  return {info_of<Options>(recipe.summary, recipe.needs_labels),
          recipe.enroll != nullptr,
          [=](const Choices& choices, const DataStats& stats) {
            return values_of(resolved(choices, stats).fields());
          },
          [=](const Choices& choices, const DataStats& stats) {
            Search plain = recipe.stages;
            plain.insert(plain.begin(), preprocessing_stage(stats));
            return recipe.search ? recipe.search(resolved(choices, stats), stats) : plain;
          },
          [=](const Choices& choices, const DataStats& stats, Training& training) {
            Options options = resolved(choices, stats);
            training.cache.watch(options.fields());
            State state = recipe.learn(options, training);
            return std::pair(std::move(state), values_of(options.fields()));
          },
          [=](const Settings& settings, const DataStats& stats, const State& state) {
            return recipe.make_predictor(options_from(settings), stats, state);
          },
          [=](const Settings& settings, const State& earlier, Training& training,
              const Indices& renumbering) {
            Options options = options_from(settings);
            State state = recipe.enroll(options, earlier, training, renumbering);
            return std::pair(std::move(state), values_of(options.fields()));
          }};
}

} // namespace vicinal
