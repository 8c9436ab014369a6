#pragma once

#include "pipeline/method.hpp"
#include "tools/evaluation/corrupt.hpp"
#include "tools/evaluation/splits.hpp"
#include "vicinal/model.hpp"

namespace vicinal {

struct Damage {
  std::optional<Corruption> corruption = {};
  bool training_too = true;
  /// A copy of the data that was damaged before it was encoded, to take the test samples from.
  const Dataset* test_source = nullptr;
};

/// One split's samples, damaged as asked. Every method is given the same ones.
struct Trial {
  Mat train;
  Mat test;
  Labels train_labels;
  Labels test_labels;
  Schema schema;
  Labels train_groups = {};
  /// Whether the test samples are a set of their own, and no draw from the same set as the others.
  bool is_given = true;
};

Trial make_trial(const Dataset& data, const Split& split, const Damage& damage, std::uint64_t seed);

/// Announces it if more than one test sample in twenty is also a training sample.
void warn_of_copies(const Trial& trial);

struct Run {
  double accuracy = 0;
  double fit_seconds = 0;
  double predict_seconds = 0;
  FitReport report = {};
  /// For each class, how many test samples were named rightly, and how many there were.
  std::map<std::string, std::pair<double, double>> by_class = {};
  /// The mean over the classes of that share.
  double balanced_accuracy = 0;
  /// For each test sample.
  std::vector<bool> right = {};
  /// What the model took its samples for.
  std::string shape = {};
  /// A regressor's figures, in place of the accuracies.
  struct Errors {
    std::string target;
    double rmse;
    double r2;
  };
  std::vector<Errors> errors = {};
  /// An inspector's figure, if both good and faulty samples were tested.
  std::optional<double> auroc = {};
};

Run run_trial(const Trial& trial, const std::string& method, const Choices& choices,
              const Context& context);

struct Spread {
  double mean;
  /// The sample standard deviation; 0 for one value.
  double deviation;
};

Spread spread_of(const std::vector<double>& values);

} // namespace vicinal
