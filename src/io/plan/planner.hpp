#pragma once

#include "base/message.hpp"
#include "io/formats/picture.hpp"
#include "io/plan/replicates.hpp"
#include "io/plan/sources.hpp"
#include "vicinal/read.hpp"

#include <regex>
#include <set>

// All that is guessed about data. Each step heeds the user first, then the file, then the values.
namespace vicinal {

/// A file that holds one sample, or a few of one class.
struct SampleFile {
  fs::path path;
  std::optional<std::string> label = {};
  /// Stands for the file, if there is none.
  std::function<Picture()> picture = {};
  std::string group = {};
};
using SampleFiles = std::vector<SampleFile>;

/// A plan in the making.
struct Planner {
  const ReadOptions& options;
  Sources& sources;
  Plan plan = {};
  /// What the user should know of its guesses.
  std::vector<Note> notes = {};
  /// The fields of the options that bear on this data.
  std::set<std::string> heeded = {};
  /// By the name of each column of ids, and "/" for files. Replicates may lie in several tables.
  std::map<std::string, Specimens> specimens = {};

  template <class... Parts> void note(Note::Type type, const Parts&... parts) {
    notes.push_back({type, Message(parts...)});
  }
  /// The file that the option `labels` names, or none.
  [[nodiscard]] fs::path labels_file() const;
  /// The column or variable that the user wants to learn, by either option.
  [[nodiscard]] std::string wanted() const;
  /// The names that it may be a list of; or if nothing is wanted, those of the model's targets.
  [[nodiscard]] Labels wanted_parts() const;
  /// Whether the name is the wanted one, or one of those.
  [[nodiscard]] bool wants(const std::string& name) const;
  /// A target's position from 1: as the model has it, or else by its place `k` from 0 in a list of
  /// `count`. The only target has position 0.
  [[nodiscard]] Index position_of(const std::string& name, Index k, Index count) const;
  /// Queries need no labels.
  [[nodiscard]] bool needs_labels() const { return !options.expected && !options.unlabelled; }
};

/// The plan of one path, or of single files in a row, which are read together like a folder.
struct Planned {
  fs::path path;
  Plan plan;
  std::vector<Note> notes = {};
  std::set<std::string> heeded = {};
  std::map<std::string, Specimens> specimens = {};

  /// What an error is said of.
  [[nodiscard]] fs::path subject() const {
    return path.empty() && plan.files.size() == 1 ? fs::path(plan.files[0].name) : path;
  }
};

/// All the guessing for those paths, but for replicates.
std::vector<Planned> plan_all(const std::vector<fs::path>& paths, const ReadOptions& options,
                              Sources& sources);
/// Makes groups of the column of ids with the fewest specimens. Returns a pattern instead, if only
/// the stems of the samples' names repeat.
std::string plan_replicates(std::vector<Planned>& all, const ReadOptions& options);

/// The option `decimal` as a character, or 0.
inline char decimal_mark(const ReadOptions& options) {
  return options.decimal.empty() ? '\0' : options.decimal == "comma" ? ',' : '.';
}
/// Whether the labels are numbers to learn, as far as the options or their model say.
bool wants_numbers(const ReadOptions& options);
/// Whether the samples are for an inspector, which needs no labels.
bool inspects(const ReadOptions& options);
/// Whether rows of that width are queries for the model of the options.
bool suits_model(const ReadOptions& options, Index features);

/// Whether a target with those values holds a quantity, codes of classes, or text. Its file may
/// have declared it a category.
ColumnType target_type(const ReadOptions& options, const Profile& values, const std::string& name,
                       bool is_declared = false);

/// Whether a file on its own is a picture or a spectrum. It could also be a table of two columns.
bool is_sample_file(const fs::path& path, const Planner& planner);
/// The points in a window of the options or their model, or 0.
Index window_of(const ReadOptions& options);
/// Whether a file is one recording: sound, or a sensor's values in time.
bool holds_recording(const fs::path& path, const ReadOptions& options);
/// Whether a file among others is a spectrum, though perhaps one that must be refused.
bool may_be_spectrum(const fs::path& path);

/// The `whole` file may have a label and a group, which are then those of all its rows.
void plan_table(Planner& planner, const fs::path& path, const SampleFile& whole = {});
/// By the option `exclude`, for a path below the `root`.
bool is_excluded(const fs::path& path, const fs::path& root, const ReadOptions& options);
/// The files of text of a folder, if it has no other data.
std::vector<fs::path> tables_in(const fs::path& folder, const ReadOptions& options);
/// Those tables, if their rows are the samples, and not each file as a whole. Where they have no
/// target, their names are the labels.
SampleFiles tables_of_rows(const Planner& planner, const fs::path& folder);
void plan_arrays(Planner& planner, const fs::path& path);
void plan_folder(Planner& planner, const fs::path& folder);
/// Plans single files, which the options may label.
void plan_files(Planner& planner, SampleFiles files);
/// False unless the text file lists the files of samples.
bool plan_list(Planner& planner, const fs::path& list);

/// Enters samples in the plan, by their paths from the `root`.
void enter_files(Planner& planner, const SampleFiles& files, const fs::path& root,
                 bool is_test = false);
/// Throws if the user names a target, for files that have no sheet to find it in.
void refuse_lost_target(const Planner& planner);
/// By a sheet of labels, or by the option `label_pattern`. False if there is neither.
bool label_as_told(Planner& planner, SampleFiles& files, const fs::path& sheet);
/// Takes labels from names such as cat.12.jpg, great_dane_3.png or subject01.happy.gif, if it can.
bool label_by_name(Planner& planner, SampleFiles& files);
/// Makes a class of each file, if they are spectra of substances, or are to be cut into windows.
bool label_as_library(Planner& planner, SampleFiles& files);
/// The first group of the regular expression in that name. `option` is the one that gave it.
class NamePattern {
public:
  NamePattern(std::string pattern, std::string option);
  [[nodiscard]] std::optional<std::string> find(const std::string& name) const;
  /// Throws if it does not match.
  std::string operator()(const std::string& name) const;

private:
  std::regex expression_;
  Hint hint_;
};

/// The variable with the target, and its column from 1 if it is a matrix, for a file of nothing
/// else.
VariablePlan find_labels(const Planner& planner, const Arrays& arrays);
/// The files of a folder that a plan must give a role, by their paths from it.
Labels files_below(const fs::path& folder);

} // namespace vicinal
