#pragma once

#include "vicinal/context.hpp"
#include "vicinal/dataset.hpp"
#include "vicinal/option.hpp"

#include <concepts>
#include <filesystem>
#include <iosfwd>
#include <memory>

namespace vicinal {

struct SolverReport {
  std::string name;
  bool converged = true;
  int iterations = 0;
};

/// What a fit chose, and how its solvers ended.
struct FitReport {
  /// The options that tuning compared, at the values that it kept.
  Settings tuned;
  /// The accuracy of that choice on held-out training samples. Slightly optimistic.
  std::optional<double> validation_accuracy;
  std::vector<SolverReport> solvers;

  [[nodiscard]] bool converged() const;
};

/// A fitted model. It never changes, so copies are cheap and any number of threads may use one.
class Model {
public:
  struct Impl;
  explicit Model(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}

  static Model load(const std::filesystem::path& path);
  static Model load(std::istream& stream);
  /// Replaces the file in one step: a failed save leaves the old one whole.
  void save(const std::filesystem::path& path) const;
  void save(std::ostream& stream) const;

  [[nodiscard]] Labels predict(MatrixView samples, const Context& context = {}) const;
  /// A column for each of `classes()`. The largest wins.
  [[nodiscard]] Matrix scores(MatrixView samples, const Context& context = {}) const;
  /// The method's own representation: codes, projections or hidden units.
  [[nodiscard]] Matrix transform(MatrixView samples, const Context& context = {}) const;

  [[nodiscard]] const std::string& method() const;
  /// Every option, at the value that the fit used.
  [[nodiscard]] const Settings& settings() const;
  [[nodiscard]] const FitReport& report() const;
  /// In order of first appearance in the training data.
  [[nodiscard]] const Labels& classes() const;
  [[nodiscard]] Index n_features() const;
  [[nodiscard]] const Schema& schema() const;
  /// The learned arrays by name, such as "atoms". They live as long as the model.
  [[nodiscard]] std::map<std::string, MatrixView> arrays() const;

private:
  std::shared_ptr<const Impl> impl_;
};

struct Fit {
  Model model;
  FitReport report;
};

/// Fits the method of that name.
Fit fit(const TrainingSet& data, const std::string& method = "lclrd", const Settings& settings = {},
        const Context& context = {});

/// Fits the method that the options struct belongs to.
template <std::derived_from<CommonOptions> Options>
Fit fit(const TrainingSet& data, Options options, const Context& context = {}) {
  Settings settings;
  for (const AnyOption* option : options.fields()) {
    if (option->is_set()) {
      settings[option->key()] = option->value();
    }
  }
  return fit(data, Options::method, settings, context);
}

struct MethodInfo {
  std::string name;
  std::string summary;
  bool needs_labels = true;
  /// At their defaults.
  std::vector<AnyOption> options;
};

std::vector<MethodInfo> methods();

std::string version();

} // namespace vicinal
