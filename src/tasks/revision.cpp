#include "tasks/revision.hpp"

#include "base/fail.hpp"
#include "base/number.hpp"
#include "pipeline/selection/groups.hpp"
#include "tasks/grouping.hpp"

#include <set>

namespace vicinal {
namespace {

/// The task's samples in the order in which they came, with what its ledger knows of them.
Prepared with_origins(const Task& task) {
  Prepared held = task.held();
  held.names = sample_names(held); // so that each keeps its name when a namesake goes
  const Ledger& ledger = task.ledger;
  const Indices lines = ledger.lines_of(held.examples().samples);
  for (Index i = 0; const Index line : lines) {
    const Index specimen = line < 0 ? -1 : ledger.specimen_of(line);
    const bool is_alone = std::ranges::count(held.classes.groups, held.classes.group_of(i)) < 2;
    held.specimens.push_back(specimen >= 0 ? specimen
                             : is_alone    ? 0
                                           : 1 + held.classes.group_of(i));
    ++i;
  }
  if (ledger.rows.size() > 0 && std::ranges::count(lines, -1) == 0) {
    held.given = take_rows(ledger.rows, lines);
  } else if (task.coding && task.coding->changes_nothing()) {
    held.given = held.examples().samples;
  }
  Indices order = all_indices(std::ssize(lines));
  std::ranges::stable_sort(order, {},
                           [&](Index i) { return lines[i] < 0 ? ledger.size() : lines[i]; });
  return held.subset(order);
}

Index count_labelled(const Prepared& data) {
  return std::ssize(data.rows) - std::ranges::count(data.classes.of, no_class);
}

/// Gives the `held` sample the label and the values of the `newer` one. Returns whether they
/// differ.
bool correct(Prepared& held, Index row, const Prepared& newer, Index from) {
  bool differs =
      std::exchange(held.classes.of[row], newer.classes.of[from]) != newer.classes.of[from];
  for (Index t = 0; t < newer.numbers.cols(); ++t) {
    const float value = newer.numbers(from, t);
    differs |= !std::isnan(value) && std::exchange(held.numbers(row, t), value) != value;
  }
  return differs;
}

/// Whether a table's row has so many digits that no other sample would have the same.
bool is_measured(const Row& row) {
  constexpr int set_digits = 5;
  const auto has_more = [](float value) {
    return std::isfinite(value) &&
           static_cast<float>(real_or_nan(with_digits(value, -set_digits))) != value;
  };
  return std::ranges::count_if(row, has_more) >= std::min<Index>(2, row.size());
}

void finish(Task& task, Revision revision, bool holds_all) {
  Prepared& all = revision.all;
  all.rows = all_indices(std::ssize(all.rows));
  all.classes.count = std::ssize(task.classes);
  if (holds_all && all.given.rows() == std::ssize(all.rows) && task.kind->shape == "flat" &&
      task.may_recode()) {
    code_table(task, all);
    task.kind = make_kind(
        {task.kind->shape, all.examples().samples.cols(), task.schema, task.info.finds_faults});
  }
  if (holds_all) {
    despike(task, all, task.kind->shape);
    task.ledger = {};
    task.ledger.enter(all.examples().samples, all.classes.of, all.specimens);
  }
  std::map<Index, Index> firsts;
  all.classes.groups.clear();
  for (Index i = 0; const Index specimen : all.specimens) {
    all.classes.groups.push_back(specimen == 0 ? i : firsts.try_emplace(specimen, i).first->second);
    ++i;
  }
  group_alike(task, all);
  task.revise(revision);
  keep_given_rows(task, all);
}

} // namespace

Labels sample_names(const Prepared& held) {
  Labels names = held.names;
  const std::set<std::string> taken(names.begin(), names.end());
  std::map<std::string, Index> counts;
  for (std::string& name : names) {
    if (Index& count = counts[name]; ++count > 1) {
      while (taken.contains(concat(name, " (", count, ")"))) {
        ++count;
      }
      name += concat(" (", count, ")");
    }
  }
  return names;
}

namespace {

/// Gives the held samples the labels of the `changed` rows that have their fingerprints.
/// Returns the names of those that had another label.
Labels correct_held(Task& task, Prepared& all, const Prepared& given, const Indices& changed,
                    const std::multimap<std::uint64_t, Index>& held,
                    const std::vector<std::uint64_t>& prints) {
  Labels corrected;
  for (const Index k : changed) {
    for (auto [entry, end] = held.equal_range(prints[k]); entry != end; ++entry) {
      if (all.classes.of[entry->second] != no_class) {
        corrected.push_back(all.names[entry->second]);
      }
      correct(all, entry->second, given, k);
    }
  }
  if (!corrected.empty()) {
    task.note(Note::Type::warning, "corrected the ", task.info.learns_numbers ? "value" : "label",
              corrected.size() > 1 ? "s of the samples " : " of the sample ", listed(corrected),
              ", which the model had already");
  }
  return corrected;
}

} // namespace

void enroll(Task& task, const TrainingSet& data) {
  Revision revision{with_origins(task), 0, all_indices(std::ssize(task.classes))};
  Prepared& all = revision.all;
  const bool holds_all = count_labelled(all) == task.ledger.size();
  const Prepared given = prepare_to_enroll(task, data);
  std::set<std::pair<std::uint64_t, Index>> learned;
  for (Index line = 0; line < task.ledger.size() && !holds_all; ++line) {
    learned.emplace(task.ledger.fingerprint_of(line), task.ledger.class_of(line));
  }
  std::multimap<std::uint64_t, Index> held;
  bool rows_repeat = false; // then equal rows of a table are different samples
  for (Index i = 0; const std::uint64_t print : fingerprints(all.examples().samples)) {
    rows_repeat |= task.kind->drawing == Kind::Drawing::bars && held.contains(print);
    held.emplace(print, i++);
  }

  Indices added;
  Indices changed;
  Indices ambiguous; // rows of a table that may be corrections, or trials that were run again
  const std::vector<std::uint64_t> prints = fingerprints(given.examples().samples);
  for (Index k = 0; k < std::ssize(prints); ++k) {
    const auto rows = held.equal_range(prints[k]);
    const Prepared one = given.subset({k});
    bool is_known = learned.contains({prints[k], given.classes.of[k]});
    bool contradicts = false;
    for (auto entry = rows.first; entry != rows.second; ++entry) {
      Prepared own = all.subset({entry->second});
      contradicts |= (own.classes.of[0] != no_class && own.classes.of != one.classes.of) ||
                     ((own.numbers - one.numbers).array().abs() > 0).any();
      is_known |= !correct(own, 0, one, 0);
    }
    if (!is_known) {
      const bool may_recur = task.kind->drawing == Kind::Drawing::bars && contradicts &&
                             !is_measured(one.given.size() > 0 ? one.given : *one.own);
      (rows.first == rows.second || rows_repeat ? added
       : may_recur                              ? ambiguous
                                                : changed)
          .push_back(k);
    }
  }
  if (ambiguous.size() == prints.size()) {
    Indices rows;
    std::ranges::transform(ambiguous, std::back_inserter(rows),
                           [&](Index k) { return held.find(prints[k])->second; });
    fail("the model has these rows already, with other labels or values, as ",
         listed(take(all.names, rows)),
         "; to correct them, remove those first, and to add trials that were run again, train on "
         "all");
  }
  // Among mostly known rows they are corrections, as when a whole table is given again.
  Indices& rest = 2 * (added.size() + ambiguous.size()) <= prints.size() ? changed : added;
  if (&rest == &added && !ambiguous.empty()) {
    task.note(Note::Type::warning, "the model has ", listed(take(given.shown_names(), ambiguous)),
              " already, with another label or value, and now keeps both; if the old one was "
              "wrong, remove it");
  }
  rest.insert(rest.end(), ambiguous.begin(), ambiguous.end());
  std::ranges::sort(rest);
  if (const std::size_t passed = prints.size() - added.size() - changed.size(); passed > 0) {
    task.note(Note::Type::decision, "passed over ", passed, " samples that the model has already");
  }
  const Labels corrected = correct_held(task, all, given, changed, held, prints);
  if (added.empty() && changed.empty()) {
    return;
  }

  const std::vector<std::uint64_t> stale = take(prints, changed);
  task.ledger.erase_if(
      [&](Index line) { return std::ranges::count(stale, task.ledger.fingerprint_of(line)) > 0; });
  for (const Prepared& part : {given.subset(changed), given.subset(added)}) {
    task.ledger.enter(part.examples().samples, part.classes.of, part.specimens);
  }
  if (all.given.size() > 0 && task.may_recode() && holds_all) {
    adopt_categories(task.schema, data.schema);
  }
  all.append(given.subset(added));
  revision.added = std::ssize(added);
  revision.takes_back = !corrected.empty();
  finish(task, std::move(revision), holds_all);
}

void remove(Task& task, const Labels& names) {
  const Prepared held = with_origins(task);
  const bool holds_all = count_labelled(held) == task.ledger.size();
  const Labels samples = sample_names(task.held());
  const Labels before = task.classes;
  Indices gone_classes;
  Indices gone;
  for (const std::string& name : names) {
    Labels known = before;
    const Index c = number_classes(spelled_as(task.schema, {name}), known).of[0];
    const Index row = std::ranges::find(samples, name) - samples.begin();
    const auto is_window = [&](const std::string& own) { return own.starts_with(name + '#'); };
    if (task.info.names_classes && c < std::ssize(before)) {
      gone_classes.push_back(c);
    } else if (row < std::ssize(samples)) {
      gone.push_back(row);
    } else if (std::ranges::any_of(samples, is_window)) {
      std::ranges::copy_if(all_indices(std::ssize(samples)), std::back_inserter(gone),
                           [&](Index i) { return is_window(samples[i]); });
    } else if (task.info.names_classes) {
      fail("the model has no class '", name, "', and no such sample; it has ", listed(before));
    } else {
      fail("the model has no sample '", name, "'; it has ", listed(samples),
           samples[0].starts_with("row ") ? ". It keeps no ids, so name the sample by its row"
                                          : "");
    }
  }
  const Mat unwanted = take_rows(task.held().examples().samples, gone);
  const std::vector<std::uint64_t> stale = fingerprints(unwanted);
  const std::vector<std::uint64_t> prints = fingerprints(held.examples().samples);
  Indices stay = all_indices(std::ssize(held.rows));
  std::erase_if(stay, [&](Index i) {
    return std::ranges::count(stale, prints[i]) +
               std::ranges::count(gone_classes, held.classes.of[i]) >
           0;
  });
  task.ledger.erase_if(
      [&](Index line) { return std::ranges::count(stale, task.ledger.fingerprint_of(line)) > 0; });

  Revision revision{held.subset(stay), 0, {}, !gone.empty()};
  task.classes.clear();
  for (Index c = 0; c < std::ssize(before); ++c) {
    // A class goes with its last sample.
    const bool stays =
        !task.info.names_classes || std::ranges::count(revision.all.classes.of, c) > 0;
    revision.renumbering.push_back(stays ? std::ssize(task.classes) : no_class);
    task.classes.insert(task.classes.end(), stays ? 1 : 0, before[c]);
  }
  for (Index& c : revision.all.classes.of) {
    c = c == no_class ? c : revision.renumbering[c];
  }
  task.ledger.renumber(revision.renumbering);
  if (!names.empty()) {
    finish(task, std::move(revision), holds_all);
  }
}

} // namespace vicinal
