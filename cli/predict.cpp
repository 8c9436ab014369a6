#include "commands.hpp"
#include "output.hpp"

namespace vicinal::cli {
namespace {

struct Predict {
  std::string model_path;
  DataFlags data;
  RunFlags flags;
  std::string output;

  void add_to(CLI::App& command) {
    command.add_option("MODEL", model_path, "A model file")->required();
    command.add_option("-o,--output", output, "The CSV file to write (standard output)")->type_name("FILE");
    flags.add_to(command);
    data.add_to(command);
  }

  void run() {
    data.check_output(output, model_path);
    const Model model = Model::load(model_path);
    data.match(model);
    write_output(output, [&](std::ostream& out) {
      data.stream(flags, [&](const Dataset& batch, Index before) {
        const Labels labels = model.predict(batch.samples, flags.context());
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
