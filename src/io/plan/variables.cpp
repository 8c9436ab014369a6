// Finds the samples, the target, the axis and the split among a file's arrays.
#include "base/fail.hpp"
#include "io/formats/decoders.hpp"
#include "io/formats/names.hpp"
#include "io/plan/join.hpp"
#include "numeric/axis.hpp"

namespace vicinal {
namespace {

using Candidates = std::vector<const Array*>;

Candidates those(const Candidates& arrays, const std::function<bool(const Array&)>& wanted) {
  Candidates kept;
  std::ranges::copy_if(arrays, std::back_inserter(kept),
                       [&](const Array* array) { return wanted(*array); });
  return kept;
}

/// Narrows the choice, unless that would leave nothing.
void prefer(Candidates& arrays, const std::function<bool(const Array&)>& wanted) {
  if (arrays.size() > 1) {
    if (Candidates kept = those(arrays, wanted); !kept.empty()) {
      arrays = kept;
    }
  }
}

Candidates pointers_to(const Arrays& arrays) {
  Candidates all;
  std::ranges::transform(arrays, std::back_inserter(all),
                         [](const Array& array) { return &array; });
  return all;
}

std::string inventory(const Candidates& arrays) {
  std::vector<std::string> descriptions;
  std::ranges::transform(arrays, std::back_inserter(descriptions), &Array::description);
  return listed(descriptions);
}

Remedies choices_of(const char* option, const Candidates& arrays) {
  Remedies all;
  for (const Array* array : std::span(arrays).first(std::min<std::size_t>(arrays.size(), 5))) {
    all.hints.push_back({option, array->name});
  }
  return all;
}

/// "class" for "set.class{1}".
std::string field_of(const std::string& name) {
  const std::string last = name.substr(name.rfind('.') + 1);
  return name_key(last.substr(0, last.find('{')));
}

/// Without a telling name, labels must have the right number, be discrete, and repeat.
bool could_label(const Array& array, const Array& samples) {
  const auto labels =
      &array == &samples || names_indices(array.name) ? std::nullopt : labels_in(array);
  if (!labels || (std::ssize(*labels) != samples.shape.front() &&
                  std::ssize(*labels) != samples.shape.back())) {
    return false;
  }
  const auto fractional = [](const std::string& label) {
    return label.empty() || label.find('.') != std::string::npos;
  };
  return std::set(labels->begin(), labels->end()).size() < labels->size() &&
         (!array.read || std::ranges::none_of(*labels, fractional));
}

const Array* pick_samples(const Candidates& arrays) {
  Candidates matrices = those(
      arrays, [](const Array& a) { return a.read && (a.rank() > 1 || !names_indices(a.name)); });
  prefer(matrices, [](const Array& a) { return !names_indices(a.name); });
  prefer(matrices, [](const Array& a) { return a.rank() >= 2 && !labels_in(a); });
  prefer(matrices, [](const Array& a) { return names_samples(a.name); });
  prefer(matrices, [&](const Array& a) { // spectra dwarf their analytes
    return those(matrices, [&](const Array& b) { return b.size() > 10 * a.size(); }).empty();
  });
  prefer(matrices, [&](const Array& a) {
    return !those(arrays, [&](const Array& b) { return could_label(b, a); }).empty();
  });
  const Candidates unread = those(
      arrays, [](const Array& a) { return a.unread == damaged_variable && names_samples(a.name); });
  if (matrices.empty() || !unread.empty()) {
    fail("there is no matrix of numbers. The file has ", inventory(arrays));
  }
  if (matrices.size() != 1) {
    fail("cannot tell which variable holds the samples; name one with ", Hint{"variable"},
         ". The file has ", inventory(arrays), choices_of("variable", matrices));
  }
  return matrices.front();
}

const Array* pick_labels(const Candidates& arrays, const Array& samples, bool required) {
  if (const Candidates unread =
          those(arrays,
                [&](const Array& a) {
                  return (names_labels(a.name) ||
                          (a.unread == damaged_variable && a.rank() <= 1 &&
                           std::ranges::count(samples.shape, a.size()) > 0 && a.size() > 3)) &&
                         !a.read && a.text.empty();
                });
      !unread.empty()) {
    fail("the labels cannot be read: ", inventory(unread), "; name others with ", Hint{"target"},
         ", or give ", Hint{"labels", "none"});
  }
  Candidates found = those(arrays, [&](const Array& a) {
    const bool only_names = a.name.ends_with('}') && !a.text.empty() && !could_label(a, samples);
    return &a != &samples && names_labels(a.name) && labels_in(a) &&
           !only_names; // as a DataSet's do
  });
  prefer(found, [&](const Array& a) { return could_label(a, samples); });
  if (found.empty()) {
    found = required && arrays.size() == 1
                ? arrays
                : those(arrays, [&](const Array& a) { return could_label(a, samples); });
  }
  prefer(found, [&](const Array& a) { return part_of(a.name) == part_of(samples.name); });
  const bool all_alike = std::ranges::all_of(
      found, [&](const Array* a) { return labels_in(*a) == labels_in(*found.front()); });
  if (!all_alike || (required && found.empty())) {
    fail("cannot tell which variable holds the labels; name one with ", Hint{"target"},
         ", or give ", Hint{"labels", "none"}, ". The file has ", inventory(arrays),
         choices_of("target", found));
  }
  return found.empty() ? nullptr : found.front();
}

bool has_side(const Array& array, Index length) {
  return std::ranges::count(array.shape, length) > 0;
}

/// A variable of that name, or a column of a matrix: by a list of its columns' names, or by number.
/// `samples` has no shape if they are in another file.
std::optional<VariablePlan> find_target(const Candidates& arrays, const Array& samples,
                                        const std::string& wanted) {
  const auto fits = [&](const Array& a) {
    return a.size() > 1 && (samples.shape.empty() || has_side(a, samples.shape.front()) ||
                            has_side(a, samples.shape.back()));
  };
  const auto target = [](const Array& a, Index column) {
    return VariablePlan{{a.name, Role::target, By::user}, "", "", column};
  };
  Candidates found =
      those(arrays, [&](const Array& a) { return a.name == wanted || a.name == wanted + ".data"; });
  found =
      found.empty()
          ? those(arrays,
                  [&](const Array& a) { return field_of(a.name) == name_key(wanted) && fits(a); })
          : found;
  if (!found.empty()) {
    return target(*found[0], 0);
  }
  const Candidates matrices =
      those(arrays, [&](const Array& a) { return a.read && a.shape.size() == 2 && fits(a); });
  for (const Array* names : arrays) {
    const Index column =
        std::ranges::find(names->text, name_key(wanted), name_key) - names->text.begin();
    found = those(matrices, [&](const Array& a) {
      return column < std::ssize(names->text) && has_side(a, names->size()) &&
             (a.rank() == 2 ||
              names->name.starts_with(a.name.substr(0, a.name.rfind('.')) + ".label"));
    });
    prefer(found, [&](const Array& a) { return &a != &samples; });
    if (!found.empty()) {
      return target(*found[0], column + 1);
    }
  }
  found = matrices;
  prefer(found, [&](const Array& a) { return names_labels(a.name) && a.rank() == 2; });
  prefer(found, [&](const Array& a) { return &a == &samples; });
  const auto column = column_number(wanted, limits::features);
  return column && found.size() == 1 ? std::optional(target(*found[0], *column + 1)) : std::nullopt;
}

/// By the user's word, by a usual name, or as the only one that fits.
std::vector<VariablePlan> targets_among(const Planner& planner, const Candidates& all,
                                        const Array& samples, bool required) {
  const Part own = part_of(samples.name);
  const Candidates arrays = those(all, [&](const Array& a) {
    return own == Part::whole || part_of(a.name) == own || part_of(a.name) == Part::whole;
  });
  const auto& model = planner.options.expected;
  const std::string wanted = planner.wanted();
  const std::string name = wanted.empty() && model ? model->schema.target : wanted;
  if (auto target = name.empty() ? std::nullopt : find_target(arrays, samples, name)) {
    target->position = planner.position_of(name, 0, 1);
    return {*target};
  }
  const Labels parts = planner.wanted_parts();
  std::vector<VariablePlan> several;
  for (Index k = 0; k < std::ssize(parts); ++k) {
    if (const auto target = find_target(arrays, samples, parts[k])) {
      several.push_back(*target);
      several.back().position = planner.position_of(parts[k], k, std::ssize(parts));
    }
  }
  if (!parts.empty() && (wanted.empty() || several.size() == parts.size())) {
    return several;
  }
  if (!wanted.empty() && own != Part::test) {
    fail("there is no variable '", wanted, "', and no column of that name; the file has ",
         inventory(arrays));
  }
  const Array bare{"", {0}};
  const Array* labels = pick_labels(arrays, samples.shape.empty() ? bare : samples, required);
  const Candidates numbers = those(arrays, [&](const Array& a) {
    return wants_numbers(planner.options) && !model && a.read && a.rank() == 1 &&
           !samples.shape.empty() && has_side(samples, a.size()) && !names_indices(a.name) &&
           !is_axis(a.values());
  });
  labels = labels == nullptr && numbers.size() == 1 ? numbers[0] : labels;
  return labels != nullptr ? std::vector{VariablePlan{{labels->name, Role::target}}}
                           : std::vector<VariablePlan>();
}

/// The places of the features, if a variable is named as an axis and is one.
const Array* axis_among(const Arrays& arrays, const Array& samples) {
  const auto found = std::ranges::find_if(arrays, [&](const Array& array) {
    const std::string name = field_of(array.name);
    if (name.size() < 2 || !names_axis(name) || !array.read || array.rank() != 1 ||
        samples.shape.size() < 2 || !has_side(samples, array.size())) {
      return false;
    }
    const Axis places = array.values();
    return is_axis(places) && (name == "axis" || places[0] != 1 ||
                               places.back() != static_cast<double>(places.size()));
  });
  return found != arrays.end() ? &*found : nullptr;
}

/// Along the side that matches the number of labels, or else the axis or the model.
std::string layout_of(const Array& array, const Array* labels, Index count, const Array* axis,
                      const ReadOptions& options) {
  const auto& model = options.expected;
  if (array.shape.size() == 3 && array.shape[1] > 1 &&
      (model ? !model->schema.image && !model->schema.encoder && model->schema.channels <= 1 &&
                   (suits_model(options, array.shape[2]) ||
                    (axis != nullptr && axis->size() == array.shape[2]))
             : labels != nullptr && labels->shape == Indices{array.shape[0], array.shape[1]} &&
                   !labels_in(*labels))) {
    return "cube";
  }
  if (!options.layout.empty() || array.shape.empty()) {
    return options.layout.empty() ? "rows" : options.layout;
  }
  const Index first = array.shape.front();
  const Index last = array.shape.size() > 1 ? array.shape.back() : 1;
  if (count > 0 && first == last && array.shape.size() == 2 && first > 1) {
    fail(array.description(), " is square, so samples could be rows or columns; say which with ",
         Hint{"layout"}, Remedies{{{"layout", "columns"}, {"layout", "rows"}}});
  }
  const auto fits = [&](Index samples) {
    return count > 0 ? std::abs(samples - count) <= (first == count || last == count ? 0 : 1)
           : axis != nullptr ? samples * axis->size() == array.size()
                             : model && samples * model->features == array.size();
  };
  const bool by_custom = array.shape.size() <= 2 || !array.from_matlab;
  return (fits(first) == fits(last) ? by_custom : fits(first)) ? "rows" : "columns";
}

/// The file that the option `labels` names, or the one that goes with IDX pictures by custom.
fs::path second_file(const Planner& planner, const fs::path& data) {
  static const std::regex idx_images(R"(images([-.])idx3)");
  const std::string name = data.filename().string();
  if (!planner.options.labels.empty() || !std::regex_search(name, idx_images)) {
    return planner.labels_file();
  }
  fs::path path = data.parent_path() / std::regex_replace(name, idx_images, "labels$1idx1");
  if (!fs::exists(path)) { // one of the two may be unpacked
    path = path.extension() == ".gz" ? path.replace_extension() : path += ".gz";
  }
  return fs::exists(path) ? path : "";
}

[[noreturn]] void refuse_matrix(const Array& labels, bool is_alone) {
  const bool has_columns =
      labels.read && labels.shape.size() == 2 && (names_labels(labels.name) || is_alone);
  fail(labels.description(),
       " is neither a list of labels nor a one-hot matrix; name one of its columns with ",
       Hint{"target"}, has_columns ? Remedies{{{"target", "1"}}} : Remedies());
}

/// With its type, which a test's target takes from the training one's.
void enter_target(Planner& planner, VariablePlan target, const Array& labels, Index count) {
  Plan& plan = planner.plan;
  const Labels own = labels_in(labels, target.column, count).value_or(Labels());
  const Profile values = Profile::of(own);
  if (target.position > 0) {
    plan.targets = planner.wanted_parts();
    plan.target_type = ColumnType::number;
  } else if (!target.is_test) {
    plan.target = planner.wanted();
    plan.target_type =
        target_type(planner.options, values, target.column > 0 ? plan.target : labels.name);
  }
  target.gap_code = plan.target_type == ColumnType::number ? values.gap_code : 0;
  plan.variables.push_back(target);
}

/// The samples among these arrays, and their target there or in the second `file`.
void plan_part(Planner& planner, const Arrays& arrays, const Candidates& among,
               const fs::path& file, bool is_test) {
  const ReadOptions& options = planner.options;
  Plan& plan = planner.plan;
  const Array& samples =
      options.variable.empty() ? *pick_samples(among) : array_named(arrays, options.variable);
  const Array* axis = axis_among(arrays, samples);
  const Arrays* second = &arrays;
  std::optional<Study> sheet;
  std::vector<VariablePlan> targets;
  if (!file.empty()) {
    naming(file, [&] { second = &planner.sources.arrays(file); });
    second->empty() ? void(sheet = study_sheet(planner, file))
                    : void(targets = targets_among(planner, pointers_to(*second), Array{}, true));
  } else if (options.labels != "none") {
    targets = targets_among(planner, among, samples, false);
  }
  const VariablePlan* target = targets.empty() ? nullptr : targets.data();
  const Array* labels = target != nullptr ? &array_named(*second, target->name) : nullptr;
  const bool is_inside = labels == &samples;
  const bool is_matrix = target != nullptr && target->column > 0;
  const Index side = is_matrix && !is_inside
                         ? (has_side(*labels, samples.shape.front()) ? samples.shape.front()
                                                                     : samples.shape.back())
                         : 0;
  const auto texts =
      target != nullptr && !is_inside ? labels_in(*labels, target->column, side) : std::nullopt;
  const std::string layout = layout_of(samples, labels,
                                       sheet   ? sheet->table.rows
                                       : texts ? std::ssize(*texts)
                                               : 0,
                                       axis, options);
  const Index count = samples.shape.empty() ? 1
                      : layout == "columns" ? samples.shape.back()
                                            : samples.shape.front();
  plan.variables.push_back(
      {{samples.name, Role::sample, options.variable.empty() ? By::guess : By::user},
       "",
       layout,
       0,
       is_test});
  planner.note(Note::Type::detail, "samples: ", samples.description(),
               layout == "columns" ? ", along the last axis" : ", along the first axis");
  if (sheet) {
    plan_join(planner, *sheet, file, {}, count);
  } else if (target != nullptr && !(layout == "cube" && options.expected &&
                                    labels->shape != Indices{samples.shape[0], samples.shape[1]})) {
    if (!texts && !is_inside && layout != "cube") {
      refuse_matrix(*labels, !file.empty());
    }
    for (VariablePlan& one : targets) {
      const Array& own = array_named(*second, one.name);
      one.file = file.string();
      one.is_test = is_test;
      enter_target(planner, one, own, count);
      planner.note(Note::Type::detail, "labels: ", own.description(),
                   one.column > 0 ? concat(", column ", one.column) : "");
    }
  } else {
    planner.note(Note::Type::no_labels, "no labels found: name a variable or column with ",
                 Hint{"target"}, ", or a file with ", Hint{"labels"});
  }
}

} // namespace

VariablePlan find_labels(const Planner& planner, const Arrays& arrays) {
  const auto found = targets_among(planner, pointers_to(arrays), Array{}, true);
  if (found.size() != 1) {
    fail("several targets of these samples must be the columns of a table; save them as one");
  }
  return found[0];
}

void plan_arrays(Planner& planner, const fs::path& path) {
  const ReadOptions& options = planner.options;
  const Arrays& arrays = planner.sources.arrays(path);
  const fs::path file = second_file(planner, path);
  const Candidates all = those(pointers_to(arrays), [&](const Array& a) {
    return options.groups.empty() || a.name != options.groups;
  });
  const auto part = [&](Part which) { // a list of the columns' names serves both
    Candidates some = those(all, [&](const Array& a) { return part_of(a.name) == which; });
    prefer(some,
           [](const Array& a) { return name_key(a.name).find("valid") == std::string::npos; });
    std::ranges::copy_if(all, std::back_inserter(some), [&](const Array* a) {
      return part_of(a->name) == Part::whole && !a->text.empty() && !planner.wanted().empty();
    });
    return some;
  };
  const auto has_matrix = [](const Candidates& some) {
    return std::ranges::any_of(
        some, [](const Array* a) { return a->read && a->rank() >= 2 && !names_indices(a->name); });
  };
  const bool has_pairs = options.variable.empty() && file.empty() &&
                         has_matrix(part(Part::train)) && has_matrix(part(Part::test));
  planner.plan.format = Plan::Format::arrays;
  planner.heeded.insert({"layout", "variable", "join"});
  plan_part(planner, arrays, has_pairs ? part(Part::train) : all, file, false);
  if (has_pairs) {
    Planner both = planner;
    plan_part(both, arrays, part(Part::test), file, true);
    // Samples without their labels are no test, but they may be queries.
    if (options.expected || both.plan.variables.size() == 2 * planner.plan.variables.size()) {
      planner.plan = both.plan;
      planner.notes = both.notes;
    }
  }
  std::vector<VariablePlan>& variables = planner.plan.variables;
  const Array* axis = axis_among(arrays, array_named(arrays, variables[0].name));
  for (const Array& array : arrays) {
    const bool is_split =
        !has_pairs && array.read && array.rank() <= 1 && names_indices(array.name);
    const bool is_group = !options.groups.empty() && array.name == options.groups;
    if (std::ranges::none_of(variables, [&](const VariablePlan& one) {
          return one.name == array.name && one.file.empty();
        })) {
      variables.push_back({is_group         ? Item{array.name, Role::group, By::user}
                           : &array == axis ? Item{array.name, Role::axis}
                           : is_split
                               ? Item{array.name, Role::split}
                               : Item{array.name, Role::skip, By::file, "beside the samples"}});
    }
  }
}

} // namespace vicinal
