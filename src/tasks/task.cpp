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

Indices Task::blank_rows(const Mat& samples) const {
  return blanks_.get([&] {
    return support.has_classes() ? Blanks(kind->working, kept())
                                 : Blanks(kind->working, {samples.topRows(0), {}});
  })(samples);
}

void Task::lacks(std::string_view ability) const {
  fail(ability, " needs a model of lclrd or llc, and this one is of ", method->name);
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
