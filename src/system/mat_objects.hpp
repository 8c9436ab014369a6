#pragma once

#include <optional>
#include <string>

namespace vicinal {

/// A MAT file of version 5 to 7 as matio can read it, uncompressed. Each object of an old-style
/// class, such as PLS_Toolbox's DataSet, becomes a struct, and the parts of a struct or cell lose
/// the names that old versions of MATLAB left on them. Nothing if that changes nothing.
std::optional<std::string> with_plain_structs(std::string_view file);

} // namespace vicinal
