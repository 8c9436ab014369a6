#include "base/atomic_write.hpp"
#include "base/fail.hpp"
#include "methods/methods.hpp"
#include "numeric/plane.hpp"
#include "tools/experiments/experiment.hpp"

#include <fstream>
#include <numbers>

namespace vicinal {
namespace {

/// The runs so far, each under a key that holds all that decides its result.
class Journal {
public:
  explicit Journal(std::filesystem::path path) : path_(std::move(path)) {
    if (std::ifstream file(path_); file) {
      runs_ = Json::parse(file, nullptr, false);
    }
    if (!runs_.is_object()) {
      fail(path_.string(), " is damaged; delete it to start afresh");
    }
  }

  const Json& recall_or_run(const std::string& key, const std::function<Json()>& run) {
    if (!runs_.contains(key)) {
      runs_[key] = run();
      write_atomically(path_, [&](std::ostream& out) { out << runs_.dump(1); });
    }
    return runs_[key];
  }

private:
  std::filesystem::path path_;
  Json runs_ = Json::object();
};

/// A column's option goes to the methods that have it.
Json cell_options(const Json& experiment, const Json& row, const Json& column,
                  const Protocol& protocol) {
  Json all{{"seed", protocol.seed}};
  for (const Json* level : {&experiment, &column, &row}) {
    all.update(level->value("set", Json::object()));
  }
  if (protocol.quick) {
    all["tune"] = false;
    if (all.value("coder", "") == "printed") {
      all["max_iter"] = Protocol::quick_sweeps;
    }
  }
  Json kept = Json::object();
  for (const AnyOption& option : find_method(row.at("method")).info.options) {
    if (all.contains(option.key()) &&
        std::ranges::count(row.value("ignores", Labels()), option.key()) == 0) {
      kept[option.key()] = all[option.key()];
    }
  }
  return kept;
}

Trial prepare_trial(const Condition& condition, const Json& row, const Json& column, int repeat,
                    const Protocol& protocol) {
  Split split = condition.splits[repeat];
  if (protocol.quick) {
    split.test = Random(protocol.seed).choose(split.test, 200);
  }
  Damage damage{.training_too = !column.value("test_only", false)};
  if (column.contains("corrupt")) {
    damage.corruption = Corruption::parse(column["corrupt"]);
  }
  Trial trial = make_trial(condition.data, split, damage, protocol.seed + repeat);
  Random random(protocol.seed + repeat);
  const Labels true_labels = trial.train_labels;
  const auto size = static_cast<double>(true_labels.size());
  for (const Index i : random.choose(all_indices(std::ssize(true_labels)),
                                     std::lround(column.value("wrong_labels", 0.0) * size))) {
    trial.train_labels[i] = true_labels[random.below(std::ssize(true_labels))];
  }
  if (row.value("median", false)) {
    const ImageShape shape = Canvas::of(condition.data).shape;
    for (Mat* pictures : {&trial.train, &trial.test}) {
      for (auto pixels : pictures->rowwise()) {
        put_plane(Neighbourhoods(plane_of(pixels.data(), shape, 0)).median, shape, 0,
                  pixels.data());
      }
    }
  }
  return trial;
}

/// The value, and the seconds to fit and to predict.
Json measure(const Json& experiment, const Trial& trial, const std::string& method,
             const Settings& settings, const Context& context) {
  if (experiment.value("measure", "") == "direction") {
    const Model model =
        fit({viewed(trial.train), trial.train_labels}, method, settings, context).model;
    const auto axis = model.arrays().at("components").row(0);
    return {std::atan(axis[1] / axis[0]) * 180 / std::numbers::pi, 0, 0};
  }
  const Run run = run_trial(trial, method, {.given = settings, .calibrated = false}, context);
  return {100 * run.accuracy, run.fit_seconds, run.predict_seconds};
}

Cell run_cell(const Json& experiment, const Json& row, const Json& column,
              const Condition& condition, const Protocol& protocol, Journal& journal) {
  const Json options = cell_options(experiment, row, column, protocol);
  const int repeats = std::min({experiment.at("repeats").get<int>(), row.value("repeats", 10),
                                protocol.quick ? 1 : protocol.most_repeats,
                                static_cast<int>(condition.splits.size())});
  Json circumstances = column;
  circumstances.erase("label");
  const double fingerprint = mapped(MatrixView(condition.data.samples)).cast<double>().sum();
  Cell cell;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const Json key{row["method"],  options,     row.value("median", false),
                   circumstances,  fingerprint, repeat,
                   protocol.quick, version()};
    const Json& run = journal.recall_or_run(key.dump(), [&] {
      const std::string doing =
          concat(experiment.value("name", ""), ", ", row.value("label", ""), ", ",
                 column.value("label", ""), ", split ", repeat + 1, " of ", repeats, ": ");
      return measure(experiment, prepare_trial(condition, row, column, repeat, protocol),
                     row["method"], settings_from_json(options), protocol.context(doing));
    });
    cell.values.push_back(run.at(0));
    cell.fit_seconds += run.at(1).get<double>() / repeats;
    cell.predict_seconds += run.at(2).get<double>() / repeats;
  }
  return cell;
}

Plot direction_plot(const Json& experiment, const Outcome& outcome) {
  Plot plot{.title = "The direction that each method finds", .x_label = "x", .y_label = "y"};
  for (const Json& points :
       experiment_catalogue()["data"].at(experiment["columns"][0]["data"])["classes"]) {
    Series dots{concat("class ", plot.series.size()), {}, false};
    for (const Json& point : points) {
      dots.points.push_back({point[0], point[1]});
    }
    plot.series.push_back(dots);
  }
  for (std::size_t r = 0; r < outcome.rows.size(); ++r) {
    const double angle = outcome.cells[r][0].values[0] * std::numbers::pi / 180;
    const auto [x, y] = std::pair(3 * std::cos(angle), 3 * std::sin(angle));
    plot.series.push_back({outcome.rows[r], {{-x, -y}, {x, y}}});
  }
  return plot;
}

Labels notes_on_protocol(const Json& experiment, const Protocol& protocol, const Labels& rows) {
  Labels notes;
  if (experiment.contains("paper")) {
    notes.emplace_back("Accuracy in %, with the paper's figure in brackets.");
  }
  if (protocol.quick) {
    notes.emplace_back("A quick run: one split, 200 test samples and no tuning.");
  }
  if (protocol.quick && std::ranges::count(rows, "LC-LRD, as printed") > 0) {
    notes.push_back(concat("Algorithm 2.4 as printed is capped at ", Protocol::quick_sweeps,
                           " sweeps, before its error term sets in."));
  }
  return notes;
}

} // namespace

const Json& experiment_catalogue() {
  static const Json catalogue = Json::parse(
#include "experiments.json.inc"
  );
  return catalogue;
}

Outcome run_experiment(const Json& experiment, const Protocol& protocol) {
  Outcome outcome{experiment.at("name"), experiment.at("title"), experiment.value("times", false)};
  std::vector<Json> rows;
  for (const std::string group : experiment.at("rows")) {
    for (const Json& row : experiment_catalogue()["rows"].at(group)) {
      rows.push_back(row);
      outcome.rows.push_back(row.at("label"));
    }
  }
  outcome.cells.resize(rows.size());
  outcome.notes = notes_on_protocol(experiment, protocol, outcome.rows);
  const Json paper = experiment.value("paper", Json::object());
  Journal journal(protocol.output / "runs.json");
  for (const Json& column : experiment.at("columns")) {
    const auto condition = load_condition(column, experiment.at("repeats"), protocol);
    for (std::size_t r = 0; r < rows.size(); ++r) {
      Cell cell =
          condition ? run_cell(experiment, rows[r], column, *condition, protocol, journal) : Cell{};
      if (const std::string name = rows[r].value("paper", outcome.rows[r]); paper.contains(name)) {
        cell.paper = paper[name].at(outcome.columns.size()).get<double>();
      }
      outcome.cells[r].push_back(cell);
    }
    outcome.columns.push_back(column.at("label"));
    const Json& source = experiment_catalogue()["data"].at(column.at("data"));
    const std::string note = concat("Not run: there is no `", source.value("file", ""),
                                    "`. Get it from ", source.value("from", ""), ".");
    if (!condition && std::ranges::count(outcome.notes, note) == 0) {
      outcome.notes.push_back(note);
    }
  }
  if (experiment.contains("axis")) {
    outcome.plot = accuracy_plot(outcome, experiment["axis"]);
  } else if (experiment.contains("measure")) {
    outcome.plot = direction_plot(experiment, outcome);
  }
  return outcome;
}

} // namespace vicinal
