#include "base/atomic_write.hpp"
#include "base/fail.hpp"
#include "commands.hpp"

#include <fmt/format.h>

namespace vicinal::cli {
namespace {

struct Enroll {
  QueryFlags query;
  Labels unwanted;
  std::string label;
  Indices rows;

  void add_to(CLI::App& command) {
    query.add_to(command, "The model file to write; it may be MODEL")->required();
    command.get_option("DATA")->required(false);
    command.add_option("--as", label, "Give every sample this label")->type_name("LABEL");
    add_rows(command, rows, "Add only these samples of DATA, counted from 1");
    command
        .add_option("--remove", unwanted,
                    "Remove this class, or a sample that info --samples lists; may be repeated")
        ->type_name("NAME")
        ->allow_extra_args(false);
  }

  void run() {
    if (query.data.paths.empty() && unwanted.empty()) {
      fail<OptionError>("there is nothing to do: give DATA to add, or --remove");
    }
    check_output(query.output, Output::model, query.data.inputs());
    const FileLock lock(query.output); // from reading the model to replacing it
    Model model = Model::load(query.model_path);
    if (!query.data.paths.empty()) {
      query.data.options.expected = expected_by(model);
      query.data.options.expected->adds_categories = true;
      Dataset data = query.data.read_as(label, model.method(), query.flags);
      if (!rows.empty()) {
        keep_rows(data, rows_among(rows, data.samples.rows));
      }
      for (const std::string& name : unwanted) {
        if (std::ranges::count(data.labels, name) > 0) {
          fail<OptionError>("'", name,
                            "' is both added and removed; to replace a class, remove it first");
        }
      }
      keep_training_part(data, query.flags);
      model = model.enroll(data, query.flags.context());
      query.flags.say(task_of(model).notes);
    }
    if (!unwanted.empty()) {
      model = model.without(unwanted, query.flags.context());
      query.flags.say(task_of(model).notes);
    }
    model.save(query.output);
    query.flags.say(!task_of(model).info.names_classes
                        ? fmt::format("{}saved {}\n", describe(model), printable(query.output))
                        : fmt::format("saved {}, with {} classes: {}\n", printable(query.output),
                                      model.classes().size(), printable(listed(model.classes()))));
  }
};

} // namespace

void add_enroll(CLI::App& app) {
  add_command<Enroll>(
      app, "enroll", "Add, correct or remove a model's samples or classes",
      "  vicinal enroll faces.vicinal new_people/ -o faces.vicinal\n"
      "  vicinal enroll faces.vicinal 1.png 2.png --as s41 --remove s7 -o faces.vicinal");
}

} // namespace vicinal::cli
