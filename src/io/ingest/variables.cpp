#include "io/ingest/variables.hpp"

#include "base/fail.hpp"
#include "base/message.hpp"
#include "io/formats/decoders.hpp"
#include "io/formats/text.hpp"
#include "io/ingest/roles.hpp"

#include <algorithm>
#include <cmath>
#include <set>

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

const Array* named(const Candidates& arrays, const std::string& name) {
  const auto found = std::ranges::find(arrays, name, &Array::name);
  if (found == arrays.end()) {
    fail("there is no variable '", name, "'; the file has ", inventory(arrays));
  }
  return *found;
}

/// Reads 1 as "this class", and 0 or -1 as "not".
std::optional<Labels> one_hot_labels(const Array& array) {
  std::vector<double> start(std::min<Index>(array.size(), 4096));
  array.read(0, start);
  const auto binary = [](double v) { return v == 0 || std::abs(v) == 1; };
  if (!std::ranges::all_of(start, binary)) {
    return std::nullopt;
  }
  const std::vector<double> values = array.values();
  const Index ones = std::ranges::count(values, 1.0);
  const Index axis = array.shape[0] == ones ? 0 : 1;
  if (array.shape[axis] != ones || !std::ranges::all_of(values, binary)) {
    return std::nullopt;
  }
  const Index fast_axis = array.column_major ? 0 : 1;
  Labels labels(ones);
  for (Index i = 0; i < std::ssize(values); ++i) {
    const Index fast = i % array.shape[fast_axis];
    const Index slow = i / array.shape[fast_axis];
    if (values[i] == 1) {
      labels[axis == fast_axis ? fast : slow] =
          std::to_string((axis == fast_axis ? slow : fast) + (array.from_matlab ? 1 : 0));
    }
  }
  return std::ranges::count(labels, "") == 0 ? std::optional(labels) : std::nullopt;
}

/// Without a telling name, labels must have the right number, be discrete, and repeat.
bool could_label(const Array& array, const Array& samples) {
  const auto labels =
      &array == &samples || names_indices(array.name) ? std::nullopt : as_labels(array);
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
  prefer(matrices, [](const Array& a) { return a.rank() >= 2 && !as_labels(a); });
  prefer(matrices, [](const Array& a) { return names_samples(a.name); });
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
         ". The file has ", inventory(arrays));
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
    fail("the labels cannot be read: ", inventory(unread), "; name others with ", Hint{"labels"},
         ", or give ", Hint{"labels", "none"});
  }
  Candidates found = those(arrays, [&](const Array& a) {
    return &a != &samples && names_labels(a.name) && as_labels(a);
  });
  prefer(found, [&](const Array& a) { return could_label(a, samples); });
  if (found.empty()) {
    found = required && arrays.size() == 1
                ? arrays
                : those(arrays, [&](const Array& a) { return could_label(a, samples); });
  }
  prefer(found, [&](const Array& a) { return part_of(a.name) == part_of(samples.name); });
  const bool all_alike = std::ranges::all_of(
      found, [&](const Array* a) { return as_labels(*a) == as_labels(*found.front()); });
  if (!all_alike || (required && found.empty())) {
    fail("cannot tell which variable holds the labels; name one with ", Hint{"labels"},
         ", or give ", Hint{"labels", "none"}, ". The file has ", inventory(arrays));
  }
  return found.empty() ? nullptr : found.front();
}

} // namespace

std::optional<Labels> as_labels(const Array& array) {
  if (!array.read) {
    Labels labels = array.text;
    std::ranges::replace_if(labels, means_no_label, "");
    return labels.empty() ? std::nullopt : std::optional(labels);
  }
  if (array.rank() > 1) {
    return array.shape.size() == 2 ? one_hot_labels(array) : std::nullopt;
  }
  if (!names_labels(array.name) &&
      std::ranges::any_of(array.values(), [](double v) { return std::isinf(v); })) {
    return std::nullopt;
  }
  Labels labels;
  for (Index i = 0; i < array.size(); ++i) {

    labels.push_back(array.label(i));
  }
  return labels;
}

Labels only_labels(const Arrays& arrays) {
  const Array* found = pick_labels(pointers_to(arrays), Array{"", {0}}, true);
  const auto labels = as_labels(*found);
  if (!labels) {
    fail(found->description(), " is neither a list of labels nor a one-hot matrix");
  }
  return *labels;
}

std::vector<Selection> select_arrays(const Arrays& arrays, const Arrays& second_file,
                                     const ReadOptions& options) {
  const Candidates all = pointers_to(arrays);
  const auto select = [&](const Candidates& among) {
    const Array* samples =
        options.variable.empty() ? pick_samples(among) : named(all, options.variable);
    if (!second_file.empty()) {
      return Selection{samples, pick_labels(pointers_to(second_file), *samples, true)};
    }
    const bool no_variable =
        options.labels == "none" || std::ranges::all_of(options.labels, isdigit);
    return Selection{samples, options.labels.empty() ? pick_labels(among, *samples, false)
                              : no_variable          ? nullptr
                                                     : named(all, options.labels)};
  };

  const Candidates train =
      those(all, [](const Array& a) { return part_of(a.name) == Part::train; });
  const Candidates test = those(all, [](const Array& a) { return part_of(a.name) == Part::test; });
  const auto has_matrix = [](const Candidates& part) {
    return std::ranges::any_of(
        part, [](const Array* a) { return a->read && a->rank() >= 2 && !names_indices(a->name); });
  };
  if (options.variable.empty() && second_file.empty() && has_matrix(train) && has_matrix(test)) {
    return {select(train), select(test)};
  }
  return {select(all)};
}

} // namespace vicinal
