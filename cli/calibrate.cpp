#include "base/atomic_write.hpp"
#include "base/fail.hpp"
#include "commands.hpp"

namespace vicinal::cli {
namespace {

struct Calibrate {
  QueryFlags query;
  std::optional<double> false_alarms;
  std::string label;

  void add_to(CLI::App& command) {
    query.add_to(command, "The model file to write, which may be MODEL")->required();
    command.get_option("DATA")->required(false);
    command.add_option("--as", label, "Give every sample this label")->type_name("LABEL");
    command
        .add_option("--false-alarms", false_alarms,
                    "Set an inspector's threshold for this share of good samples; needs no DATA")
        ->type_name("RATE");
  }

  void run() {
    if (query.data.paths.empty() && !false_alarms) {
      fail<OptionError>("there is nothing to do: give DATA to calibrate on, or --false-alarms");
    }
    check_output(query.output, Output::model, query.data.inputs());
    const FileLock lock(query.output); // from reading the model to replacing it
    Model model = Model::load(query.model_path);
    if (false_alarms) {
      model = model.with_false_alarms(*false_alarms, query.flags.context());
    }
    if (!query.data.paths.empty()) {
      query.data.options.expected = expected_by(model);
      model = model.calibrate(query.data.read_as(label, model.method(), query.flags),
                              query.flags.context());
    }
    model.save(query.output);
    query.flags.say(task_of(model).notes);
    query.flags.say("saved " + printable(query.output) + "\n");
  }
};

} // namespace

void add_calibrate(CLI::App& app) {
  add_command<Calibrate>(app, "calibrate",
                         "Set probabilities and thresholds from labelled field samples",
                         "  vicinal calibrate library.vicinal our_lab/ -o library.vicinal\n"
                         "  vicinal calibrate parts.vicinal --false-alarms 0.01 -o parts.vicinal");
}

} // namespace vicinal::cli
