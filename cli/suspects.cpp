#include "commands.hpp"
#include "system/write.hpp"

#include <fmt/format.h>

namespace vicinal::cli {
namespace {

struct Suspects {
  DataFlags data;
  SetFlags set;
  RunFlags flags;
  std::string output;

  void add_to(CLI::App& command) {
    add_output(command, output, "The CSV file to write (standard output)", "FILE");
    set.add_to(command);
    flags.add_to(command);
    data.add_to(command);
  }

  void run() {
    const Settings settings = set.for_methods({"lclrd"}, {{"seed", flags.seed}}).front();
    check_output(output, Output::suspects, data.inputs());
    read_for_fit(data.options, "lclrd", settings);
    const Dataset dataset = data.read_labelled(flags);
    const std::vector<Suspect> suspects = find_suspects(dataset, settings, flags.context());
    clear_progress();
    write_output(output, [&](std::ostream& out) {
      out << "sample,label,looks_like,doubt,damage\n";
      for (const Suspect& suspect : suspects) {
        out << fmt::format("{},{},{},{:.4f},{:.4f}\n", csv_cell(sample_name(dataset, suspect.row)),
                           csv_cell(dataset.labels[suspect.row]), csv_cell(suspect.looks_like),
                           suspect.doubt, suspect.damage);
      }
    });
  }
};

} // namespace

void add_suspects(CLI::App& app) {
  add_command<Suspects>(app, "suspects", "Rank training samples that look mislabelled or damaged",
                        "  vicinal suspects faces/ -o suspects.csv");
}

} // namespace vicinal::cli
