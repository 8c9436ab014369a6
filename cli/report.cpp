#include "tools/pages/report.hpp"

#include "commands.hpp"
#include "io/formats/files.hpp"
#include "tools/evaluation/corrupt.hpp"

namespace vicinal::cli {
namespace {

struct ReportCommand {
  QueryFlags query;
  std::string corruption;

  void add_to(CLI::App& command) {
    query.add_to(command, "The HTML file to write")->required();
    command.get_option("DATA")->required(false);
    command.add_option("--corrupt", corruption, corruption_help)
        ->type_name("KIND:SHARE")
        ->needs("DATA");
  }

  std::string page_on_data(const Model& model) {
    if (!corruption.empty() && model.schema().encoder) {
      query.data.damage = Corruption::parse(corruption).on_reading(query.flags.seed);
    }
    Dataset data = query.data.read(query.flags);
    const fs::path path = absolute(fs::path(query.data.paths.front())).lexically_normal();
    std::string title = fs::path(query.model_path).filename().string() + " on " +
                        (path.has_filename() ? path : path.parent_path()).filename().string();
    if (data.split) {
      keep_rows(data, Indices(data.split->test));
      title += ", test part";
    }
    if (!corruption.empty() && !query.data.damage) {
      Random random(query.flags.seed);
      Corruption::parse(corruption).apply(mapped(data.samples), Canvas::of(data), random);
    }
    if (!corruption.empty()) {
      data.sizes.clear(); // or the page would show the files, which are whole
    }
    title += corruption.empty() ? "" : ", damaged by " + corruption;
    return html_report(model, data, title, query.flags.context());
  }

  void run() {
    const Model model = query.load_model(Output::report);
    const std::string page =
        query.data.paths.empty()
            ? html_validation(model, nullptr, fs::path(query.model_path).filename().string(),
                              query.flags.context())
            : page_on_data(model);
    write_output(query.output, [&](std::ostream& out) { out << page; });
    query.flags.say("wrote " + printable(query.output) + "\n");
  }
};

} // namespace

void add_report(CLI::App& app) {
  add_command<ReportCommand>(app, "report", "Write an HTML page on how a model does, and why",
                             "  vicinal report fat.vicinal -o validation.html\n"
                             "  vicinal report faces.vicinal test_faces/ -o report.html");
}

} // namespace vicinal::cli
