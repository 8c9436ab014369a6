#include "base/fail.hpp"
#include "commands.hpp"
#include "model/tensor_file.hpp"
#include "pipeline/json.hpp"
#include "pipeline/selection/groups.hpp"
#include "tools/output/write.hpp"

#include <fmt/format.h>

namespace vicinal::cli {
namespace {

struct Description {
  Json json;
  std::string text;

  void add_common(Index features, const Labels& classes, const Schema& schema, bool has_classes) {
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
    if (schema.frame > 0 || schema.rate > 0 || schema.window > 0) {
      text += fmt::format("\nchannels: {}", schema.channels);
      text += schema.channel_names.empty()
                  ? ""
                  : " (" + printable(listed(schema.channel_names, 12)) + ")";
      text += schema.rate > 0 ? fmt::format("\nrate: {:g} Hz", schema.rate) : "";
      text += schema.window > 0 ? fmt::format("\nwindow: {} points", schema.window) : "";
    }
    if (schema.encoder) {
      const EncoderInfo& encoder = *schema.encoder;
      text +=
          fmt::format("\nencoder: {} at {}x{}, with {} of the features", printable(encoder.name),
                      encoder.input.width, encoder.input.height, encoder.features);
    }
    if (has_classes) {
      text += fmt::format("\nclasses: {}{}", classes.size(),
                          classes.empty() ? "" : " (" + printable(listed(classes, 12)) + ")");
    }
    text += '\n';
  }
};

Description describe_model(const Model& model) {
  Description about{{{"method", model.method()},
                     {"options", settings_to_json(model.settings())},
                     {"report", model.report()}},
                    fmt::format("method: {}\n", model.method())};
  about.add_common(model.n_features(), model.classes(), model.schema(), model.targets().empty());
  if (task_of(model).info.finds_faults) {
    about.json["threshold"] = model.alarm_threshold();
  }
  for (const auto& [name, least, greatest, error] : model.targets()) {
    about.json["targets"].push_back({{"name", name}, {"least", least}, {"greatest", greatest}});
  }
  about.text += fmt::format("{}options: {}\n{}", describe_target(model),
                            spelled_out(model.settings()), describe(model));
  return about;
}

Description describe_samples(const Model& model) {
  Description about{{{"samples", Json::array()}}, "sample,label\n"};
  for (const auto& [name, label] : model.samples()) {
    about.json["samples"].push_back({{"name", name}, {"label", label}});
    about.text += csv_cell(name) + "," + csv_cell(label) + "\n";
  }
  return about;
}

Description describe_data(Reading read) {
  Dataset& data = read.data;
  std::ranges::transform(read.notes, data.notes.begin(),
                         [](const Note& note) { return worded(note.message); });
  Labels names;
  std::vector<std::size_t> sizes;
  for (const Indices& members :
       number_classes(data.quantities ? Labels() : data.labels, names).members()) {
    sizes.push_back(members.size());
  }
  const auto values = mapped(MatrixView(data.samples));
  const float least = values.minCoeff<Eigen::PropagateNumbers>();
  const float greatest = values.maxCoeff<Eigen::PropagateNumbers>();
  Description about{{{"n_samples", data.samples.rows},
                     {"class_sizes", sizes},
                     {"min", least},
                     {"max", greatest},
                     {"notes", data.notes}},
                    fmt::format("samples: {}\n", data.samples.rows)};
  about.add_common(data.samples.cols, names, data.schema, !data.quantities);
  if (!sizes.empty()) {
    about.text += fmt::format("samples a class: {} to {}\n", std::ranges::min(sizes),
                              std::ranges::max(sizes));
  }
  about.text += fmt::format("values: {} to {}\n", least, greatest);
  if (!data.schema.target.empty() || data.quantities) {
    const std::string name = printable(data.schema.target + listed(data.schema.targets));
    about.text +=
        fmt::format("target: {}{}{}\n", name, name.empty() || !data.quantities ? "" : ", ",
                    !data.schema.targets.empty() ? "quantities"
                    : data.quantities            ? "a quantity"
                                                 : "");
  }
  if (data.split) {
    about.json["split"] = {{"train", data.split->train.size()}, {"test", data.split->test.size()}};
    about.text += fmt::format("split: {} for training, {} for testing\n", data.split->train.size(),
                              data.split->test.size());
  }
  about.text += "plan:\n";
  about.json["plan"] = Json::array();
  for (const Account::Entry& entry : read.account.entries) {
    about.text += fmt::format("  {:<9}{}\n", entry.role_name(), printable(entry.described()));
    about.json["plan"].push_back({{"role", entry.role_name()},
                                  {"kind", entry.kind},
                                  {"count", entry.count},
                                  {"names", entry.names},
                                  {"reason", entry.reason}});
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
  bool samples = false;
  std::string method;

  void add_to(CLI::App& command) {
    command.add_flag("--json", json, "Print JSON");
    command.add_flag("--samples", samples, "List the samples that a model holds");
    flags.add_to(command);
    command.add_option("--method", method, "Read the data as train would for this method")
        ->type_name("NAME");
    data.add_to(command, "MODEL_OR_DATA");
    command.get_option("--plan")->description("Write how the data is read to this file, as JSON");
  }

  Reading read() {
    const std::string plan_path = std::exchange(data.options.plan, {});
    check_output(plan_path, Output::plan, data.inputs());
    if (!method.empty() ||
        data.options.encoder.empty()) { // else only the network's output is asked for
      data.prepare_for(method, {});
    }
    Reading reading = data.read_noted(flags);
    if (!plan_path.empty()) {
      write_output(plan_path,
                   [&](std::ostream& out) { out << plan_json(reading.plan, data.options); });
    }
    return reading;
  }

  void run() {
    flags.quiet = true; // the notes are part of the answer
    const std::filesystem::path path = data.paths.front();
    const bool is_model =
        is_regular_file(path) && (looks_like_model(path) || path.extension() == ".vicinal");
    if (is_model && !data.options.plan.empty()) {
      fail<OptionError>("--plan writes the plan of data, and ", path.string(), " is a model");
    }
    if (samples && !is_model) {
      fail<OptionError>("--samples lists those of a model, and ", path.string(), " is none");
    }
    const Description about = samples    ? describe_samples(Model::load(path))
                              : is_model ? describe_model(Model::load(path))
                                         : describe_data(read());
    std::cout << (json ? about.json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"
                       : about.text);
  }
};

} // namespace

void add_info(CLI::App& app) {
  add_command<Info>(app, "info", "Show what a model holds, or how data is understood",
                    "  vicinal info faces.vicinal\n"
                    "  vicinal info data.mat --json\n"
                    "  vicinal info trials.xlsx --target yield --plan plan.json");
}

} // namespace vicinal::cli
