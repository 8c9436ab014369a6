#include "commands.hpp"
#include "output.hpp"

namespace vicinal::cli {
namespace {

struct Transform {
  QueryFlags query;

  void add_to(CLI::App& command) {
    query.add_to(command, "A .csv or .npy file (CSV on standard output)");
  }

  void run() {
    const bool npy = has_extension(query.output, ".npy");
    const Model model = query.load_model();
    Dataset all = query.data.read(query.flags);
    all.samples = model.transform(all.samples, query.flags.context());
    all.schema = {};
    all.labels.clear();
    clear_progress();
    write_output(query.output, [&](std::ostream& out) {
      npy ? write_npy(out, all.samples) : write_table(out, all, true);
    });
  }
};

} // namespace

void add_transform(CLI::App& app) {
  add_command<Transform>(app, "transform", "Write samples' codes, projections or hidden units",
                         "  vicinal transform slsda.vicinal faces/ -o points.csv\n"
                         "  vicinal transform lcae.vicinal data.mat -o features.npy");
}

} // namespace vicinal::cli
