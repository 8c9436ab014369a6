#include "commands.hpp"
#include "tools/output/write.hpp"

#include <fmt/format.h>

namespace vicinal::cli {
namespace {

struct Suspects {
  DataFlags data;
  SetFlags set;
  RunFlags flags;
  std::string output;
  std::string method;

  void add_to(CLI::App& command) {
    add_output(command, output, "The CSV file to write (standard output)", "FILE");
    command
        .add_option("--method", method,
                    "lclrd, or inspect if there are not two classes; regress for numbers")
        ->type_name("NAME");
    set.add_to(command);
    flags.add_to(command);
    data.add_to(command);
  }

  void run() {
    check_output(output, Output::suspects, data.inputs());
    const auto settings = [&] { return set.for_methods({method}, {{"seed", flags.seed}}).front(); };
    const bool is_open = method.empty();
    data.prepare_for(method, set);
    Dataset dataset = is_open ? data.read(flags) : data.read_for(method, flags);
    method = is_open ? method_for(dataset) : method;
    if (is_open && !dataset.quantities &&
        method_for_suspects(dataset.labels) != method) { // pictures in more detail
      method = method_for_suspects(dataset.labels);
      read_for_fit(data.options, method, settings());
      dataset = data.read({.threads = flags.threads, .quiet = true});
    }
    const auto suspects = find_suspects(dataset, settings(), flags.context(), method);
    clear_progress();
    write_output(output, [&](std::ostream& out) {
      out << "sample,label,looks_like,doubt,damage\n";
      for (const Suspect& suspect : suspects) {
        out << fmt::format("{},{},{},{:.4f},{:.4f}\n", csv_cell(sample_name(dataset, suspect.row)),
                           csv_cell(dataset.labels.empty() ? "" : dataset.labels[suspect.row]),
                           csv_cell(suspect.looks_like), suspect.doubt, suspect.damage);
      }
    });
  }
};

} // namespace

void add_suspects(CLI::App& app) {
  add_command<Suspects>(app, "suspects", "Rank training samples that look mislabelled or damaged",
                        "  vicinal suspects faces/ -o suspects.csv\n"
                        "  vicinal suspects good_parts/");
}

} // namespace vicinal::cli
