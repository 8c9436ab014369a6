#pragma once

#include "base/lazy.hpp"
#include "base/message.hpp"
#include "pipeline/method.hpp"
#include "vicinal/read.hpp"

#include <any>

// What the command and Python need of a model, beyond the public API.
namespace vicinal {

struct InputKind;
struct Pipeline;

/// `fit`, where tuning also leaves the suggested options alone, but they give way to the data's
/// limits.
Fit fit_with(const TrainingSet& data, const std::string& method, Choices choices,
             const Context& context);

/// Has pictures read as that fit wants them: in its `shape`, or for it to find one.
void read_for_fit(ReadOptions& options, const std::string& method, const Settings& settings);

/// Where readers keep the model's encoder open.
const Lazy<std::any>& encoder_of(const Model& model);

/// Those of the model's report, with their types and hints.
const std::vector<Note>& notes_of(const Model& model);

/// What to say if the threshold for that rate may reject markedly more.
std::vector<Note> doubts_about(const Model& model, double false_rejection_rate);

/// What to say if the samples are plainly unlike the training data. A `familiarity` that is not
/// known is NaN.
std::vector<Note> mismatch_notes(const Model& model, MatrixView samples,
                                 const std::vector<float>& familiarity,
                                 std::optional<double> reject = {});

/// Whether an inspector takes that label for "good".
bool means_good(const std::string& label);
/// The score below which it answers "faulty".
float alarm_threshold(const Model& model);

struct Answers {
  Indices winners;
  std::vector<float> familiarity;
  /// The probability of the best class, if all were to be assessed.
  std::vector<float> confidence;
};

// These two hold no more than a batch's scores, however many the classes.
Answers answers(const Model& model, MatrixView samples, bool assess_all, const Context& context);
Matrix familiarities(const Model& model, MatrixView samples, const Context& context);

/// A warning, if some spectra are explained much better by several classes than by one.
std::vector<Note> mixture_notes(const Model& model, MatrixView samples,
                                const std::function<std::string(Index)>& name_of,
                                const Context& context);

/// A signal as it was unmixed, and by class what each substance adds to it.
struct Parts {
  Row signal;
  std::map<Index, Row> curves;
  Row shares;
};
Parts parts_of(const Model& model, const Row& signal);

/// For those who show why a model answers as it does.
const Pipeline& pipeline_of(const Model& model);
const InputKind& input_of(const Model& model);

} // namespace vicinal
