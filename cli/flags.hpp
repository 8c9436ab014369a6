#pragma once

#include "io/ingest/read.hpp"
#include "model/front_end.hpp"
#include "outputs.hpp"
#include "terminal.hpp"
#include "tools/evaluation/evaluate.hpp"
#include "vicinal/vicinal.hpp"

#include <CLI/CLI.hpp>

// The flags that several subcommands share.
namespace vicinal::cli {

inline constexpr const char* corruption_help =
    "Damage the samples by salt, random, block, move, cover, black, noise, spikes, drift, shift, "
    "stains, scratches, dust, shade, smear, bend or peaks; + joins several";

struct RunFlags {
  int seed = 0;
  int threads = -1;
  bool quiet = false;

  void add_to(CLI::App& command);
  /// `prefix` goes before each step's name.
  [[nodiscard]] Context context(const std::string& prefix = {}) const;
  /// Writes to standard error, unless quiet.
  void say(const std::string& text) const;
  /// Only those that should be seen unasked.
  void say(const std::vector<Note>& notes) const;
  void warn(const std::optional<Message>& message) const;
};

struct SetFlags {
  std::vector<std::string> pairs;
  std::optional<std::string> good;

  void add_to(CLI::App& command);
  /// For each method, `start` with these settings over it. With several methods, a key goes to
  /// those that have it.
  [[nodiscard]] std::vector<Settings> for_methods(const std::vector<std::string>& names,
                                                  const Settings& start) const;
};

struct DataFlags {
  std::vector<std::string> paths;
  ReadOptions options;
  Collector::Damage damage = {};
  Collector::Excuse excuse = {};

  /// Adds the positional argument too.
  void add_to(CLI::App& command, const std::string& name = "DATA");

  [[nodiscard]] Reading read_noted(const RunFlags& run,
                                   const Collector::Consumer& consumer = {}) const;
  [[nodiscard]] Dataset read(const RunFlags& run) const { return read_noted(run).data; }
  [[nodiscard]] Dataset read_labelled(const RunFlags& run) const;
  /// Has the data read for that method. If it is empty, a target or a plan will say which.
  void prepare_for(const std::string& method, const SetFlags& set);
  /// With labels, if that method needs them.
  [[nodiscard]] Dataset read_for(const std::string& method, const RunFlags& run) const;
  /// With that label for every sample, unless it is empty.
  [[nodiscard]] Dataset read_as(const std::string& label, const std::string& method,
                                const RunFlags& run) const;
  /// Calls step(batch, number of samples before it), so that memory does not grow with the input.
  void stream(const RunFlags& run, const std::function<void(const Dataset&, Index)>& step) const;
  /// The files that are read, with one more.
  [[nodiscard]] std::vector<std::string> inputs(const std::string& other = {}) const;
};

/// MODEL DATA [-o PATH]
struct QueryFlags {
  std::string model_path;
  DataFlags data;
  RunFlags flags;
  std::string output;

  /// Returns the option -o.
  CLI::Option* add_to(CLI::App& command, const char* output_help);
  void add_missing_to(CLI::App& command);
  /// Also checks the output, and has the data read as the model's training data was.
  Model load_model(Output kind);
};

/// Adds -o, which may not be empty.
CLI::Option* add_output(CLI::App& command, std::string& path, const char* help, const char* type);

/// Adds --rows, whose numbers count from 1.
void add_rows(CLI::App& command, Indices& numbers, const char* help);
/// From 0. Throws unless there are such rows.
Indices rows_among(Indices numbers, Index count);

/// Adds a pool that is read as the data was. Its samples have empty labels, but for those that a
/// table of `suggest` gives.
void append_pool(Dataset& data, DataFlags pool, const RunFlags& run);

/// Drops the test part, if the data holds a split.
void keep_training_part(Dataset& data, const RunFlags& run);

/// Makes a subcommand whose flags live in a `Command`, with the members `add_to` and `run`.
template <class Command>
void add_command(CLI::App& app, const char* name, const char* summary, const char* examples,
                 Command start = {}) {
  const auto command = std::make_shared<Command>(std::move(start));
  CLI::App& subcommand = *app.add_subcommand(name, summary);
  command->add_to(subcommand);
  subcommand.footer(std::string("Examples:\n") + examples);
  subcommand.callback([command] { command->run(); });
}

} // namespace vicinal::cli
