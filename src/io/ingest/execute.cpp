#include "base/fail.hpp"
#include "io/ingest/readers.hpp"
#include "io/ingest/spectra.hpp"

namespace vicinal {
namespace {

void check_columns(const TablePlan& plan, const Grid& table) {
  const Labels names = unique_names(table);
  if (names.size() != plan.columns.size()) {
    fail("the table has ", names.size(), " columns, but the plan has ", plan.columns.size(),
         "; give one that is not wanted the role skip");
  }
  for (std::size_t j = 0; j < names.size(); ++j) {
    if (names[j] != plan.columns[j].name) {
      fail("column ", j + 1, " is '", names[j], "', but the plan has '", plan.columns[j].name,
           "' there; write a plan for this file");
    }
  }
}

void check_files(const Plan& plan, const fs::path& folder) {
  std::set<fs::path> planned;
  for (const FilePlan& file : plan.files) {
    planned.insert((fs::path(file.name) / "").lexically_normal());
  }
  for (const std::string& name : files_below(folder)) {
    fs::path part = name;
    while (part.has_relative_path() && !planned.contains(part / "")) {
      part = part.parent_path();
    }
    if (part.empty() && !planned.contains(".")) {
      fail("the plan gives ", name, " no role; add it there, or write the plan again");
    }
  }
}

fs::path labels_path(const JoinPlan& join, const fs::path& data) {
  return join.file.empty() ? data : fs::path(join.file);
}

void execute_files(const Plan& plan, const fs::path& root, Collector& collector) {
  for (const bool is_test : {false, true}) {
    SampleFiles files;
    for (const FilePlan& file : plan.files) {
      if (file.role == Role::sample && file.is_test == is_test) {
        files.push_back({root / file.name, file.label, {}, file.group});
      }
    }
    if (is_test && !files.empty()) {
      collector.start_test_part();
    }
    if (!is_test || !files.empty()) {
      collect_files(collector, files);
    }
  }
}

} // namespace

void check(const Plan& plan, Sources& sources, const fs::path& path) {
  if (plan.format == Plan::Format::table) {
    check_columns(plan.table, sources.table(path, plan.table));
  } else if (plan.format == Plan::Format::files && fs::is_directory(path)) {
    check_files(plan, path);
  }
  if (plan.join) {
    const fs::path file = labels_path(*plan.join, path);
    naming(plan.join->file, [&] {
      if (sources.arrays(file).empty()) {
        check_columns(plan.join->table, sources.table(file, plan.join->table));
      } else if (plan.join->table.columns.size() != 1) {
        fail("a variable of labels is one column");
      }
    });
  }
}

void execute(const Plan& plan, Sources& sources, const fs::path& path, Collector& collector) {
  std::optional<LabelSheet> sheet;
  if (plan.join) {
    const fs::path file = labels_path(*plan.join, path);
    naming(plan.join->file, [&] {
      sheet.emplace(sources.table(file, plan.join->table), *plan.join,
                    plan.join->file.empty() ? "the sheet '" + plan.join->table.sheet + "'"
                                            : file.filename().string());
    });
  }
  const auto second =
      std::ranges::find_if(plan.variables, [](const auto& one) { return !one.file.empty(); });
  switch (plan.format) {
  case Plan::Format::table:
    collect_table(collector, sources.table(path, plan.table), plan.table,
                  sheet ? &*sheet : nullptr);
    break;
  case Plan::Format::arrays:
    collect_arrays(collector, plan, sources.arrays(path),
                   second == plan.variables.end() ? Arrays() : sources.arrays(second->file),
                   sheet ? &*sheet : nullptr);
    break;
  case Plan::Format::files:
    execute_files(plan, fs::is_directory(path) ? path : "", collector);
    break;
  case Plan::Format::series: collect_series(collector, read_ts(path)); break;
  case Plan::Format::libsvm: collect_libsvm(collector, path); break;
  }
}

void collect_files(Collector& collector, const SampleFiles& files) {
  if (files.empty()) {
    fail("there are no samples");
  }
  const SampleFile& first = files.front();
  const std::string start =
      !first.picture && fs::is_regular_file(first.path) ? ByteSource(first.path).read(128) : "";
  if (!start.empty() && holds_recording(first.path, collector.options)) {
    collect_recordings(collector, files);
  } else if (is_npy(start)) {
    collect_vectors(collector, files);
  } else if (!start.empty() && picture_format(start).empty() && may_be_spectrum(first.path)) {
    collect_spectra(collector, files);
  } else {
    collect_pictures(collector, files);
  }
}

} // namespace vicinal
