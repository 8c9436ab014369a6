#include "commands.hpp"
#include "solvers/coding/partial.hpp"
#include "system/write.hpp"

#include <fmt/format.h>

namespace vicinal::cli {
namespace {

struct Unmix {
  QueryFlags query;

  void add_to(CLI::App& command) {
    query.add_to(command, "The CSV file to write (standard output)");
  }

  void run() {
    const Model model = query.load_model(Output::mixtures);
    write_output(query.output, [&](std::ostream& out) {
      query.data.stream(query.flags, [&](const Dataset& batch, Index before) {
        Mixtures found = model.unmix(batch.samples, query.flags.context());
        clear_progress();
        out << (before == 0 ? "sample,substance,share,unexplained\n" : "");
        for (Index i = 0; i < batch.samples.rows; ++i) {
          const Row shares = mapped(found.shares).row(i);
          for (const Index c : most_alike(shares, (shares.array() > 0).count())) {
            out << fmt::format("{},{},{:.4f},{:.4f}\n", csv_cell(sample_name(batch, i, before)),
                               csv_cell(model.classes()[c]), shares[c], found.unexplained[i]);
          }
        }
      });
    });
  }
};

} // namespace

void add_unmix(CLI::App& app) {
  add_command<Unmix>(
      app, "unmix", "Name the substances in spectra, and their shares",
      "  vicinal unmix library.vicinal blend.jdx\n"
      "  vicinal unmix library.vicinal particles/ --units transmittance -o parts.csv");
}

} // namespace vicinal::cli
