#pragma once

#include "io/formats/array.hpp"
#include "vicinal/read.hpp"

namespace vicinal {

/// The arrays that make one set of samples.
struct Selection {
  const Array* samples = nullptr;
  const Array* labels = nullptr;
};

/// One selection, or a training and a test selection. Goes by the options, then the usual names,
/// then the shapes; what is still ambiguous is an error that lists the arrays.
std::vector<Selection> select_arrays(const Arrays& arrays, const Arrays& second_file,
                                     const ReadOptions& options);

/// A label for each sample from a vector or a one-hot matrix; nothing for any other array.
std::optional<Labels> as_labels(const Array& array);

/// The labels in a second file, for samples that are not an array.
Labels only_labels(const Arrays& arrays);

} // namespace vicinal
