#include "tasks/prepare.hpp"

#include "base/fail.hpp"
#include "base/number.hpp"
#include "base/unicode.hpp"
#include "numeric/curves.hpp"
#include "numeric/units.hpp"
#include "pipeline/selection/groups.hpp"
#include "tasks/grouping.hpp"
#include "vicinal/limits.hpp"

#include <set>

namespace vicinal {
namespace {

/// A model need not tell where its data lay, so a file goes without its folders.
std::string stored_name(const TrainingSet& data, Index row, Index before) {
  std::string name = std::ssize(data.names) == data.samples.rows ? data.names[row] : "";
  if (std::error_code absent; std::filesystem::exists(name.substr(0, name.rfind('#')), absent)) {
    name = std::filesystem::path(name).filename().string();
  }
  // A bare number could be taken for an id, which the model does not keep.
  return !name.empty() && is_utf8(name) && name != std::to_string(row + 1)
             ? name
             : concat(data.ids.empty() ? "" : "row ", before + row + 1);
}

/// Leaves out the samples that `goes` names, and notes how many with the reason.
void leave_out(Task& task, Prepared& data, const std::function<bool(Index)>& goes, Note::Type type,
               const std::string& which) {
  Indices stay = all_indices(std::ssize(data.rows));
  if (const auto gone = std::erase_if(stay, goes); gone > 0) {
    task.note(type, "passed over ", gone, " samples ", which);
    data = data.subset(stay);
  }
}

/// Every use begins here. Labels are numbered after the `classes` that are known.
Prepared checked(Task& task, const TrainingSet& data, Labels& classes, bool keeps_pool) {
  check_sizes(data);
  const bool is_table = task.kind ? task.coding.has_value() : !task.schema.columns.empty();
  is_table ? require_some_values(data.samples)
           : require_finite(data.samples, !task.schema.axis.empty());
  Prepared found{.borrowed = data.samples,
                 .rows = all_indices(data.samples.rows),
                 .numbers = task.numbers_in(data)};
  if (!task.schema.axis.empty() && mapped(data.samples).hasNaN()) {
    found.own = interpolated_rows(mapped(data.samples)); // held level, which adds no peak
  } else if (task.coding) {
    found.given = mapped(data.samples);
    found.own = task.coding->encoded(found.given);
  }
  refuse_fill_values(task, found.examples().samples);
  Index before = task.ledger.size();
  for (const std::string& name : task.support.names) { // some may have been removed
    if (const double number =
            real_or_nan(std::string_view(name).substr(name.starts_with("row ") ? 4 : 0));
        number < static_cast<double>(2 * limits::samples)) {
      before = std::max(before, static_cast<Index>(std::max(number, 0.0)));
    }
  }
  for (const Index i : found.rows) {
    found.names.push_back(stored_name(data, i, before));
    found.specimens.push_back(data.groups.empty() ? 0 : digest_of(data.groups[i]));
  }
  found.ids = std::ssize(data.ids) == data.samples.rows ? data.ids : Labels();

  const Labels labels = without_marks(spelled_as(task.schema, task.understood(data, task.notes)),
                                      data.unlabelled, task.notes);
  Indices labelled = all_indices(std::ssize(labels));
  std::erase_if(labelled, [&](Index i) { return labels[i].empty(); });
  const Classes given = number_classes(take(labels, labelled), classes);
  found.classes = {Indices(found.rows.size(), no_class), given.count, number_groups(data.groups)};
  for (Index k = 0; const Index i : labelled) {
    found.classes.of[i] = given.of[k++];
  }
  if (!keeps_pool && !labelled.empty()) {
    leave_out(
        task, found, [&](Index i) { return labels[i].empty(); }, Note::Type::warning,
        "that have no label");
  }
  return found;
}

/// Checks samples for a task that is fitted already, which takes labelled samples only.
Prepared checked_for(Task& task, const TrainingSet& data, Labels& classes) {
  check_width(task, data.samples);
  TrainingSet marked = data;
  if (task.report.inferred > 0 && std::ranges::count(task.classes, "-1") == 0 &&
      std::ranges::count(data.labels, "-1") > 0) { // as it may have been in the pool
    marked.unlabelled = "-1";
  }
  Prepared found = checked(task, marked, classes, false);
  if (task.classes.empty() || std::ranges::count(found.classes.of, no_class) > 0) {
    fail("this needs a model with classes, and a label for each sample");
  }
  return found;
}

/// By the labelled samples, since a pool may hold anything.
std::string shape_of(const Prepared& data, const Schema& schema) {
  Indices rows = all_indices(std::ssize(data.rows));
  const auto unlabelled =
      std::erase_if(rows, [&](Index i) { return data.classes.of[i] == no_class; });
  return unlabelled == 0 || data.classes.count < 2
             ? find_shape(data.examples().samples, schema, data.classes)
             : find_shape(take_rows(data.examples().samples, rows), schema,
                          data.classes.subset(rows));
}

/// Settles the shape, and encodes the samples if they are a table's.
std::string shape_and_coding(Task& task, Prepared& data, std::string shape) {
  Schema& schema = task.schema;
  data.given = schema.columns.empty() ? Mat() : Mat(data.examples().samples);
  if (shape == "auto" && std::ranges::any_of(schema.columns, [](const Column& column) {
        return !column.categories.empty() || column.offset != 0;
      })) {
    shape = "flat";
  }
  if (data.given.hasNaN() && shape != "flat") {
    task.coding = TableCoding::learn(data.given, schema, false);
    data.own = task.coding->encoded(data.given);
  }
  shape = despike(task, data, shape) ? "signal" : shape == "auto" ? shape_of(data, schema) : shape;
  if (!schema.columns.empty() && shape == "flat") {
    code_table(task, data);
  }
  return shape;
}

/// A gap in a column that had none is a dead sensor's, which must not pass for the median.
void mark_lost_values(const Task& task, const MatRef& given, Mat& encoded) {
  constexpr float ranges_past = 10;
  const Indices& sources = task.coding->sources;
  for (Index k = 0; k < encoded.cols() - task.coding->indicators(); ++k) {
    if (std::ranges::count(sources, sources[k]) == 1 && given.col(sources[k]).hasNaN()) {
      const auto known = task.kept().samples.col(k).eval();
      const float range = known.maxCoeff() - known.minCoeff();
      const float far =
          known.maxCoeff() + ranges_past * (range > 0 ? range : 1 + std::abs(known[0]));
      encoded.col(k) = given.col(sources[k]).array().isNaN().select(far, encoded.col(k));
    }
  }
}

void conform(const Task& task, Prepared& data) {
  if (auto conformed = task.kind->conformed(data.examples().samples)) {
    data.own = std::move(conformed);
  }
}

} // namespace

Prepared Prepared::subset(const Indices& chosen) const {
  const auto some = [&](const auto& all) { return all.empty() ? all : take(all, chosen); };
  const auto rows_of = [&](const Mat& all) {
    return all.size() == 0 ? all : take_rows(all, chosen);
  };
  return {.own = take_rows(examples().samples, chosen),
          .classes = classes.subset(chosen),
          .names = take(names, chosen),
          .rows = take(rows, chosen),
          .numbers = rows_of(numbers),
          .specimens = some(specimens),
          .given = rows_of(given),
          .ids = some(ids),
          .sorts = some(sorts)};
}

void Prepared::append(const Prepared& other) {
  const auto extend = [](auto& all, const auto& more) {
    all.insert(all.end(), more.begin(), more.end());
  };
  const auto stack = [](Mat& all, const Mat& more) {
    all = all.cols() == more.cols() ? vstack(all, more) : Mat();
  };
  own = vstack(examples().samples, other.examples().samples);
  ids.resize(rows.size());
  extend(ids, other.ids);
  extend(classes.of, other.classes.of);
  extend(names, other.names);
  extend(rows, other.rows);
  extend(specimens, other.specimens);
  extend(sorts, other.sorts);
  stack(numbers, other.numbers);
  stack(given, other.given);
  ids.resize(rows.size());
  classes.groups.clear();
}

bool Prepared::is_each_apart() const {
  const std::set distinct(specimens.begin(), specimens.end());
  return !distinct.contains(0) && distinct.size() == rows.size();
}

Labels Prepared::shown_names() const {
  Labels all = names;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    all[i] += ids[i].empty() || ids[i] == names[i] ? "" : " (" + ids[i] + ")";
  }
  return all;
}

bool despike(Task& task, Prepared& data, const std::string& shape) {
  constexpr Index most_samples = 5000; // among more, a few spikes do little harm
  Indices rows = all_indices(std::ssize(data.rows));
  std::erase_if(rows, [&](Index i) { return data.classes.of[i] == no_class; });
  const Schema& schema = task.schema;
  if (!task.info.names_classes || (shape != "auto" && shape != "signal") || schema.image ||
      schema.encoder || schema.channels > 1 || schema.frame > 0 ||
      std::ssize(rows) > most_samples || data.classes.count < 2) {
    return false;
  }
  const Mat given = take_rows(data.examples().samples, rows);
  const auto cleaned = make_kind({"signal", given.cols(), schema})
                           ->despiked_training(given, data.classes.subset(rows));
  if (!cleaned ||
      (shape == "auto" && find_shape(*cleaned, schema, data.classes.subset(rows)) != "signal")) {
    return false;
  }
  data.own = Mat(data.examples().samples);
  (*data.own)(rows, Eigen::all) = *cleaned;
  task.note(Note::Type::decision, "took spikes out of ",
            (cleaned->array() != given.array()).rowwise().any().count(),
            " of the samples, since their classmates have none at those places");
  return true;
}

void code_table(Task& task, Prepared& data) {
  task.coding = TableCoding::learn(data.given, task.schema);
  data.own = task.coding->encoded(data.given);
  task.coding->forget_rare_categories(task.schema, data.given);
}

void keep_given_rows(Task& task, const Prepared& data) {
  const bool keeps = task.coding && task.kind->shape == "flat" && !task.coding->changes_nothing() &&
                     task.may_recode() && data.given.rows() == task.ledger.size() &&
                     std::ssize(task.held().rows) == task.ledger.size();
  task.ledger.rows = keeps ? data.given : Mat();
}

void adopt_categories(Schema& schema, const Schema& newer) {
  for (std::size_t j = 0; j < std::min(schema.columns.size(), newer.columns.size()); ++j) {
    Labels& known = schema.columns[j].categories;
    const Labels& all = newer.columns[j].categories;
    if (!known.empty() && std::ranges::mismatch(known, all).in1 == known.end()) {
      known = all;
    }
  }
}

Indices among_kept(const Task& task, const MatRef& samples) {
  constexpr float rounding = 1e-6F;
  Indices rows(samples.rows(), -1);
  if (task.support.has_classes()) {
    Mat kept = task.kept().samples;
    Mat own = samples;
    for (Mat* all : {&kept, &own}) {
      for (Index i = 0; i < all->rows() && task.kind->has_nuisances && !task.info.learns_numbers;
           ++i) {
        all->row(i).stableNormalize();
      }
    }
    for (Index i = 0; const auto& near : NeighbourSearch(kept).nearest(own, 1)) {
      rows[i] = !near.empty() && own.row(i).isApprox(kept.row(near[0].index), rounding)
                    ? near[0].index
                    : -1;
      ++i;
    }
  }
  return rows;
}

Labels spelled_as(const Schema& schema, Labels labels) {
  static const std::map<std::string, std::string> truths{{"0", "False"},     {"false", "False"},
                                                         {"FALSE", "False"}, {"1", "True"},
                                                         {"true", "True"},   {"TRUE", "True"}};
  for (std::string& label : labels) {
    label = schema.label_type == "bool" && truths.contains(label) ? truths.at(label) : label;
  }
  return labels;
}

Labels without_marks(Labels labels, const std::optional<std::string>& mark,
                     std::vector<Note>& notes) {
  const std::set<std::string> distinct(labels.begin(), labels.end());
  // Beside a single class, -1 is the other one, as support vector machines have it.
  const bool may_mark = distinct.size() > 2 && distinct.contains("-1");
  std::set<std::string> marks{mark.value_or(""), "", "nan", "<NA>"}; // as pandas spells gaps
  const auto is_mark = [&](const std::string& label) { return marks.contains(label); };
  if (!mark) {
    if (may_mark && 2 * std::ranges::count(labels, "-1") > std::ssize(labels)) {
      notes.push_back({Note::Type::warning,
                       Message("most labels are -1, which is taken for a class; if it marks "
                               "samples without a label, give ",
                               Hint{"unlabelled", "-1"})});
    }
  } else if (std::ranges::none_of(distinct, is_mark) && !labels.empty()) {
    marks.insert(may_mark ? "-1" : "");
    notes.push_back(
        {Note::Type::decision,
         Message(may_mark ? "-1 is taken to mark the unlabelled samples, since nothing else does"
                          : "no sample is unlabelled")});
  }
  std::ranges::replace_if(labels, is_mark, "");
  return labels;
}

Prepared prepare_to_fit(Task& task, const TrainingSet& data, const std::string& shape) {
  if (!data.schema.describes(data.samples.cols) && data.samples.cols > 0) {
    fail("the schema does not describe ", data.samples.cols, " features");
  }
  if (data.unlabelled && !task.info.takes_pool) {
    fail<OptionError>(task.method->name, " cannot learn from a pool; leave out ",
                      Hint{"unlabelled"});
  }
  task.schema = data.schema;
  Prepared found = checked(task, data, task.classes, data.unlabelled.has_value());
  const std::string settled = shape_and_coding(task, found, shape);
  const MatRef samples = found.examples().samples;
  if (Units& units = task.schema.units; !task.schema.axis.empty() && !units.background) {
    units.background = usual_background(samples, units.values);
  }
  task.kind = make_kind({settled, samples.cols(), task.schema, task.info.finds_faults});
  task.kind->amend(task.schema);
  if (task.schema.frame > 0) { // its gaps have been filled, and its queries may be longer
    task.coding.reset();
  }
  task.schema.columns.resize(task.coding ? task.schema.columns.size() : 0);
  conform(task, found);
  task.ledger.enter(found.examples().samples, found.classes.of, found.specimens);
  group_alike(task, found);
  task.admit(data, found);
  return found;
}

Prepared prepare_to_enroll(Task& task, const TrainingSet& data) {
  Prepared found = checked_for(task, data, task.classes);
  conform(task, found);
  task.admit(data, found);
  return found;
}

Prepared prepare_to_calibrate(Task& task, const TrainingSet& data) {
  Labels classes = task.classes;
  Prepared found = checked_for(task, data, classes);
  leave_out(
      task, found, [&](Index i) { return found.classes.of[i] >= std::ssize(task.classes); },
      Note::Type::warning,
      concat("of classes that the model lacks, such as '", classes.back(), "'"));
  found.classes.count = std::ssize(task.classes);

  std::set<std::uint64_t> held;
  for (Index line = 0; line < task.ledger.size(); ++line) {
    held.insert(task.ledger.fingerprint_of(line));
  }
  conform(task, found);
  const auto prints = fingerprints(found.examples().samples);
  const Indices kept = among_kept(task, found.examples().samples);
  leave_out(
      task, found, [&](Index i) { return kept[i] >= 0 || !held.insert(prints[i]).second; },
      Note::Type::decision, "that the model has learned from, or that are repeated");
  found.has_labels = !data.labels.empty();
  if (found.rows.empty()) {
    fail("calibration needs new samples of the model's classes, and it ",
         prints.empty() ? "has none of these" : "has learned from all of these");
  }
  return found;
}

Queries::Queries(const Task& task, MatrixView samples, bool gaps) : given_(samples) {
  check_width(task, samples);
  gaps || task.coding || task.schema.frame > 0 ? require_some_values(samples)
                                               : require_finite(samples, !task.schema.axis.empty());
  if (task.coding) {
    encoded_ = task.coding->encoded(mapped(samples), gaps);
    if (task.info.finds_faults && task.kind->drawing == Kind::Drawing::bars &&
        mapped(samples).hasNaN()) {
      mark_lost_values(task, mapped(samples), *encoded_);
    }
  } else if (task.schema.frame > 0) {
    encoded_ = task.kind->conformed(mapped(samples));
  }
}

} // namespace vicinal
