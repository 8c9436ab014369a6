#pragma once

#include "base/lazy.hpp"
#include "pipeline/json.hpp"
#include "tasks/blanks.hpp"
#include "tasks/ledger.hpp"
#include "tasks/support_set.hpp"
#include "tasks/table_coding.hpp"

namespace vicinal {

struct Answers;
struct Prepared;
struct Question;
struct Revision;

/// What a task takes and gives.
struct TaskInfo {
  /// The labels are numbers. Then the task has one class, and `numbers_in` gives them.
  bool learns_numbers = false;
  /// The answers are the user's own classes.
  bool names_classes = false;
  /// The task judges samples good or faulty, so it needs more detail than classes do.
  bool finds_faults = false;
  /// The task can learn from samples without labels, beside labelled ones.
  bool takes_pool = false;
};

/// A column of answers, as a front end shows it.
struct AnswerColumn {
  /// With so many digits after the point, or in all if that is negative. NaN leaves a cell empty.
  static AnswerColumn of(std::string name, const Row& numbers, int digits = 4);

  std::string name;
  Labels cells;
  /// Whether the cells are the user's own text, which must stay text.
  bool is_text = false;
};

/// How much of the findings is wanted. Each may cost more than the one before.
enum class Need : std::uint8_t { scores, everything };

/// What a task makes of a batch of queries. What it does not give is empty.
struct Findings {
  /// A column for each class. The largest wins.
  Mat scores;
  Mat probabilities = {};
  /// From 0 to 1: how much each is like the training samples.
  Row familiarity = {};
  /// Further numbers that belong to an answer, by the name of their column.
  std::vector<std::pair<std::string, Row>> figures = {};
  /// For each, the classes that it is a mixture of, if it is one.
  std::vector<Indices> parts = {};
};

/// A job that a model does. Its samples have all been through `prepare`. A `Model` holds one that
/// no longer changes, and revises a clone.
class Task {
public:
  explicit Task(TaskInfo info) : info(info) {}
  Task(const Task&) = default;
  Task& operator=(const Task&) = delete;
  virtual ~Task() = default;
  [[nodiscard]] virtual std::unique_ptr<Task> clone() const = 0;

  /// Every option's value, as far as the statistics of the data decide it.
  [[nodiscard]] virtual Settings resolved(const Choices& choices, const DataStats& stats) const = 0;
  [[nodiscard]] virtual Mat numbers_in(const TrainingSet& /*data*/) const { return {}; }
  [[nodiscard]] virtual std::vector<Target> targets() const { return {}; }
  /// The labels in the words that it answers with. There may be none, or `names` instead.
  [[nodiscard]] virtual Labels understood(const TrainingSet& data,
                                          std::vector<Note>& /*notes*/) const {
    return data.labels;
  }

  /// Sees the `samples` of the `data` before they are fitted or enrolled, and may sort or refuse
  /// them.
  virtual void admit(const TrainingSet& /*data*/, Prepared& /*samples*/) {}

  virtual void fit(const Prepared& data, const Choices& choices) = 0;
  virtual void calibrate(const Prepared& data) = 0;
  /// The samples that it would learn from again. Throws unless it can.
  [[nodiscard]] virtual Prepared held() const;
  /// Whether a revision may code a table anew: nothing that it keeps depends on the old codes.
  [[nodiscard]] virtual bool may_recode() const = 0;
  virtual void revise(const Revision& revision) = 0;

  /// Checks each of the samples that it was fitted on against the others.
  [[nodiscard]] virtual std::vector<Suspect> suspects(const Prepared& data) const = 0;

  [[nodiscard]] virtual Findings find(const Mat& batch, Need need) const = 0;
  /// Unless a task knows better, the ranked classes with their confidences, and then the figures.
  [[nodiscard]] virtual std::vector<AnswerColumn> columns(const Answers& answers,
                                                          const Question& question) const;
  /// A line on how well it did on its own samples, or on where it draws the line. It may be empty.
  [[nodiscard]] virtual std::string summary() const = 0;
  [[nodiscard]] virtual Mat transform(const Mat& batch) const = 0;
  [[nodiscard]] virtual Mat repaired(const Mat& /*batch*/) const { lacks("repair"); }
  [[nodiscard]] virtual Mat imputed(const Mat& /*batch*/) const { lacks("filling gaps"); }

  /// The familiarities to expect of new samples like the training ones, in order.
  [[nodiscard]] virtual const Row& known_familiarities() const { lacks("rejection"); }
  /// What to say if queries are plainly unlike the training data. A familiarity may be NaN.
  [[nodiscard]] virtual std::optional<Message> mismatch(const MatRef& /*queries*/,
                                                        const Row& /*familiarity*/,
                                                        std::optional<double> /*reject*/) const {
    return {};
  }

  /// What to say of single queries, if the answers alone might not show it.
  [[nodiscard]] virtual std::optional<Message> remark(const Answers& /*answers*/,
                                                      const Question& /*question*/) const {
    return {};
  }

  /// Writes the task's own part of the model file. The data members below are written for it.
  virtual void write(Json& description, State& arrays) const = 0;
  /// Throws unless that part is sound.
  virtual void read(const Json& description, const State& arrays) = 0;

  template <class... Parts> void note(Note::Type type, const Parts&... parts) {
    notes.push_back({type, Message(parts...)});
  }
  /// Warns of those of the options that were moved off their defaults.
  void note_unheeded(const Choices& choices, const Labels& keys);
  [[nodiscard]] Examples kept() const { return support.examples(*kind, std::ssize(classes)); }
  /// The width of a sample as it is given. The kind counts a table's features after their coding.
  [[nodiscard]] Index given_features() const {
    return coding ? std::ssize(schema.columns) : kind->features;
  }
  /// The rows that hold no information. The samples are at the working size.
  [[nodiscard]] Indices blank_rows(const Mat& samples) const;
  /// What to say if the queries' values are on another scale than that of the training data.
  [[nodiscard]] std::optional<Message> scale_mismatch(const MatRef& queries, float low,
                                                      float high) const;
  [[noreturn]] void lacks(std::string_view ability) const;

  TaskInfo info;
  const MethodInfo* method = nullptr;
  /// At the values that the fit used.
  Settings settings;
  Schema schema;
  /// How a table's columns become numbers. Everything else in the task sees only those.
  std::optional<TableCoding> coding;
  std::shared_ptr<const Kind> kind;
  Labels classes;
  Ledger ledger;
  SupportSet support;
  FitReport report;
  /// What the last fit or revision has to tell.
  std::vector<Note> notes;

private:
  Lazy<Blanks> blanks_;
};

/// A line in the list of tasks.
struct TaskEntry {
  std::vector<MethodInfo> methods;
  std::function<std::unique_ptr<Task>()> make;
};

/// The task of that method, with nothing fitted yet.
std::unique_ptr<Task> make_task(const std::string& method);

inline const MethodInfo& method_info(const std::string& name) { return *make_task(name)->method; }

/// An option that came after the file takes its default, which must do as earlier releases did.
Settings stored_options(const Task& task, const Json& stored, Index features);
[[noreturn]] void malformed(std::string_view part = "description");

} // namespace vicinal
