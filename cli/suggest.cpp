#include "commands.hpp"
#include "io/formats/files.hpp"
#include "tools/output/write.hpp"
#include "tools/pages/page.hpp"

namespace vicinal::cli {
namespace {

struct Suggest {
  DataFlags pool;
  SetFlags set;
  RunFlags flags;
  std::string labelled;
  std::string output;
  Index count = 0;

  void add_to(CLI::App& command) {
    command.add_option("-n,--count", count, "How many samples to suggest")
        ->required()
        ->check(CLI::PositiveNumber);
    command
        .add_option("--labelled,--labeled", labelled,
                    "The samples that have labels already, or an earlier table, filled in")
        ->type_name("DATA");
    add_output(
        command, output,
        "The CSV file to write (standard output). X.html is a page to label them on, beside X.csv",
        "PATH");
    set.add_to(command);
    flags.add_to(command);
    pool.add_to(command, "POOL");
  }

  /// Also returns how many of the samples come before the pool's.
  std::pair<Dataset, Index> read() {
    pool.options.unlabelled = true;
    if (is_suggestion_table(labelled)) {
      pool.options.labels = std::exchange(labelled, {});
    }
    if (labelled.empty()) {
      pool.options.labels = pool.options.labels.empty() ? "none" : pool.options.labels;
      return {pool.read(flags), 0};
    }
    DataFlags known{{labelled}, pool.options};
    known.options.labels = is_suggestion_table(pool.options.labels) ? "" : pool.options.labels;
    Dataset data = known.read_labelled(flags);
    const Index before = data.samples.rows;
    append_pool(data, pool, flags);
    return {std::move(data), before};
  }

  void run() {
    const Settings settings = set.for_methods({"lclrd"}, {{"seed", flags.seed}}).front();
    const bool has_page = extension_of(output) == ".html";
    const std::string table =
        has_page ? fs::path(output).replace_extension(".csv").string() : output;
    check_output(table, Output::suggestions, pool.inputs(labelled));
    check_output(has_page ? output : "", Output::report, pool.inputs(labelled));
    read_for_fit(pool.options, "lclrd", settings);
    const auto [data, before] = read();
    TrainingSet training = data;
    training.unlabelled = "";
    const Indices rows = suggest(training, count, settings, flags.context());
    clear_progress();

    Labels names;
    for (const Index row : rows) {
      names.push_back(sample_name(data, row));
    }
    std::string text = "suggestion,sample,label\n";
    for (Index rank = 0; const std::string& name : names) {
      text += concat(++rank, ",", csv_cell(name), ",\n");
    }
    std::vector<std::array<std::string, 2>> earlier;
    for (Index i = before; i < std::ssize(data.labels);
         ++i) { // so that one table holds every round
      if (!data.labels[i].empty()) {
        earlier.push_back({sample_name(data, i), data.labels[i]});
        text +=
            concat("earlier,", csv_cell(sample_name(data, i)), ",", csv_cell(data.labels[i]), "\n");
      }
    }
    write_output(table, [&](std::ostream& out) { out << text; });
    if (has_page) {
      const std::string page =
          html_suggestions(data, rows, names, fs::path(table).filename(), earlier);
      write_output(output, [&](std::ostream& out) { out << page; });
      flags.say(concat("wrote ", printable(output),
                       "; label the samples there, and save its table over ", printable(table),
                       "\n"));
    }
  }
};

} // namespace

void add_suggest(CLI::App& app) {
  add_command<Suggest>(app, "suggest", "Say which samples to label next",
                       "  vicinal suggest photos/ -n 30 -o first.html\n"
                       "  vicinal train photos/ --labels first.csv -o model.vicinal\n"
                       "  vicinal suggest photos/ --labelled first.csv -n 20 -o second.csv");
}

} // namespace vicinal::cli
