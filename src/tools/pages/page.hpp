#pragma once

#include "numeric/matrix.hpp"
#include "pipeline/json.hpp"

namespace vicinal {

/// A page that stands alone. Its script draws the `figures`, which hold all of the users' text.
std::string html_page(std::string_view body, std::string_view script, const Json& figures);

std::string html_inspection(const Model& model, const Dataset& data, const std::string& title,
                            const Context& context);

std::string html_quantities(const Model& model, const Dataset& data, const std::string& title,
                            const Context& context);

/// Shows those rows of the data, with their names.
std::string html_suggestions(const Dataset& data, const Indices& rows, const Labels& names);

} // namespace vicinal
