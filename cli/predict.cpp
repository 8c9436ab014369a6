#include "commands.hpp"
#include "output.hpp"

namespace vicinal::cli {
namespace {

struct Predict {
  QueryFlags query;

  void add_to(CLI::App& command) {
    query.add_to(command, "The CSV file to write (standard output)");
  }

  void run() {
    const Model model = query.load_model();
    write_output(query.output, [&](std::ostream& out) {
      query.data.stream(query.flags, [&](const Dataset& batch, Index before) {
        const Labels labels = model.predict(batch.samples, query.flags.context());
        clear_progress();
        out << (before == 0 ? "sample,label\n" : "");
        for (Index i = 0; i < batch.samples.rows; ++i) {
          out << csv_cell(sample_name(batch, i, before)) << ',' << csv_cell(labels[i]) << '\n';
        }
      });
    });
  }
};

} // namespace

void add_predict(CLI::App& app) {
  add_command<Predict>(app, "predict", "Classify new samples",
                       "  vicinal predict faces.vicinal photo.png other.png\n"
                       "  vicinal predict model.vicinal queries.mat -o labels.csv");
}

} // namespace vicinal::cli
