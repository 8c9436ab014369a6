#include "base/fail.hpp"
#include "commands.hpp"
#include "model/tensor_file.hpp"
#include "pipeline/json.hpp"
#include "pipeline/selection/groups.hpp"

#include <fmt/format.h>

namespace vicinal::cli {
namespace {

struct Description {
  Json json;
  std::string text;

  void add_common(Index features, const Labels& classes, const Schema& schema) {
    json.update({{"n_features", features},
                 {"n_classes", classes.size()},
                 {"classes", classes},
                 {"schema", schema}});
    text += fmt::format("features: {}", features);
    if (schema.image) {
      text += fmt::format(" ({}x{}, {}{})", schema.image->width, schema.image->height,
                          schema.image->channels == 1 ? "grey" : "colour",
                          schema.resized ? ", resized" : "");
    } else if (!schema.axis.empty()) {
      const auto spaced = [](const std::string& unit) {
        return unit.empty() ? unit : " " + printable(unit);
      };
      text +=
          fmt::format(" (an axis from {:g} to {:g}{}){}", schema.axis.front(), schema.axis.back(),
                      spaced(schema.units.axis), spaced(schema.units.values));
      text += schema.range.empty() ? "" : "\nrange: " + printable(schema.range);
      text += schema.variable.empty() ? "" : "\nvariable: " + printable(schema.variable);
    } else if (!schema.feature_names.empty()) {
      text += fmt::format(" ({})", printable(listed(schema.feature_names, 12)));
    }
    if (schema.encoder) {
      const EncoderInfo& encoder = *schema.encoder;
      text +=
          fmt::format("\nencoder: {} at {}x{}, with {} of the features", printable(encoder.name),
                      encoder.input.width, encoder.input.height, encoder.features);
    }
    text += fmt::format("\nclasses: {}{}\n", classes.size(),
                        classes.empty() ? "" : " (" + printable(listed(classes, 12)) + ")");
  }
};

Description describe_model(const Model& model) {
  Description about{{{"method", model.method()},
                     {"options", settings_to_json(model.settings())},
                     {"report", model.report()}},
                    fmt::format("method: {}\n", model.method())};
  about.add_common(model.n_features(), model.classes(), model.schema());
  if (model.is_inspector()) {
    about.json["threshold"] = model.alarm_threshold();
  }
  about.text += fmt::format("options: {}\n{}", spelled_out(model.settings()), describe(model));
  return about;
}

Description describe_data(Reading read) {
  Dataset& data = read.data;
  std::ranges::transform(read.notes, data.notes.begin(),
                         [](const Note& note) { return worded(note.message); });
  Labels names;
  std::vector<std::size_t> sizes;
  for (const Indices& members : number_classes(data.labels, names).members()) {
    sizes.push_back(members.size());
  }
  const auto values = mapped(MatrixView(data.samples));
  Description about{{{"n_samples", data.samples.rows},
                     {"class_sizes", sizes},
                     {"min", values.minCoeff()},
                     {"max", values.maxCoeff()},
                     {"notes", data.notes}},
                    fmt::format("samples: {}\n", data.samples.rows)};
  about.add_common(data.samples.cols, names, data.schema);
  if (!sizes.empty()) {
    about.text += fmt::format("samples a class: {} to {}\n", std::ranges::min(sizes),
                              std::ranges::max(sizes));
  }
  about.text += fmt::format("values: {} to {}\n", values.minCoeff(), values.maxCoeff());
  if (data.split) {
    about.json["split"] = {{"train", data.split->train.size()}, {"test", data.split->test.size()}};
    about.text += fmt::format("split: {} for training, {} for testing\n", data.split->train.size(),
                              data.split->test.size());
  }
  about.text += "plan:\n";
  about.json["plan"] = Json::array();
  for (const Plan::Entry& entry : read.plan.entries) {
    about.text +=
        fmt::format("  {:<9}{}\n", entry.role_name(), printable(worded(entry.described())));
    about.json["plan"].push_back({{"role", entry.role_name()},
                                  {"kind", entry.kind},
                                  {"count", entry.count},
                                  {"names", entry.names},
                                  {"reason", worded(entry.reason)}});
  }
  about.text += data.notes.empty() ? "" : "read as:\n";
  for (const std::string& note : data.notes) {
    about.text += "  " + printable(note) + "\n";
  }
  return about;
}

struct Info {
  DataFlags data;
  RunFlags flags;
  bool json = false;

  void add_to(CLI::App& command) {
    command.add_flag("--json", json, "Print JSON");
    flags.add_to(command);
    data.add_to(command, "MODEL_OR_DATA");
  }

  void run() {
    flags.quiet = true; // the notes are part of the answer
    const std::filesystem::path path = data.paths.front();
    const bool is_model =
        is_regular_file(path) && (looks_like_model(path) || path.extension() == ".vicinal");
    const Description about =
        is_model ? describe_model(Model::load(path)) : describe_data(data.read_noted(flags));
    std::cout << (json ? about.json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"
                       : about.text);
  }
};

} // namespace

void add_info(CLI::App& app) {
  add_command<Info>(app, "info", "Show what a model holds, or how data is understood",
                    "  vicinal info faces.vicinal\n"
                    "  vicinal info data.mat --json");
}

} // namespace vicinal::cli
