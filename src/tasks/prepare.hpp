#pragma once

#include "tasks/checks.hpp"

// All that is done to samples and labels before a task sees them, whichever way they came.
namespace vicinal {

/// Finite samples at the kind's working size, with the classes of the task and their groups.
/// Samples of a pool are of `no_class`. The names may be stored.
struct Prepared {
  [[nodiscard]] Examples examples() const {
    return {.samples = mapped(own ? viewed(*own) : borrowed), .classes = classes, .names = names};
  }
  [[nodiscard]] Prepared subset(const Indices& chosen) const;
  /// A part that either lacks is dropped, and so are the groups.
  void append(const Prepared& other);
  /// Whether the user has put each sample in a group of its own.
  [[nodiscard]] bool is_each_apart() const;
  /// For notes: each one's name, with its id if it has one.
  [[nodiscard]] Labels shown_names() const;

  MatrixView borrowed = {};
  std::optional<Mat> own = {};
  Classes classes = {};
  Labels names = {};
  /// Where each was in the data.
  Indices rows = {};
  // Each of these is empty, or has an entry for each sample.
  /// What a task that learns numbers is to find.
  Mat numbers = {};
  /// The digests of the groups' names.
  Indices specimens = {};
  /// A table's rows, before they were coded.
  Mat given = {};
  Labels ids = {};
  /// Which sort of its class each is, if the task tells sorts apart.
  Indices sorts = {};
  /// Whether the user gave labels, where a task may also suppose them.
  bool has_labels = false;
};

/// For a new task, which gets its schema, kind, classes and ledger here. `shape` may be "auto".
Prepared prepare_to_fit(Task& task, const TrainingSet& data, const std::string& shape);
/// For a task that is fitted already, which gains any new classes here.
Prepared prepare_to_enroll(Task& task, const TrainingSet& data);
/// The samples of the task's classes, but for any that it holds: it would know those too well.
Prepared prepare_to_calibrate(Task& task, const TrainingSet& data);

/// If they are signals of that `shape`, which may be "auto", frees a classifier's samples of stray
/// spikes. Returns whether there were any.
bool despike(Task& task, Prepared& data, const std::string& shape);
/// Gives the task the coding that suits a table's `given` rows, and codes them.
void code_table(Task& task, Prepared& data);
/// Lets the ledger keep the `given` rows, if the task can code them anew and holds them all anyway.
void keep_given_rows(Task& task, const Prepared& data);
/// Takes on the categories that a `newer` schema has added.
void adopt_categories(Schema& schema, const Schema& newer);
/// For each sample, its row among those that the task keeps, or -1. Unless numbers are learned, a
/// signal or a picture may have any gain.
Indices among_kept(const Task& task, const MatRef& samples);

/// Samples as the task sees them: a table's are encoded, and others are borrowed.
class Queries {
public:
  /// Throws unless the samples suit the task. With `gaps`, any of their values may be NaN, and
  /// stays so.
  Queries(const Task& task, MatrixView samples, bool gaps = false);
  [[nodiscard]] MatrixView view() const { return encoded_ ? viewed(*encoded_) : given_; }

private:
  MatrixView given_;
  std::optional<Mat> encoded_;
};

/// Python's True is 1 in an array, and TRUE in R and in spreadsheets.
Labels spelled_as(const Schema& schema, Labels labels);

/// The labels, with empty ones where a sample is marked as having none: by the `mark` if it is set,
/// and then as other tools mark them too.
Labels without_marks(Labels labels, const std::optional<std::string>& mark,
                     std::vector<Note>& notes);

} // namespace vicinal
