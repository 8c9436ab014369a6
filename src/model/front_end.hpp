#pragma once

#include "base/lazy.hpp"
#include "tasks/answers.hpp"
#include "vicinal/read.hpp"

#include <any>

// What the command, Python and the tools need of a model, beyond the public API.
namespace vicinal {

struct __attribute__((visibility("hidden"))) Model::Impl {
  std::unique_ptr<const Task> task;
  /// Under their names in the model file.
  State arrays;
  /// Where readers keep the model's encoder open. A revised model shares it.
  std::shared_ptr<Lazy<std::any>> encoder;

  static const Impl& of(const Model& model) { return *model.impl_; }
  /// Throws unless the task's arrays are finite.
  static Model around(std::unique_ptr<Task> task, std::shared_ptr<Lazy<std::any>> encoder = {});
};

inline const Task& task_of(const Model& model) { return *Model::Impl::of(model).task; }

class Inspector;
/// Throws unless the model's task is one.
const Inspector& inspector_in(const Model& model);

/// `fit`, where tuning also leaves the suggested options alone, but they give way to the data's
/// limits.
Model fit_with(const TrainingSet& data, const std::string& method, Choices choices,
               const Context& context);

/// The `shape` of that fit, which may be "auto".
std::string shape_asked(const std::string& method, const Settings& settings);
/// Has pictures read as that fit wants them: in its `shape`, or for it to find one.
void read_for_fit(ReadOptions& options, const std::string& method, const Settings& settings);

/// Without two classes, samples can only be inspected.
std::string method_for_suspects(const Labels& labels);

/// A regressor's answers as estimates with intervals.
std::vector<Estimate> estimates_in(const Model& model, const Answers& found, double coverage);

Answers answers(const Model& model, MatrixView samples, const Question& question,
                const Context& context);

} // namespace vicinal
