// The ways from data to a task.
#include "base/fail.hpp"
#include "base/image_shape.hpp"
#include "base/parallel.hpp"
#include "model/front_end.hpp"
#include "tasks/classify/classifier.hpp"
#include "vicinal/inspect.hpp"
#include "vicinal/lclrd.hpp"

namespace vicinal {
namespace {

/// Returns the data as the task got it.
Prepared fit_task(Task& task, const TrainingSet& data, Choices choices) {
  std::erase_if(choices.given, [](const auto& entry) {
    return to_string(entry.second) == "auto" && entry.first != "shape";
  });
  Settings all = choices.given;
  all.insert(choices.suggested.begin(), choices.suggested.end());
  try {
    task.settings = task.resolved({{}, all}, DataStats::any());
    Prepared prepared = prepare_to_fit(task, data, shape_asked(task.method->name, all));
    // What follows from the shape that was asked for must not follow from the one that was found.
    if (task.settings.contains("vote")) {
      choices.given["vote"] = task.settings.at("vote");
    }
    choices.given["shape"] = task.kind->shape;
    task.fit(prepared, choices);
    keep_given_rows(task, prepared);
    return prepared;
  } catch (const std::bad_alloc&) {
    fail("the fit ran out of memory; set tune=false, or ", memory_advice());
  }
}

} // namespace

std::string shape_asked(const std::string& method, const Settings& settings) {
  return to_string(make_task(method)->resolved({{}, settings}, DataStats::any()).at("shape"));
}

void read_for_fit(ReadOptions& options, const std::string& method, const Settings& settings) {
  const std::string shape = shape_asked(method, settings);
  options.shape = parse_image_shape(shape);
  options.inspection = make_task(method)->info.finds_faults;
  options.quantities = make_task(method)->info.learns_numbers;
  options.recordings =
      shape == "auto" || shape == "flat" ? std::nullopt : std::optional(shape == "recording");
  options.photographs = shape == "auto" || options.shape;
}

Model fit_with(const TrainingSet& data, const std::string& method, Choices choices,
               const Context& context) {
  const RunScope scope(context);
  auto task = make_task(method);
  fit_task(*task, data, std::move(choices));
  return Model::Impl::around(std::move(task));
}

Fit fit(const TrainingSet& data, const std::string& method, const Settings& settings,
        const Context& context) {
  const Model model = fit_with(data, method, {settings}, context);
  return {model, model.report()};
}

std::vector<Suspect> find_suspects(const TrainingSet& data, const Settings& settings,
                                   const Context& context, const std::string& method) {
  const RunScope scope(context);
  TrainingSet labelled = data;
  labelled.unlabelled.reset();
  std::ranges::replace(labelled.labels, data.unlabelled.value_or(""), "");
  const auto task = make_task(method.empty() ? method_for_suspects(labelled.labels) : method);
  auto suspects = task->suspects(fit_task(*task, labelled, {settings}));
  std::ranges::stable_sort(suspects, std::greater(), &Suspect::doubt);
  return suspects;
}

std::string method_for_suspects(const Labels& labels) {
  return std::ranges::adjacent_find(labels, std::not_equal_to()) == labels.end()
             ? InspectOptions::method
             : LclrdOptions::method;
}

std::vector<Index> suggest(const TrainingSet& data, Index count, const Settings& settings,
                           const Context& context) {
  const RunScope scope(context);
  const auto task = make_task(LclrdOptions::method);
  const CommonOptions options = common_options(task->resolved({settings}, DataStats::any()));
  TrainingSet pool = data;
  pool.unlabelled = data.unlabelled.value_or("");
  const Prepared prepared = prepare_to_fit(*task, pool, *options.shape);
  return suggest_among(*task->kind, prepared, count, *options.seed);
}

} // namespace vicinal
