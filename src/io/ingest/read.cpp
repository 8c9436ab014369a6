#include "io/ingest/read.hpp"

#include "base/fail.hpp"
#include "io/formats/spectrum.hpp"
#include "io/ingest/readers.hpp"
#include "vicinal/lclrd.hpp"
#include "vicinal/regress.hpp"

namespace vicinal {
namespace {

/// Gives each plan of a file the path that it is for, and checks it against that.
std::vector<Planned> obey(const PlanFile& file, const std::vector<fs::path>& given,
                          const ReadOptions& options, Sources& sources) {
  for (const auto& [option, is_set] : {std::pair("target", !options.target.empty()),
                                       {"labels", !options.labels.empty()},
                                       {"drop", !options.drop.empty()},
                                       {"join", !options.join.empty()}}) {
    if (is_set) {
      fail<OptionError>(Hint{option}, " cannot be given beside ", Hint{"plan"},
                        "; edit the plan instead");
    }
  }
  std::vector<fs::path> paths;
  for (const fs::path& path : given) {
    const bool has_tables = fs::is_directory(path) && paths.size() < file.plans.size() &&
                            file.plans[paths.size()].format == Plan::Format::table;
    std::ranges::copy(has_tables ? tables_in(path, options) : std::vector{path},
                      std::back_inserter(paths));
  }
  std::vector<Planned> all;
  auto path = paths.begin();
  for (const Plan& plan : file.plans) {
    const auto is_listed = [&](const fs::path& own) {
      return std::ranges::count(plan.files, envi_header_of(own).value_or(own).string(),
                                &Item::name) > 0;
    };
    const auto end = std::find_if_not(path, paths.end(), is_listed);
    if (path == paths.end() || (plan.format == Plan::Format::files && end == path &&
                                is_sample_file(*path, {options, sources}))) {
      break;
    }
    all.push_back({end == path ? *path : "", plan});
    path = end == path ? path + 1 : end;
    naming(all.back().path, [&] { check(plan, sources, all.back().path); });
  }
  if (path != paths.end() || all.size() != file.plans.size()) {
    fail(options.plan, " is the plan of other paths than these; write one for them");
  }
  return all;
}

/// By a sheet, folders or a pattern, unless a column or a variable gave them. The plan may have
/// `guessed` one.
void read_groups(Collector& collector, Sources& sources, const std::string& guessed) {
  const std::string& where = collector.options.groups.empty() ? guessed : collector.options.groups;
  Dataset& data = collector.data;
  if (where.empty() || (!data.groups.empty() && data.starts.empty())) {
    return;
  }
  data.groups.clear(); // those of windows give way to the wider ones of their files
  if (where == "none") {
    std::ranges::transform(all_indices(data.samples.rows), std::back_inserter(data.groups),
                           [](Index row) { return std::to_string(row); });
    return;
  }
  const bool are_files =
      !data.names.empty() && fs::exists(data.names[0].substr(0, data.names[0].rfind('#')));
  const ReadOptions of_sheet{.labels = where};
  Planner planner{of_sheet, sources};
  if (!planner.labels_file().empty()) {
    Study sheet = study_sheet(planner, where);
    std::vector<std::pair<std::string, Labels>> ways(
        data.names.empty() || sheet.table.width < 2 ? 0 : 1, {are_files ? "/" : "id", data.names});
    plan_join(planner, sheet, where, ways, data.samples.rows);
    const LabelSheet groups(sheet.table, *planner.plan.join, where);
    groups.require_rows(data.samples.rows);
    for (Index i = 0; i < data.samples.rows; ++i) {
      data.groups.push_back(
          groups.label_and_group(ways.empty() ? "" : data.names[i], i, false).first);
    }
    return;
  }
  if (data.names.empty()) {
    fail<OptionError>(Hint{"groups", where}, ": there is no such variable or file");
  }
  const NamePattern pattern(where == "folder" ? "^(.*)/" : where, "groups");
  for (const std::string& name : data.names) {
    const auto own = pattern.find(fs::path(name).filename().string());
    if (!own && !pattern.find(name) && where != guessed) {
      fail(Hint{"groups", where},
           " is no column, variable or file, and as a pattern it does not match ", name);
    }
    data.groups.push_back(own ? *own : pattern.find(name).value_or(name));
  }
}

/// A table of `suggest` names files as they were given, and rows by their ids or numbers.
Reading read_partly_labelled(const std::vector<fs::path>& paths, const ReadOptions& options) {
  ReadOptions unlabelled = options;
  unlabelled.labels = "none";
  unlabelled.unlabelled = true;
  Reading reading = read_all(paths, unlabelled);
  Dataset& data = reading.data;
  SampleFiles samples;
  for (Index i = 0; i < data.samples.rows; ++i) {
    samples.push_back({data.names.empty() ? std::to_string(i + 1) : data.names[i]});
  }
  const ReadOptions of_table{.unlabelled = true,
                             .quantities = wants_numbers(options),
                             .target = "label",
                             .join = "sample"};
  Sources sources;
  Planner planner{of_table, sources};
  label_by_sheet(planner, samples, options.labels);
  data.labels.clear();
  std::ranges::transform(samples, std::back_inserter(data.labels),
                         [](const SampleFile& sample) { return *sample.label; });
  std::erase_if(reading.notes, [](const Note& note) { return note.type == Note::Type::no_labels; });
  std::ranges::copy(similar_label_warnings(data.labels), std::back_inserter(reading.notes));
  if (std::ranges::all_of(data.labels, &std::string::empty)) {
    reading.notes.push_back(
        {Note::Type::no_labels,
         Message("every label in ", options.labels,
                 " is empty; fill some in, or move the table that the page saved over it")});
  }
  return reading;
}

/// By which queries may have it. A column's number and the names of a library's spectra are none.
std::string target_name(const Plan& plan) {
  const ColumnPlan* target = plan.target_column();
  if (target == nullptr) {
    return plan.target;
  }
  const bool has_header = !(plan.join ? plan.join->table : plan.table).outline.header.empty();
  const bool is_library = plan.table.layout == "columns" && target->name == "sample";
  return is_library || (!has_header && any_number(target->name)) ? "" : target->name;
}

Reading execute_all(const std::vector<Planned>& all, PlanFile file, ReadOptions options,
                    Sources& sources, const std::function<void(Collector&)>& before = {},
                    const Collector::Consumer& consumer = {}) {
  const Plan& first = all.at(0).plan;
  if (!options.quantities && (!options.target.empty() || !options.plan.empty()) &&
      !options.expected) {
    options.quantities = first.has_quantity() && !options.inspection;
  }
  const auto fill = [&](Collector& collector) {
    collector.full_scale = file.full_scale;
    before ? before(collector) : void();
    for (const Planned& one : all) {
      const Index count = collector.count();
      std::ranges::for_each(one.notes,
                            [&](const Note& note) { collector.note(note.type, note.message); });
      collector.heeded.insert(one.heeded.begin(), one.heeded.end());
      collector.account.add(one.plan, options.expected.has_value());
      naming(one.subject(), [&] {
        execute(one.plan, sources, one.path, collector);
        if (collector.count() == count && !one.path.empty() && !collector.has_excused) {
          const std::vector<Note> notes = collector.account.notes();
          fail("there are no samples",
               notes.empty() ? Message() : Message("; ", notes.back().message));
        }
      });
    }
    if (!consumer) {
      read_groups(collector, sources, file.group_pattern);
    }
    if (const Labels& groups = collector.data.groups; !groups.empty() && options.groups.empty() &&
                                                      !options.expected &&
                                                      collector.data.starts.empty()) {
      collector.note(Note::Type::decision, "the samples are replicates of ",
                     std::set(groups.begin(), groups.end()).size(),
                     " specimens, which no test splits; ", Hint{"groups"}, " names others");
    }
    if (Schema& schema = collector.data.schema; !options.expected) {
      schema.targets = first.target_names();
      schema.target = schema.targets.empty() ? target_name(first) : "";
      schema.variable = first.table.sheet.empty() ? schema.variable : options.variable;
    }
  };
  Reading reading = collect(options, fill, consumer);
  reading.plan.group_pattern = file.group_pattern;
  std::ranges::transform(all, std::back_inserter(reading.plan.plans), &Planned::plan);
  return reading;
}

} // namespace

void Reading::require_labels(const std::string& source) const {
  if (std::ranges::all_of(data.labels, &std::string::empty) && some_labels.empty()) {
    const auto note = std::ranges::find(notes, Note::Type::no_labels, &Note::type);
    fail(source, ": ",
         note != notes.end()
             ? note->message
             : Message("not every sample has a label: use a folder for each class, or ",
                       Hint{"labels"}));
  }
}

bool is_suggestion_table(const fs::path& path) {
  bool is_one = false;
  std::error_code absent;
  naming(path, [&] {
    if (Sources sources; fs::is_regular_file(path, absent) && sources.arrays(path).empty() &&
                         !sources.grids(path).empty()) {
      is_one =
          std::ranges::any_of(sources.grids(path)[0].first_rows(3, 100), [](const Record& row) {
            return std::ranges::count(row.texts(), "suggestion", lower_case) > 0 &&
                   std::ranges::count(row.texts(), "sample", lower_case) > 0;
          });
    }
  });
  return is_one;
}

std::string method_for(const Dataset& data) {
  return data.quantities ? RegressOptions::method : LclrdOptions::method;
}

Reading collect(const ReadOptions& options, const std::function<void(Collector&)>& fill,
                const Collector::Consumer& consumer) {
  try {
    Collector collector(options, consumer);
    fill(collector);
    return {collector.finish(),
            collector.notes,
            collector.account,
            {{}, collector.full_scale},
            collector.some_labels};
  } catch (const MixedSizes& mixed) {
    ReadOptions resizing = options;
    resizing.resize = mixed.size;
    return collect(
        resizing,
        [&](Collector& collector) {
          collector.note(Note::Type::decision, mixed.reason);
          fill(collector);
        },
        consumer);
  }
}

Reading read_all(const std::vector<fs::path>& paths, const ReadOptions& options,
                 const Collector::Consumer& consumer, const Collector::Damage& damage,
                 const Collector::Excuse& excuse) {
  if (!consumer && is_suggestion_table(options.labels)) {
    return read_partly_labelled(paths, options);
  }
  if (paths.empty()) {
    fail("there are no samples");
  }
  Sources sources;
  ReadOptions own = options;
  PlanFile file;
  naming(options.plan, [&] { file = options.plan.empty() ? file : read_plan(options.plan, own); });
  auto all = options.plan.empty() ? plan_all(paths, own, sources) : obey(file, paths, own, sources);
  if (options.plan.empty()) {
    file.group_pattern = plan_replicates(all, own);
  }
  const auto equip = [&](Collector& collector) {
    collector.damage = damage;
    collector.excuse = excuse;
    if (!options.plan.empty()) { // it has settled those
      collector.heeded.insert({"variable", "decimal", "label_pattern"});
    }
  };
  Reading reading = execute_all(all, file, own, sources, equip, consumer);
  if (const Dataset& data = reading.data;
      !consumer && !own.groups.empty() &&
      (std::ssize(data.groups) != data.samples.rows || std::ranges::count(data.groups, "") > 0)) {
    fail(Hint{"groups", own.groups}, " names the groups of ",
         std::ssize(data.groups) - std::ranges::count(data.groups, ""), " samples, but there are ",
         data.samples.rows);
  }
  if (paths.size() > 1) {
    reading.data.split.reset();
  }
  return reading;
}

Reading read_grid(Grid grid, ReadOptions options) {
  options.labels = "none";
  options.layout = "rows";
  grid.row_word = "row";
  Sources sources;
  sources.add("", std::move(grid));
  Planner planner{options, sources};
  plan_table(planner, "");
  std::vector<Planned> all{{"", planner.plan, {}, planner.heeded, planner.specimens}};
  const PlanFile file{.group_pattern = plan_replicates(all, options)};
  return execute_all(all, file, options, sources);
}

Reading read_array(const Array& array, ReadOptions options) {
  options.labels = "none";
  options.layout = "rows";
  Sources sources;
  sources.add("", Arrays{array});
  Planner planner{options, sources};
  plan_arrays(planner, "");
  return execute_all({{"", planner.plan, {}, planner.heeded}}, {}, options, sources);
}

std::vector<Split> read_splits(const fs::path& path, Index samples) {
  std::vector<Split> splits;
  const bool is_folder = fs::is_directory(path);
  for (const fs::path& file : is_folder ? sorted_entries(path) : std::vector{path}) {
    naming(file, [&] {
      const bool clutter = is_folder && (is_hidden(file) || !fs::is_regular_file(file));
      if (Sources sources; !clutter && !sources.arrays(file).empty()) {
        const auto split = find_split(sources.arrays(file), samples);
        if (!split) {
          fail("there is no split here: it needs index vectors such as trainIdx and testIdx");
        }
        splits.push_back(*split);
      }
    });
  }
  if (splits.empty()) {
    fail(path.string(), ": there are no MAT or NPZ files of splits here");
  }
  return splits;
}

} // namespace vicinal
