#include "commands.hpp"
#include "tools/experiments/experiment.hpp"

#include <fmt/format.h>

namespace vicinal::cli {
namespace {

struct Reproduce {
  std::string name;
  Protocol protocol;
  RunFlags flags;

  void add_to(CLI::App& command) {
    std::vector<std::string> names{"all"};
    std::string help = "all, or one of:";
    for (const Json& experiment : experiment_catalogue()["experiments"]) {
      names.push_back(experiment["name"]);
      help += fmt::format("\n  {:<19}{}", names.back(), experiment.value("title", ""));
    }
    command.add_option("EXPERIMENT", name, help)
        ->required()
        ->check(CLI::IsMember(names).description(""));
    command.add_option("--data", protocol.data, "The folder of data sets")
        ->required()
        ->type_name("FOLDER")
        ->check(CLI::ExistingDirectory.description(""));
    command
        .add_option("-o,--output", protocol.output,
                    "The folder for the results; a run resumes from it")
        ->required()
        ->type_name("FOLDER");
    command.add_flag("--quick", protocol.quick,
                     "One split, 200 test samples, no tuning, and few sweeps of Algorithm 2.4");
    command.add_option("--repeats", protocol.most_repeats, "At most this many splits (10)")
        ->check(CLI::Range(1, 10));
    flags.add_to(command);
  }

  void run() {
    protocol.seed = flags.seed;
    protocol.context = [this](const std::string& doing) { return flags.context(doing); };
    for (const Json& experiment : experiment_catalogue()["experiments"]) {
      if (name == "all" || experiment["name"] == name) {
        check_outcome(protocol.output, experiment["name"], {});
        flags.say(fmt::format("running {}\n", experiment.value("name", "")));
        const std::string markdown =
            write_outcome(run_experiment(experiment, protocol), protocol.output);
        clear_progress();
        std::cout << markdown << '\n' << std::flush;
      }
    }
  }
};

} // namespace

void add_reproduce(CLI::App& app) {
  add_command<Reproduce>(app, "reproduce", "Run the papers' experiments",
                         "  vicinal reproduce all --data datasets/ -o results/ --quick\n"
                         "  vicinal reproduce table2 --data datasets/ -o results/");
}

} // namespace vicinal::cli
