#include "base/atomic_write.hpp"
#include "commands.hpp"
#include "pipeline/selection/folds.hpp"
#include "tasks/prepare.hpp"

#include <fmt/format.h>

namespace vicinal::cli {
namespace {

/// The limit is for the classes, so a pool stays whole.
Indices few_of_each_class(const Dataset& data, bool has_pool, Index per_class, int seed,
                          bool quantities) {
  std::vector<Note> notes; // the fit will say them
  const Labels labels = has_pool ? without_marks(data.labels, "", notes) : data.labels;
  Indices labelled;
  Indices rows;
  for (Index i = 0; i < std::ssize(labels); ++i) {
    (labels[i].empty() ? rows : labelled).push_back(i);
  }
  Random random(seed);
  const Split split =
      random_split(classes_of(data, quantities).subset(labelled), per_class, random);
  std::ranges::copy(take(labelled, split.train), std::back_inserter(rows));
  std::ranges::sort(rows);
  return rows;
}

struct Train {
  DataFlags data;
  SetFlags set;
  RunFlags flags;
  std::string output;
  std::string method;
  Index per_class = 0;
  std::vector<std::string> pool;

  void add_to(CLI::App& command) {
    add_output(command, output, "The model file to write", "MODEL")->required();
    command
        .add_option("--method", method,
                    "See `vicinal methods` (lclrd, or regress for a --target of numbers)")
        ->type_name("NAME");
    command
        .add_option("--train-per-class", per_class,
                    "Use only this many random samples of each class")
        ->check(CLI::PositiveNumber);
    command
        .add_option("--unlabelled,--unlabeled", pool,
                    "Also learn from these samples without labels, and from those in DATA whose "
                    "label is empty")
        ->type_name("[POOL]")
        ->expected(0, 1);
    set.add_to(command);
    flags.add_to(command);
    data.add_to(command);
  }

  void run() {
    data.prepare_for(method, set);
    check_output(output, Output::model, data.inputs());
    const bool has_pool = !pool.empty() || is_suggestion_table(data.options.labels);
    std::erase_if(pool, [&](const std::string& path) {
      std::error_code absent;
      return path.empty() || std::filesystem::equivalent(path, data.paths.front(), absent);
    });
    check_output(output, Output::model, pool);
    data.options.unlabelled = has_pool;
    const DataFlags pool_flags{pool, data.options};
    if (!pool.empty() && is_suggestion_table(data.options.labels)) { // it is about the pool
      data.options.labels.clear();
    }
    Dataset dataset =
        per_class > 0 || method.empty() ? data.read_labelled(flags) : data.read_for(method, flags);
    method = method.empty() ? method_for(dataset) : method;
    const Settings settings = set.for_methods({method}, {{"seed", flags.seed}}).front();
    keep_training_part(dataset, flags);
    if (per_class > 0) {
      keep_rows(dataset,
                few_of_each_class(dataset, has_pool, per_class, flags.seed, dataset.quantities));
    }
    if (!pool.empty()) {
      append_pool(dataset, pool_flags, flags);
    }
    TrainingSet training = dataset;
    training.unlabelled = has_pool ? std::optional("") : std::nullopt;
    const auto [model, report] = fit(training, method, settings, flags.context());
    const FileLock lock(output);
    model.save(output);
    clear_progress();
    if (!flags.quiet) {
      std::cout << fmt::format("trained {} on {} samples of {} features{}\n{}{}saved {}\n", method,
                               dataset.samples.rows, model.n_features(),
                               model.classes().empty() || !task_of(model).info.names_classes
                                   ? ""
                                   : fmt::format(" in {} classes", model.classes().size()),
                               describe_target(model), describe(model), printable(output));
    }
    flags.say(task_of(model).notes);
    if (!report.converged()) {
      std::cerr << "warning: a solver did not converge; raise max_iter with --set\n";
    }
  }
};

} // namespace

void add_train(CLI::App& app) {
  add_command<Train>(app, "train", "Learn a model from labelled data",
                     "  vicinal train faces/ -o faces.vicinal --resize 32x32\n"
                     "  vicinal train spectra/ --labels lab.xlsx --target fat -o fat.vicinal\n"
                     "  vicinal train few/ --unlabelled many/ -o model.vicinal\n"
                     "  vicinal train data.mat -o model.vicinal --set atoms_per_class=30");
}

} // namespace vicinal::cli
