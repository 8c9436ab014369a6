#include "outputs.hpp"

#include "base/atomic_write.hpp"
#include "base/fail.hpp"
#include "base/reach.hpp"
#include "io/formats/files.hpp"
#include "io/plan/plan_file.hpp"
#include "model/tensor_file.hpp"
#include "tools/experiments/outcome.hpp"
#include "tools/output/pictures.hpp"
#include "tools/output/write.hpp"
#include "tools/pages/report.hpp"

#include <fstream>
#include <regex>

namespace vicinal::cli {
namespace {

fs::path repairs_beside(const fs::path& errors) {
  return errors.parent_path() / (errors.stem().stem().string() + errors.extension().string());
}

bool holds(const fs::path& path, Output kind) {
  std::string start(4096, '\0');
  start.resize(
      std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
  // A table to which someone has added a column is no longer ours.
  const auto has_header = [&](const char* pattern) {
    return std::regex_match(start.substr(0, start.find('\n')), std::regex(pattern));
  };
  switch (kind) {
  case Output::model: return looks_like_model(path);
  case Output::predictions:
    return has_header(R"(sample,(label,(confidence|score)|value,low,high|.+_low"?,.+_high"?))"
                      R"((,(label|confidence|match|match_label|similarity)(_\d+)?|)"
                      R"(,familiarity|,ignored|,outside|,start|,x,y)*)");
  case Output::mixtures: return has_header("sample,substance,share,unexplained(,x,y)?");
  case Output::map: return is_own_png(start);
  case Output::suspects: return has_header("sample,label,looks_like,doubt,damage");
  case Output::comparison:
    return start.starts_with("method,condition,") || start.find(signature) < start.find('\n');
  case Output::suggestions: return false; // it may have been filled in
  case Output::codes: return start.starts_with("sample,x1") || is_written_array(start);
  case Output::report: return is_report(start);
  case Output::errors: return fs::exists(repairs_beside(path));
  case Output::plan: return is_plan(start);
  case Output::repairs: break;
  }
  // Repaired samples look like any others, but they have their errors beside them.
  return fs::exists(errors_beside(path));
}

/// Nothing for the outputs that take their format from their name.
std::optional<std::string_view> ending_of(Output kind) {
  switch (kind) {
  case Output::model: return ".vicinal";
  case Output::report: return ".html";
  case Output::plan: return ".json";
  case Output::predictions:
  case Output::mixtures:
  case Output::suspects:
  case Output::suggestions: return ".csv";
  default: return {};
  }
}

} // namespace

std::string errors_beside(const std::string& path) {
  const fs::path output = path;
  return output.parent_path() / (output.stem().string() + ".errors" + output.extension().string());
}

void check_output(const std::string& path, Output kind, const std::vector<std::string>& inputs) {
  if (path.empty() || (path == "-" && kind != Output::model)) {
    return;
  }
  within_reach(path);
  std::error_code absent;
  for (const std::string& input : inputs) {
    if (fs::equivalent(input, path, absent)) {
      fail<OptionError>("-o ", path, " would overwrite an input; choose another name");
    }
  }
  if (is_stream(path)) {
    return;
  }
  if (fs::is_directory(path)) {
    fail<OptionError>("-o ", path, " is a folder; give the name of a file");
  }
  if (const auto ending = ending_of(kind)) {
    require_ending(path, *ending);
  }
  if (fs::exists(path, absent) && fs::file_size(path) > 0 && !holds(path, kind)) {
    fail<OptionError>("-o ", path, " would overwrite ",
                      kind == Output::suggestions ? "a file that may hold labels"
                                                  : "a file of another kind",
                      "; choose another name, or delete it first");
  }
  require_writable(path);
}

void check_outcome(const std::string& folder, const std::string& name,
                   const std::vector<std::string>& inputs) {
  if (fs::exists(folder) && !fs::is_directory(folder)) {
    fail<OptionError>("-o ", folder, " is a file; give the name of a folder");
  }
  fs::create_directories(folder);
  for (const char* ending : {".csv", ".md", ".tex", ".svg"}) {
    check_output(fs::path(folder) / (name + ending), Output::comparison, inputs);
  }
}

} // namespace vicinal::cli
