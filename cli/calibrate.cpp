#include "base/atomic_write.hpp"
#include "commands.hpp"

namespace vicinal::cli {
namespace {

struct Calibrate {
  QueryFlags query;

  void add_to(CLI::App& command) {
    query.add_to(command, "The model file to write, which may be MODEL")->required();
  }

  void run() {
    check_output(query.output, Output::model, query.data.inputs());
    const FileLock lock(query.output); // from reading the model to replacing it
    Model model = Model::load(query.model_path);
    query.data.options.expected = expected_by(model);
    const Dataset data = query.data.read_for(model.method(), query.flags);
    model = model.calibrate(data, query.flags.context());
    model.save(query.output);
    query.flags.say(task_of(model).notes);
    query.flags.say("saved " + printable(query.output) + "\n");
  }
};

} // namespace

void add_calibrate(CLI::App& app) {
  add_command<Calibrate>(app, "calibrate",
                         "Set probabilities and thresholds from labelled field samples",
                         "  vicinal calibrate library.vicinal our_lab/ -o library.vicinal");
}

} // namespace vicinal::cli
