#include "commands.hpp"
#include "tools/output/write.hpp"

namespace vicinal::cli {
namespace {

struct Transform {
  QueryFlags query;

  void add_to(CLI::App& command) {
    query.add_to(command, "A .csv, .npy, .mat or .idx file (CSV on standard output)");
  }

  void run() {
    const Model model = query.load_model(Output::codes);
    Dataset all = query.data.read(query.flags);
    all.samples = model.transform(all.samples, query.flags.context());
    all.schema = {};
    all.labels.clear();
    clear_progress();
    query.output.empty() ? write_table(std::cout, all, true)
                         : write_dataset(query.output, all, true);
  }
};

} // namespace

void add_transform(CLI::App& app) {
  add_command<Transform>(app, "transform", "Write samples' codes, projections or hidden units",
                         "  vicinal transform slsda.vicinal faces/ -o points.csv\n"
                         "  vicinal transform lcae.vicinal data.mat -o features.npy");
}

} // namespace vicinal::cli
