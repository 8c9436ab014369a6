#pragma once

#include "io/formats/files.hpp"

#include <optional>
#include <regex>

// What the usual names say of a variable, a column or a file.
namespace vicinal {

/// Whether all of a name matches. A long one would overflow the matcher's stack, and does not.
inline bool matches(const std::string& name, const std::regex& pattern) {
  return name.size() < 100 && std::regex_match(name, pattern);
}

enum class Part { whole, train, test };

/// `Xtr`, `Ycal`, `trainIdx` and `NewTest_DAT` belong to a part of a split.
Part part_of(const std::string& name);

bool names_samples(const std::string& name);
bool names_labels(const std::string& name);
bool names_indices(const std::string& name);

/// Stricter than `names_labels`: in a table, y may be a coordinate.
bool names_label_column(const std::string& name);
/// True for names such as "id", "Sample No" or "PassengerId", and for the empty name.
bool names_identifier(const std::string& name);
/// True for names such as "Wavenumber (cm-1)".
bool names_axis(const std::string& name);
/// Finds the names of a spectrum's values, such as "Absorbance".
const std::regex& value_names();

bool names_picture(const fs::path& path);
/// Whether the text ends as the name of a picture or a spectrum does.
bool names_sample_file(const std::string& text);

/// Names match if these do: in any letter case, and with any blanks.
std::string name_key(std::string_view name);
/// The column, from 0, that text such as "3" numbers from 1.
std::optional<Index> column_number(const std::string& text, Index width);

} // namespace vicinal
