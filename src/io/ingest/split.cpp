#include "base/fail.hpp"
#include "io/formats/names.hpp"
#include "io/ingest/readers.hpp"

#include <algorithm>
#include <cmath>

namespace vicinal {
namespace {

std::vector<Index> rows_named_by(const Array& array, Index samples) {
  const std::vector<double> values = array.values();
  const bool is_mask = std::ssize(values) == samples &&
                       std::ranges::all_of(values, [](double v) { return v == 0 || v == 1; });
  const double origin = array.from_matlab ? 1 : 0;
  std::vector<Index> rows;
  for (Index i = 0; i < std::ssize(values); ++i) {
    const double row = is_mask ? static_cast<double>(i) : values[i] - origin;
    if (row != std::floor(row) || row < 0 || row >= static_cast<double>(samples)) {
      fail(array.name, " holds ", values[i], ", but the ", samples, " samples are numbered from ",
           origin);
    }
    if (!is_mask || values[i] == 1) {
      rows.push_back(static_cast<Index>(row));
    }
  }
  return rows;
}

} // namespace

std::optional<Split> find_split(const Arrays& arrays, Index samples) {
  Split split;
  for (const Array& array : arrays) {
    if (array.read && array.rank() <= 1 && names_indices(array.name)) {
      Indices& part = part_of(array.name) == Part::train ? split.train : split.test;
      part = rows_named_by(array, samples);
    }
  }
  std::vector<bool> in_training(samples);
  for (const Index row : split.train) {
    in_training[row] = true;
  }
  if (const auto both =
          std::ranges::find_if(split.test, [&](Index row) { return in_training[row]; });
      both != split.test.end()) {
    fail("sample ", *both + 1, " is in both the training and the test indices");
  }
  if (split.test.empty()) {
    for (Index row = 0; row < samples; ++row) {
      if (!in_training[row]) {
        split.test.push_back(row);
      }
    }
  }
  return split.train.empty() || split.test.empty() ? std::nullopt : std::optional(split);
}

} // namespace vicinal
