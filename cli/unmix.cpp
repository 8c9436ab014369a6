#include "commands.hpp"
#include "maps.hpp"
#include "solvers/coding/partial.hpp"
#include "tools/output/write.hpp"

#include <fmt/format.h>

namespace vicinal::cli {
namespace {

struct Unmix {
  QueryFlags query;

  void add_to(CLI::App& command) {
    query.add_to(command, "The CSV file to write (standard output), or a .png picture of a map");
  }

  /// Calls step(row, substance, share, unexplained) for each part of each sample.
  void for_parts(const Model& model, const Dataset& batch, const auto& step) const {
    Mixtures found = model.unmix(batch.samples, query.flags.context());
    clear_progress();
    for (Index i = 0; i < batch.samples.rows; ++i) {
      const Row shares = mapped(found.shares).row(i);
      for (const Index c : most_alike(shares, (shares.array() > 0).count())) {
        step(i, c, shares[c], found.unexplained[i]);
      }
    }
  }

  void write_table(std::ostream& out, const Model& model) const {
    bool has_places = false;
    query.data.stream(query.flags, [&](const Dataset& batch, Index before) {
      if (before == 0) {
        has_places = !batch.places.empty();
        out << "sample,substance,share,unexplained" << (has_places ? ",x,y\n" : "\n");
      }
      for_parts(model, batch, [&](Index i, Index c, float share, float unexplained) {
        out << fmt::format("{},{},{:.4f},{:.4f}{}\n", csv_cell(sample_name(batch, i, before)),
                           csv_cell(model.classes()[c]), share, unexplained,
                           has_places ? place_cells(batch, i) : "");
      });
    });
  }

  void write_picture(std::ostream& out, const Model& model) const {
    MapPicture picture;
    query.data.stream(query.flags, [&](const Dataset& batch, Index /*before*/) {
      const Index first = picture.add_places(batch);
      for_parts(model, batch, [&](Index i, Index c, float share, float /*unexplained*/) {
        picture.add_share(first + i, c, share);
      });
    });
    out << picture.of_shares(model.classes());
  }

  void run() {
    const bool as_picture = is_picture_name(query.output);
    const Model model = query.load_model(as_picture ? Output::map : Output::mixtures);
    write_output(query.output, [&](std::ostream& out) {
      as_picture ? write_picture(out, model) : write_table(out, model);
    });
  }
};

} // namespace

void add_unmix(CLI::App& app) {
  add_command<Unmix>(
      app, "unmix", "Name the substances in spectra, and their shares",
      "  vicinal unmix library.vicinal blend.jdx\n"
      "  vicinal unmix library.vicinal particles/ --units transmittance -o parts.csv\n"
      "  vicinal unmix library.vicinal map.wdf -o shares.png");
}

} // namespace vicinal::cli
