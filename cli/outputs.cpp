#include "outputs.hpp"

#include "base/atomic_write.hpp"
#include "base/fail.hpp"
#include "io/formats/files.hpp"
#include "io/formats/text.hpp"
#include "model/tensor_file.hpp"
#include "system/write.hpp"
#include "tools/experiments/outcome.hpp"
#include "tools/pages/report.hpp"

#include <fstream>
#include <set>

namespace vicinal::cli {
namespace {

bool holds(const fs::path& path, Output kind) {
  std::string start(1024, '\0');
  start.resize(
      std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
  switch (kind) {
  case Output::model: return looks_like_model(path);
  case Output::predictions:
    return start.starts_with("sample,label,confidence") ||
           start.starts_with("sample,label,label_2") || start.starts_with("sample,label,match,") ||
           start.starts_with("sample,label,score\n");
  case Output::mixtures: return start.starts_with("sample,substance,share,");
  case Output::suspects: return start.starts_with("sample,label,looks_like,");
  case Output::comparison:
    return start.starts_with("method,condition,") || start.find(signature) < start.find('\n');
  case Output::suggestions: return false; // it may have been filled in
  case Output::codes: return start.starts_with("sample,x1") || is_written_array(start);
  case Output::report: return is_report(start);
  case Output::errors: return true; // by its name
  case Output::repairs: break;
  }
  // Repaired samples look like any others, but they have their errors beside them.
  return fs::exists(errors_beside(path));
}

/// A name that ends as another format's would mislead whatever opens the file.
void check_ending(const std::string& path, Output kind) {
  static const std::set<std::string> known{
      ".csv", ".tsv", ".json", ".xml",  ".html", ".md",   ".tex", ".pdf", ".svg",
      ".png", ".jpg", ".tif",  ".xlsx", ".xls",  ".ods",  ".npy", ".npz", ".parquet",
      ".mat", ".idx", ".h5",   ".pkl",  ".onnx", ".arff", ".zip", ".gz",  ".vicinal"};
  if (kind == Output::codes || kind == Output::repairs || kind == Output::errors ||
      kind == Output::comparison) { // these go by their names
    return;
  }
  const std::string own = kind == Output::model    ? ".vicinal"
                          : kind == Output::report ? ".html"
                                                   : ".csv";
  if (const std::string ending = lower_case(fs::path(path).extension().string());
      ending != own && known.contains(ending)) {
    fail<OptionError>("-o ", path, " would not be a ", ending, " file; let its name end in ", own);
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
  check_ending(path, kind);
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
