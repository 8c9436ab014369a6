#include "flags.hpp"

#include "base/fail.hpp"
#include "base/image_shape.hpp"
#include "base/parallel.hpp"
#include "tools/output/write.hpp"

namespace vicinal::cli {
namespace {

ImageShape parse_size(const char* flag, const std::string& text) {
  const auto shape = parse_image_shape(text);
  if (!shape || shape->channels > 1) {
    fail<OptionError>(flag, " ", text, " is not allowed: give WIDTHxHEIGHT, as in 32x32");
  }
  return *shape;
}

} // namespace

void RunFlags::add_to(CLI::App& command) {
  constexpr int most_threads = 1024;
  command.add_option("--seed", seed, "Seed for splits, damage and fits (0)")
      ->check(CLI::Range(0, std::numeric_limits<int>::max()).description(""));
  command.add_option("--threads", threads, "Use at most this many threads (all cores)")
      ->check(CLI::Range(1, most_threads).description(""));
  command.add_flag("-q,--quiet", quiet, "No progress or notes");
}

Context RunFlags::context(const std::string& prefix) const {
  Context context{threads};
  if (!quiet) {
    context.notice = [this](std::string_view text) { say(printable(text) + "\n"); };
    context.progress = [prefix](std::string_view step, double share) {
      show_progress(prefix + std::string(step), share);
    };
  }
  return context;
}

void RunFlags::say(const std::string& text) const {
  if (!quiet) {
    clear_progress();
    std::cerr << text;
  }
}

void RunFlags::say(const std::vector<Note>& notes) const {
  for (const auto& [type, message] : notes) {
    if (type == Note::Type::decision || type == Note::Type::warning) {
      say((type == Note::Type::warning ? "warning: " : "") + printable(worded(message)) + "\n");
    }
  }
}

void RunFlags::warn(const std::optional<Message>& message) const {
  if (message) {
    say(std::vector<Note>{{Note::Type::warning, *message}});
  }
}

void SetFlags::add_to(CLI::App& command) {
  command.add_option("--set", pairs, "Fix an option; `vicinal methods NAME` lists them")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  command
      .add_option_function<std::string>(
          "--good", [this](const std::string& label) { good = label; },
          "The label of an inspector's good samples; or several, as in a,b; or all")
      ->type_name("LABEL");
}

std::vector<Settings> SetFlags::for_methods(const std::vector<std::string>& names,
                                            const Settings& start) const {
  std::vector<Settings> settings(names.size(), start);
  std::vector<std::vector<AnyOption>> options;
  std::set<std::string> keys;
  for (const std::string& name : names) {
    options.push_back(method_info(name).options);
    std::ranges::transform(options.back(), std::inserter(keys, keys.end()), &AnyOption::key);
  }
  Labels all = pairs;
  all.insert(all.end(), good ? 1 : 0, "good=" + good.value_or(""));
  for (const std::string& pair : all) {
    const std::size_t equals = pair.find('=');
    const std::string key = pair.substr(0, equals);
    if (equals == std::string::npos) {
      fail<OptionError>("'", pair, "' is not of the form KEY=VALUE");
    }
    if (!keys.contains(key)) {
      fail<OptionError>("there is no option '", key, "' for ", listed(names), "; choose from ",
                        listed(keys));
    }
    for (std::size_t m = 0; m < names.size(); ++m) {
      if (const auto option = std::ranges::find(options[m], key, &AnyOption::key);
          option != options[m].end()) {
        settings[m][key] = pair.substr(equals + 1);
        option->set(settings[m][key]);
      }
    }
  }
  return settings;
}

void DataFlags::add_to(CLI::App& command, const std::string& name) {
  command.add_option(name, paths, "A data file, a folder or list of samples, or single ones")
      ->required();
  const auto add = [&](const char* flag, auto& field, const char* type, const char* help) {
    return command.add_option(flag, field, help)
        ->type_name(type)
        ->allow_extra_args(false)
        ->group("Reading data");
  };
  add("--variable", options.variable, "NAME",
      "The variable or sheet that holds the samples, or a spectrum's column or block");
  add("--target", options.target, "COLUMN",
      "What to learn: a column or variable, by name or number; or several numbers, as in C,N");
  add("--labels", options.labels, "FILE|none",
      "A second file with what to learn, such as a laboratory's sheet");
  add("--join", options.join, "COLUMN",
      "That file's column of ids, or position to pair the rows in order");
  add("--plan", options.plan, "FILE", "Read by this plan, and guess nothing; info writes one");
  add("--groups", options.groups, "WHERE",
      "What no fold may separate: a column, variable or file; or folder, or a pattern for file "
      "names; or none");
  add("--layout", options.layout, "", "Where the samples lie in a matrix or table")
      ->check(CLI::IsMember({"rows", "columns"}));
  command
      .add_option_function<std::string>(
          "--resize",
          [this](const std::string& text) { options.resize = parse_size("--resize", text); },
          "Scale pictures to this size")
      ->type_name("WxH")
      ->group("Reading data");
  add("--region", options.region, "L,T,R,B",
      "Look only at this box of each picture, in pixels; the model keeps it");
  add("--mask", options.mask, "FILE", "Look only where this picture is white; the model keeps it");
  add("--encoder", options.encoder, "NAME|FILE.onnx",
      "Describe photographs by a network: dinov2-small, a folder with its weights, or your own");
  command
      .add_option_function<std::string>(
          "--encoder-size",
          [this](const std::string& text) {
            const bool is_one_side = text.find_first_of("xX") == std::string::npos;
            options.encoder_size = parse_size("--encoder-size", is_one_side ? text + "x1" : text);
            options.encoder_size->height *= is_one_side ? 0 : 1;
          },
          "The size at which the network sees pictures (224; 364 for dinov2-small in inspection)")
      ->type_name("N|WxH")
      ->group("Reading data");
  add("--encoder-mean", options.encoder_mean, "R,G,B",
      "Taken off its input's values from 0 to 1 (ImageNet's)")
      ->delimiter(',');
  add("--encoder-std", options.encoder_std, "R,G,B", "What those are then divided by (ImageNet's)")
      ->delimiter(',');
  command.add_flag("--colour,--color", options.colour, "Keep pictures in colour")
      ->group("Reading data");
  add("--units", options.units, "UNITS",
      "Of spectra whose files do not say: absorbance, transmittance or reflectance; cm-1, um, nm "
      "or raman");
  add("--range", options.range, "FROM:TO,...",
      "The parts of the spectra's axis to use; the model keeps them");
  add("--window", options.window, "N",
      "Cut recordings into samples of this many points; the model keeps it");
  add("--hop", options.hop, "N", "Start a window at every so many points (the window)");
  add("--drop", options.drop, "COLUMN", "Leave out a table's column, by name or number");
  command
      .add_flag("--skip-incomplete", options.skip_incomplete,
                "Leave out samples that lack a value, or a row in the file of --labels")
      ->group("Reading data");
  add("--header", options.header, "", "Whether a table has a header")
      ->check(CLI::IsMember({"yes", "no"}));
  add("--decimal", options.decimal, "",
      "The decimal mark, where numbers such as 1,234 do not show it")
      ->check(CLI::IsMember({"point", "comma"}));
  add("--exclude", options.exclude, "PATTERN", "Leave out files or folders, as in '*_Ambient.pgm'");
  add("--label-depth", options.label_depth, "N", "Name each class by this many levels of folders")
      ->check(CLI::Range(1, 16).description(""));
  add("--label-pattern", options.label_pattern, "REGEX",
      "Find the label in a file's name, as in '^(.*)_'");
}

Reading DataFlags::read_noted(const RunFlags& run, const Collector::Consumer& consumer) const {
  const Context context = run.context();
  const RunScope scope(context);
  Reading reading = read_all({paths.begin(), paths.end()}, options, consumer, damage, excuse);
  clear_progress();
  run.say(reading.notes);
  return reading;
}

Dataset DataFlags::read_labelled(const RunFlags& run) const {
  Reading reading = read_noted(run);
  reading.require_labels(listed(paths));
  if (!reading.some_labels.empty()) {
    reading.data.labels = reading.some_labels;
    run.say(concat("passed over ", drop_unlabelled(reading.data), " samples that have no label\n"));
  }
  return std::move(reading.data);
}

void DataFlags::prepare_for(const std::string& method, const SetFlags& set) {
  const Labels names =
      method.empty() ? Labels{LclrdOptions::method, RegressOptions::method} : Labels{method};
  read_for_fit(options, names[0], set.for_methods(names, {})[0]);
  if (method.empty() && !(options.target.empty() && options.plan.empty())) {
    options.quantities.reset();
  }
}

Dataset DataFlags::read_for(const std::string& method, const RunFlags& run) const {
  return method_info(method).needs_labels ? read_labelled(run) : read(run);
}

Dataset DataFlags::read_as(const std::string& label, const std::string& method,
                           const RunFlags& run) const {
  if (label.empty()) {
    return read_for(method, run);
  }
  Dataset data = read(run);
  // A value is read as a table's cell would be, so that it may have a decimal comma.
  const bool may_mark_thousands = label.size() - label.find(',') == 4;
  const auto value = data.quantities && !may_mark_thousands ? any_number(label) : std::nullopt;
  data.labels.assign(data.samples.rows, value ? number_label(*value) : label);
  return data;
}

void DataFlags::stream(const RunFlags& run,
                       const std::function<void(const Dataset&, Index)>& step) const {
  Index before = 0;
  std::ignore = read_noted(run, [&](const Dataset& batch) {
    step(batch, before);
    before += batch.samples.rows;
  });
}

std::vector<std::string> DataFlags::inputs(const std::string& other) const {
  std::vector<std::string> all = paths;
  all.insert(all.end(), {other, options.labels, options.groups, options.plan, options.mask});
  return all;
}

CLI::Option* add_output(CLI::App& command, std::string& path, const char* help, const char* type) {
  return command.add_option("-o,--output", path, help)
      ->type_name(type)
      ->check(
          [](const std::string& text) { return text.empty() ? "it is empty; give a name" : ""; });
}

void add_rows(CLI::App& command, Indices& numbers, const char* help) {
  command.add_option("--rows", numbers, help)
      ->type_name("N,...")
      ->delimiter(',')
      ->allow_extra_args(false);
}

Indices rows_among(Indices numbers, Index count) {
  for (Index& number : numbers) {
    if (number < 1 || number > count) {
      fail<OptionError>("--rows ", number, ": the samples count from 1 to ", count);
    }
    --number;
  }
  return numbers;
}

CLI::Option* QueryFlags::add_to(CLI::App& command, const char* output_help) {
  command.add_option("MODEL", model_path, "A model file")->required();
  CLI::Option* option = add_output(command, output, output_help, "PATH");
  flags.add_to(command);
  data.add_to(command);
  return option;
}

void QueryFlags::add_missing_to(CLI::App& command) {
  command
      .add_option("--missing", data.options.missing,
                  "Fill in this value, NaNs and empty cells from the model; may be nan")
      ->type_name("VALUE");
}

void append_pool(Dataset& data, DataFlags pool, const RunFlags& run) {
  const bool has_labels = is_suggestion_table(pool.options.labels);
  pool.options.labels = has_labels ? pool.options.labels : "none";
  pool.options.groups.clear();
  pool.options.target.clear();
  pool.options.plan.clear();
  pool.options.label_pattern.clear();
  pool.options.expected = {data.samples.cols, data.schema};
  Dataset added;
  try {
    added = pool.read(run);
  } catch (const FileError&) {
    throw;
  } catch (const Error& error) {
    fail("the pool cannot be read as the labelled samples were: ", message_of(error));
  }
  vicinal::append_pool(data, added, has_labels);
}

void keep_training_part(Dataset& data, const RunFlags& run) {
  if (data.split) {
    run.say("the data holds a split, so only its training part is used\n");
    keep_rows(data, Indices(data.split->train));
  }
}

Model QueryFlags::load_model(Output kind) {
  check_output(output, kind, data.inputs(model_path));
  Model model = Model::load(model_path);
  data.options.expected = expected_by(model);
  return model;
}

} // namespace vicinal::cli
