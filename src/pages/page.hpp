#pragma once

#include "model/json.hpp"
#include "numeric/matrix.hpp"

namespace vicinal {

/// A page that stands alone. Its script draws the `figures`, which hold all of the users' text.
std::string html_page(std::string_view body, std::string_view script, const Json& figures);

/// Shows those rows of the data, with their names.
std::string html_suggestions(const Dataset& data, const Indices& rows, const Labels& names);

} // namespace vicinal
