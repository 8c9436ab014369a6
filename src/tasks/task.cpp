#include "tasks/task.hpp"

#include "base/fail.hpp"
#include "tasks/classify/classifier.hpp"
#include "tasks/inspect/inspector.hpp"
#include "tasks/regress/regressor.hpp"

namespace vicinal {
namespace {

const std::vector<TaskEntry>& all_tasks() {
  static const std::vector list{classify_entry(), inspect_entry(), regress_entry(), pls_entry()};
  return list;
}

} // namespace

std::unique_ptr<Task> make_task(const std::string& method) {
  Labels names;
  for (const TaskEntry& entry : all_tasks()) {
    for (const MethodInfo& info : entry.methods) {
      if (info.name == method) {
        auto task = entry.make();
        task->method = &info;
        return task;
      }
      names.push_back(info.name);
    }
  }
  fail<OptionError>("there is no method '", method, "'; choose from ", listed(names));
}

std::vector<MethodInfo> methods() {
  std::vector<MethodInfo> infos;
  for (const TaskEntry& entry : all_tasks()) {
    infos.insert(infos.end(), entry.methods.begin(), entry.methods.end());
  }
  return infos;
}

void Task::note_unheeded(const Choices& choices, const Labels& keys) {
  const Settings defaults = resolved({}, DataStats::any(kind->features));
  for (const std::string& key : keys) {
    if (choices.given.contains(key) && settings.at(key) != defaults.at(key)) {
      note(Note::Type::warning, key, "=", to_string(settings.at(key)), " has no effect on ",
           method->name, " with shape=", kind->shape);
    }
  }
}

Prepared Task::held() const {
  const Examples examples = kept();
  Prepared all{.borrowed = viewed(support.state.get("samples")),
               .classes = examples.classes,
               .rows = all_indices(examples.samples.rows())};
  std::ranges::transform(all.rows, std::back_inserter(all.names),
                         [&](Index i) { return examples.name_of(i); });
  return all;
}

Indices Task::blank_rows(const Mat& samples) const {
  return blanks_.get([&] {
    return support.has_classes() ? Blanks(kind->working, kept())
                                 : Blanks(kind->working, {samples.topRows(0), {}});
  })(samples);
}

std::optional<Message> Task::scale_mismatch(const MatRef& queries, float low, float high) const {
  constexpr Index looked_at = 64;
  // The ratios lie well within the 255 between bytes and shares, and well past any change of light.
  constexpr float too_large = 20;
  constexpr float too_small = 100;
  const auto some = queries.topLeftCorner(std::min(queries.rows(), looked_at), kind->layout.size());
  const Row sizes = some.array().isNaN().select(0, some.cwiseAbs()).rowwise().maxCoeff();
  const float size = quantile(sizes, 0.5F);
  const float usual = std::max(std::abs(low), std::abs(high));
  // A table's largest value may be far out, so only pictures can be too dark.
  if (size > too_large * usual || (kind->has_full_scale && too_small * sizes.maxCoeff() < usual)) {
    return Message(
        "these samples' values reach about ", size, ", and the training data's run from ", low,
        " to ", high, "; bring them to the same scale",
        kind->has_full_scale ? ". Picture files are scaled to 255, and arrays are not" : "");
  }
  return std::nullopt;
}

void Task::lacks(std::string_view ability) const {
  fail("a model of ", method->name, " does not offer ", ability,
       "; of the classifiers, lclrd and llc do");
}

Settings stored_options(const Task& task, const Json& stored, Index features) {
  Settings settings = settings_from_json(stored);
  std::erase_if(settings, [](const auto& entry) { return entry.second == Value(); });
  if (settings.size() < task.method->options.size()) {
    settings.merge(task.resolved({{}, settings}, DataStats::any(features)));
  }
  return settings;
}

void malformed(std::string_view part) {
  fail("the model's ", part, " is malformed; train it again");
}

} // namespace vicinal
