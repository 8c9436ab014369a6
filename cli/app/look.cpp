// Gives the app's page what it draws of some data.
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "commands.hpp"
#include "io/plan/sources.hpp"
#include "tools/output/write.hpp"
#include "tools/pages/page.hpp"
#include "tools/pages/thumbnails.hpp"

namespace vicinal::cli {
namespace {

/// A table's columns with their roles and first cells, but for the points of a spectrum.
Json columns_of(const Reading& reading, const Labels& paths) {
  constexpr Index most_of_a_role = 50;
  std::map<Role, Index> counts;
  constexpr Index shown_rows = 5;
  Json all = Json::array();
  if (reading.plan.plans.empty() || reading.plan.plans[0].format != Plan::Format::table) {
    return all;
  }
  const TablePlan& plan = reading.plan.plans[0].table;
  Sources sources;
  const Grid table = sources.table(paths[0], plan);
  const std::vector<Record> rows = table.first_rows(shown_rows, shown_rows * table.width);
  for (Index j = 0; const ColumnPlan& column : plan.columns) {
    if (!(column.role == Role::feature && column.place) &&
        ++counts[column.role] <= most_of_a_role) {
      Labels cells;
      for (const Record& row : rows) {
        cells.push_back(j < row.size() ? row.texts()[j] : "");
      }
      all.push_back({{"name", column.name},
                     {"role", Account::Entry{column.role, "column", "", false}.role_name()},
                     {"reason", column.reason},
                     {"cells", cells}});
    }
    ++j;
  }
  return all;
}

void print_json(const Json& json) {
  std::cout << json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

struct Look {
  DataFlags data;
  RunFlags flags;
  std::string method;
  std::string model_path;
  Indices rows;
  bool only_names = false;

  void add_to(CLI::App& command) {
    command.add_option("--method", method, "Read the data as train would for this method");
    command.add_option("--model", model_path, "Or as predict would for this model");
    add_rows(command, rows, "The samples to draw (some from all over)");
    command.add_flag("--names", only_names, "Give only every sample's name");
    flags.add_to(command);
    data.add_to(command);
  }

  [[nodiscard]] Json samples_of(const Reading& reading, const Thumbnails& thumbnails,
                                const std::optional<Model>& model) const {
    constexpr Index usual_count = 12;
    const Dataset& all = reading.data;
    const bool are_files = std::ranges::all_of(
        reading.plan.plans, [](const Plan& plan) { return plan.format == Plan::Format::files; });
    Indices shown = rows_among(rows, all.samples.rows);
    for (Index k = 0, count = rows.empty() ? std::min(usual_count, all.samples.rows) : 0; k < count;
         ++k) {
      shown.push_back(k * all.samples.rows / count);
    }
    std::vector<Json> samples(shown.size());
    const Context context = flags.context();
    const RunScope scope(context);
    parallel_for(std::ssize(shown), [&](Index k) {
      const Index row = shown[k];
      std::error_code absent;
      Json& own = samples[k];
      own = {{"row", row + 1},
             {"name", sample_name(all, row)},
             {"label", all.labels.empty() ? "" : all.labels[row]},
             {"view", thumbnails.sharp(all, row)}};
      own["is_file"] = are_files && fs::is_regular_file(sample_name(all, row), absent);
      if (!all.sizes.empty()) {
        own.update({{"width", all.sizes[row].width}, {"height", all.sizes[row].height}});
      }
      if (model && task_of(*model).info.finds_faults) {
        own.update(faults_to_draw(*model, all, row));
      }
    });
    return samples;
  }

  void run() {
    std::optional<Model> model;
    if (model_path.empty()) {
      data.prepare_for(method, {});
    } else {
      data.options.expected = expected_by(model.emplace(Model::load(model_path)));
      data.excuse = [](const auto&...) {}; // predict names those that it cannot read
    }
    const Reading reading = data.read_noted(flags);
    const Dataset& all = reading.data;
    if (only_names) {
      Labels names;
      std::ranges::transform(all_indices(all.samples.rows), std::back_inserter(names),
                             [&](Index row) { return sample_name(all, row); });
      print_json(names);
      return;
    }
    const Schema& schema = all.schema;
    const Thumbnails thumbnails(all, model ? task_of(*model).kind->picture() : schema.image);
    std::map<std::string, Index> classes;
    for (const std::string& label : all.quantities ? Labels() : all.labels) {
      ++classes[label];
    }
    const Json found{{"count", all.samples.rows},
                     {"method", all.quantities       ? method_for(all)
                                : all.labels.empty() ? ""
                                                     : method_for_suspects(all.labels)},
                     {"has_labels", !all.labels.empty()},
                     {"classes", classes},
                     {"channels", schema.channels},
                     {"look", thumbnails.description},
                     {"columns", model ? Json::array() : columns_of(reading, data.paths)},
                     {"samples", samples_of(reading, thumbnails, model)}};
    print_json(found);
  }
};

} // namespace

void add_look(CLI::App& app) {
  add_command<Look>(app, "look", "Give what the app draws, as JSON", "");
  app.get_subcommand("look")->group(""); // it serves only the app
}

} // namespace vicinal::cli
