#pragma once

#include "io/formats/array.hpp"

// What the usual names say of a variable or column.
namespace vicinal {

enum class Part { whole, train, test };

/// `Xtr`, `trainIdx` and `NewTest_DAT` belong to a part of a split.
Part part_of(const std::string& name);

bool names_samples(const std::string& name);
bool names_labels(const std::string& name);
bool names_indices(const std::string& name);

/// Stricter than `names_labels`: in a table, y may be a coordinate.
bool names_label_column(const std::string& name);
bool names_identifier(const std::string& name);

} // namespace vicinal
